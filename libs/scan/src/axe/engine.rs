//! The versions of axe-core that a worker has: the embedded one, and those in a folder.

use std::{borrow::Cow, fs, path::PathBuf};

use a11yfarm_proto::{Failure, FailureCode, Result};
use serde_json::Value;

include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub const AXE_CORE_VERSION: &str = BUNDLED_VERSION;

/// What the bundled version's own French leaves in English.
const MISSING_FRENCH: &str = include_str!("../../data/axe-fr.json");

fn complete(theirs: &mut Value, ours: Value) {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            ours.into_iter().for_each(|(key, ours)| complete(theirs.entry(key).or_insert(Value::Null), ours));
        }
        (theirs, ours) => *theirs = ours,
    }
}

pub struct Engine {
    pub version: String,
    /// An unpacked axe-core package; the embedded one if unset.
    folder: Option<PathBuf>,
    pub source: Cow<'static, str>,
}

impl Engine {
    /// `versions` holds a folder for each further version, named after it.
    pub fn load(version: Option<&str>, versions: Option<&PathBuf>) -> Result<Self> {
        let version = version.unwrap_or(BUNDLED_VERSION);
        let missing = || {
            FailureCode::EngineUnavailable.because(format!(
                "axe-core {version} is not installed; {BUNDLED_VERSION} is built in. Unpack its package in a folder named \
                 {version} inside A11YFARM_AXE_VERSIONS_DIR on each worker, or change axeCoreVersion."
            ))
        };
        let folder = if version == BUNDLED_VERSION { None } else { Some(versions.ok_or_else(missing)?.join(version)) };
        let engine = Self { version: version.to_owned(), folder, source: Cow::default() };
        Ok(Self { source: engine.file("axe.min.js").ok_or_else(missing)?, ..engine })
    }

    /// The script that reads `ElementInternals`. Versions before 4.14 may have none.
    pub fn gather_internals(&self) -> Option<Cow<'static, str>> {
        self.file("gather-internals.js")
    }

    /// The translation for a tag such as `fr`, `fr-CA` or `pt_BR`. Null for English.
    pub fn locale(&self, tag: Option<&str>) -> Result<Value> {
        let tag = tag.unwrap_or("en").replace('-', "_");
        let (language, region) = tag.split_once('_').unwrap_or((&tag, ""));
        let language = language.to_lowercase();
        if language == "en" {
            return Ok(Value::Null);
        }
        let known: Vec<_> =
            BUNDLED_FILES.iter().filter_map(|(name, _)| name.strip_prefix("locales/")?.strip_suffix(".json")).collect();
        let exact = format!("{language}_{}", region.to_uppercase());
        let same_language = || known.iter().find(|name| name.split('_').next() == Some(&language));
        let name = known.iter().find(|name| **name == exact).or_else(same_language);
        let read = name.and_then(|name| serde_json::from_str(&self.file(&format!("locales/{name}.json"))?).ok());
        let mut locale = read.ok_or_else(|| {
            Failure::invalid("locale", format!("axe-core has no such translation; use en, {}", known.join(", ")))
        })?;
        // axe-core refuses a translation that names a rule or a check which its version lacks.
        if language == "fr" && self.folder.is_none() {
            complete(&mut locale, serde_json::from_str(MISSING_FRENCH).expect("valid JSON"));
        }
        Ok(locale)
    }

    fn file(&self, name: &str) -> Option<Cow<'static, str>> {
        match &self.folder {
            Some(folder) => fs::read_to_string(folder.join(name)).ok().map(Cow::Owned),
            None => BUNDLED_FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| Cow::Borrowed(*text)),
        }
    }
}
