//! The cache's folder: one compressed file for each page and set of options, within a limit of size.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::SystemTime,
};

use a11yfarm_files::Readers;
use a11yfarm_proto::AnalyzeResponse;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use prost::Message;

use super::{Digest, inputs::Received};

/// The version of the format. Nothing outside this folder is ever written or removed.
const FOLDER: &str = "a11yfarm-v1";
const MAX_BYTES: u64 = 256 << 20;
/// Before it is compressed.
const MAX_ENTRY_BYTES: usize = 32 << 20;

#[derive(Clone, PartialEq, Message)]
pub struct Entry {
    /// Of the address and the options. It names the file.
    #[prost(bytes, tag = 1)]
    pub key: Digest,
    /// Of this program, axe-core and the browser.
    #[prost(bytes, tag = 2)]
    pub tools: Digest,
    /// Of the DOM as it settled, and as axe-core left it. A timer may have tidied up in between.
    #[prost(bytes, repeated, tag = 3)]
    pub doms: Vec<Digest>,
    #[prost(message, repeated, tag = 4)]
    pub received: Vec<Received>,
    /// Of the source files that its findings name.
    #[prost(bytes, tag = 5)]
    pub sources: Digest,
    #[prost(message, required, tag = 6)]
    pub analysis: AnalyzeResponse,
    /// In a crawl, as JSON.
    #[prost(bytes, tag = 7)]
    pub links: Vec<u8>,
    /// The page says where its elements are written, so another source root would give other places.
    #[prost(bool, tag = 8)]
    pub names_sources: bool,
}

impl Entry {
    /// Each once, however often the page polls.
    pub fn receive(&mut self, more: Vec<Received>) {
        for one in more {
            if !one.is_among(&self.received) {
                self.received.push(one);
            }
        }
    }
}

pub struct Store {
    folder: PathBuf,
    max_bytes: u64,
    /// Never less than this process knows the folder to hold.
    used_bytes: AtomicU64,
}

impl Store {
    pub fn open(parent: &Path) -> io::Result<Self> {
        Self::with_limit(parent, MAX_BYTES)
    }

    fn with_limit(parent: &Path, max_bytes: u64) -> io::Result<Self> {
        let store = Self { folder: parent.join(FOLDER), max_bytes, used_bytes: AtomicU64::new(0) };
        // This also makes the folder, and tells at once if it cannot be written.
        store.hide_from_git()?;
        store.trim()?;
        Ok(store)
    }

    fn hide_from_git(&self) -> io::Result<()> {
        a11yfarm_files::write(&self.folder.join(".gitignore"), Readers::Usual, b"*\n")
    }

    fn path_of(&self, key: &[u8]) -> PathBuf {
        self.folder.join(hex::encode(key)).with_extension("gz")
    }

    /// None for one that is missing or damaged, which gzip's checksum tells.
    pub fn read(&self, key: &[u8]) -> Option<Entry> {
        let (path, mut bytes) = (self.path_of(key), Vec::new());
        let file = File::open(&path).ok()?;
        GzDecoder::new(file).take(MAX_ENTRY_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
        // What was used longest ago goes first.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Entry::decode(&bytes[..]).ok().filter(|entry| entry.key == key && bytes.len() <= MAX_ENTRY_BYTES)
    }

    pub fn write(&self, entry: &Entry) -> io::Result<()> {
        if entry.encoded_len() > MAX_ENTRY_BYTES {
            return Ok(());
        }
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(&entry.encode_to_vec())?;
        let bytes = packer.finish()?;
        let is_private = entry.analysis.applied.as_ref().is_some_and(|applied| applied.is_private);
        let readers = if is_private { Readers::Owner } else { Readers::Usual };
        if !self.folder.exists() {
            self.hide_from_git()?;
        }
        let path = self.path_of(&entry.key);
        let named = |error| io::Error::other(format!("{}: {error}", path.display()));
        a11yfarm_files::write(&path, readers, &bytes).map_err(named)?;
        let added = bytes.len() as u64;
        if self.used_bytes.fetch_add(added, Relaxed) + added > self.max_bytes { self.trim() } else { Ok(()) }
    }

    /// Leaves a tenth of the room free, so that it is not needed again for the next page.
    fn trim(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for file in fs::read_dir(&self.folder)?.flatten() {
            if let Ok(metadata) = file.metadata()
                && file.path().extension().is_some_and(|ending| ending == "gz")
            {
                files.push((metadata.modified()?, metadata.len(), file.path()));
            }
        }
        files.sort();
        let mut used: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in files {
            // Another scan may have removed it.
            if used > self.max_bytes / 10 * 9 && (fs::remove_file(&path).is_ok() || !path.exists()) {
                used -= bytes;
            }
        }
        self.used_bytes.store(used, Relaxed);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::{super::digest_of, *};

    /// Of about 3,400 bytes, which do not compress.
    fn entry(number: u8) -> Entry {
        let links = (0..100).flat_map(|part| digest_of([&[number, part][..]])).collect();
        let analysis = AnalyzeResponse { title: format!("Page {number}"), ..Default::default() };
        Entry { key: digest_of([&[number][..]]), analysis, links, ..Entry::default() }
    }

    #[test]
    fn past_its_limit_it_drops_what_was_used_longest_ago_and_no_other_file() {
        let parent = tempfile::tempdir().unwrap();
        fs::write(parent.path().join("mine.gz"), [0; 50_000]).unwrap();
        let store = Store::with_limit(parent.path(), 12_000).unwrap();
        for number in 0..3 {
            store.write(&entry(number)).unwrap();
            let file = File::options().write(true).open(store.path_of(&entry(number).key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 + u64::from(number))).unwrap();
        }
        assert_eq!(store.read(&entry(0).key), Some(entry(0)));
        store.write(&entry(3)).unwrap();
        let kept: Vec<_> = (0..4).filter(|number| store.read(&entry(*number).key).is_some()).collect();
        assert_eq!(kept, [0, 2, 3]);
        assert!(parent.path().join("mine.gz").exists());
    }

    #[test]
    fn an_entry_under_the_name_of_another_is_a_miss() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::open(parent.path()).unwrap();
        store.write(&entry(1)).unwrap();
        fs::rename(store.path_of(&entry(1).key), store.path_of(&entry(2).key)).unwrap();
        assert_eq!(store.read(&entry(2).key), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_entry_is_a_miss(place: Index, flipped in 1..=255u8, is_cut: bool) {
            let parent = tempfile::tempdir().unwrap();
            let (store, entry) = (Store::open(parent.path()).unwrap(), entry(1));
            store.write(&entry).unwrap();
            let mut bytes = fs::read(store.path_of(&entry.key)).unwrap();
            let at = place.index(bytes.len());
            if is_cut { bytes.truncate(at) } else { bytes[at] ^= flipped }
            fs::write(store.path_of(&entry.key), bytes).unwrap();
            // The header holds a date, which nothing reads.
            let read = store.read(&entry.key);
            prop_assert!(read.is_none() || (!is_cut && at < 10 && read == Some(entry)));
        }
    }
}
