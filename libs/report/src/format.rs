//! The formats of a report, and the writing of its JSON.

use std::{
    io::{self, BufWriter, Write},
    str::FromStr,
};

use crate::{
    FORMAT_VERSION, Report, earl, html, junit, markdown, sarif,
    spool::{Slot, ascii_json},
    summary::Document,
    text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With ANSI styles, which the caller's stream removes where they do not belong.
    Text,
    Json,
    Sarif,
    Junit,
    Markdown,
    Html,
    Earl,
}

impl Format {
    pub const ALL: [Self; 7] =
        [Self::Text, Self::Json, Self::Sarif, Self::Junit, Self::Markdown, Self::Html, Self::Earl];

    pub fn name(self) -> &'static str {
        ["text", "json", "sarif", "junit", "markdown", "html", "earl"][self as usize]
    }

    pub fn extension(self) -> &'static str {
        ["txt", "json", "sarif", "xml", "md", "html", "jsonld"][self as usize]
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Text => "text/plain; charset=utf-8",
            Self::Json => "application/json",
            Self::Sarif => "application/sarif+json",
            Self::Junit => "application/xml",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
            Self::Earl => "application/ld+json",
        }
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let format = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        format.ok_or_else(|| format!("{name:?} is not a format: use {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl Report {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Text => text::write(self, out),
            Format::Json => self.json(out),
            Format::Sarif => sarif::write(self, out),
            Format::Junit => junit::write(self, out),
            Format::Markdown => markdown::write(self, out),
            Format::Html => html::write(self, out),
            Format::Earl => earl::write(self, out),
        }?;
        out.flush()
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { summary, messages, skipped, waivers, .. } = self;
        let document = Document {
            format_version: FORMAT_VERSION,
            summary,
            messages,
            skipped,
            waivers,
            pages: &[],
            unreached: &[],
        };
        let head = ascii_json(&document)?;
        out.write_all(&head[..head.len() - "]}".len()])?;
        self.json_lines(self.pages.iter().map(|line| line.slot), out)?;
        if !self.unreached.is_empty() {
            out.write_all(b"\n],\"unreached\":[")?;
            self.json_lines(self.unreached.iter().copied(), out)?;
        }
        out.write_all(b"\n]}\n")
    }

    fn json_lines(&self, slots: impl Iterator<Item = Slot>, out: &mut dyn Write) -> io::Result<()> {
        for (place, slot) in slots.enumerate() {
            out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
            out.write_all(&self.spool.bytes(slot)?)?;
        }
        Ok(())
    }
}
