//! Records in a temporary file, so that memory does not grow with them.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Mutex, PoisonError},
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::ser::Formatter;

#[derive(Debug)]
pub struct Spool(Mutex<File>);

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    start: u64,
    pub length: usize,
}

impl Spool {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Mutex::new(tempfile::tempfile().map_err(explained)?)))
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) -> io::Result<Slot> {
        let file = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map_err(explained)?;
        Ok(Slot { start, length: bytes.len() })
    }

    pub fn bytes(&self, slot: Slot) -> io::Result<Vec<u8>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = vec![0; slot.length];
        file.seek(SeekFrom::Start(slot.start))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn put(&mut self, record: &impl Serialize) -> io::Result<Slot> {
        self.put_bytes(&ascii_json(record)?)
    }

    pub fn get<T: DeserializeOwned>(&self, slot: Slot) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.bytes(slot)?)?)
    }
}

fn explained(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write a temporary file ({error}); set TMPDIR to a folder with room"))
}

/// JSON in ASCII, which no code page alters when a Windows shell redirects it into a baseline.
pub fn ascii_json(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Ascii))?;
    Ok(bytes)
}

struct Ascii;

impl Formatter for Ascii {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.is_ascii() {
            return out.write_all(fragment.as_bytes());
        }
        fragment.encode_utf16().try_for_each(|unit| match unit {
            0..0x80 => out.write_all(&[unit as u8]),
            _ => write!(out, "\\u{unit:04x}"),
        })
    }

    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        self.write_string_fragment(out, fragment)
    }
}
