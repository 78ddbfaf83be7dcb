//! Reads an earlier JSON report, a page at a time.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    io::{self, BufReader, Read, Seek},
};

use a11yfarm_proto::Versions;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{
    Deserialize, Deserializer,
    de::{Error as _, SeqAccess, Visitor},
};
use serde_json::error::Category;

use crate::{
    Earlier, EarlierPage, FORMAT_VERSION, Format, Options, Report,
    identity::{Address, Identity, Setting},
    matching::{
        Traits,
        shared::{Family, Shared},
    },
    spool::{Slot, Spool},
    states::InStates,
    words::one_line,
};

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("the baseline cannot be read")]
    Io(#[from] io::Error),
    #[error(
        "the baseline has format version {0}, and this a11yfarm reads up to {FORMAT_VERSION}: \
         upgrade a11yfarm, or write the baseline again with this one"
    )]
    Newer(u64),
    #[error("the baseline is not a JSON report of a11yfarm ({0}); write one with `scan --format json --output FILE`")]
    NotAReport(String),
}

#[derive(Debug)]
pub struct Baseline {
    pub(crate) options: Options,
    pub(crate) versions: Option<Versions>,
    pub(crate) pages: Pages,
    pub(crate) from_analyze: bool,
    /// It is an earlier job. In a file, an entry's name is what tells its state, however its steps are edited.
    pub(crate) compares_states: bool,
}

#[derive(Debug)]
pub(crate) struct Pages {
    pub spool: Spool,
    pub entries: Vec<Entry>,
    /// Places in `entries`: one for each host that has the page.
    pub places: HashMap<Identity, Vec<usize>>,
    pub in_states: InStates,
    pub shared: Shared,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub host: String,
    pub findings: usize,
    pub family: Option<Family>,
    pub slot: Slot,
}

/// The output of `scan`, or from `data` on, that of `analyze`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a report")]
struct Saved {
    #[serde(default, rename = "formatVersion", deserialize_with = "readable_version")]
    _format_version: (),
    summary: Option<SavedSummary>,
    pages: Option<Pages>,
    unreached: Option<Pages>,
    data: Option<Analysed>,
    page_url: Option<String>,
    http_status: Option<u32>,
    standard: Option<String>,
    advanced_rules: Option<Preset>,
    versions: Option<Versions>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct SavedSummary {
    options: Options,
    versions: Option<Versions>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`data` is not a list of issues with fingerprints")]
enum Analysed {
    Issues(Vec<Earlier>),
    WithGuidedTests {
        axe: Vec<Earlier>,
        #[serde(default)]
        igt: BTreeMap<String, GuidedTest>,
    },
}

#[derive(Deserialize)]
struct GuidedTest {
    #[serde(default)]
    issues: Vec<Earlier>,
}

impl Analysed {
    /// All the findings, and the names of the guided tests.
    fn into_parts(self) -> (Vec<Earlier>, Vec<String>) {
        match self {
            Self::Issues(issues) => (issues, Vec::new()),
            Self::WithGuidedTests { mut axe, igt } => {
                let tests = igt.keys().cloned().collect();
                axe.extend(igt.into_values().flat_map(|test| test.issues));
                (axe, tests)
            }
        }
    }
}

#[derive(Deserialize)]
struct Preset {
    value: String,
}

/// Marks the error that stops the reading before pages of an unknown shape are met.
const NEWER: &str = "newer format ";

fn readable_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u64::deserialize(deserializer)? {
        version if version > FORMAT_VERSION.into() => Err(D::Error::custom(format!("{NEWER}{version}"))),
        _ => Ok(()),
    }
}

impl Baseline {
    /// Takes the JSON of `scan` or `analyze`, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn read(reader: impl Read) -> Result<Self, BaselineError> {
        let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(reader);
        let saved: Saved = serde_json::from_reader(BufReader::new(text)).map_err(refusal)?;
        match (saved.pages, saved.data, saved.page_url) {
            (Some(mut pages), ..) => {
                if let Some(unreached) = saved.unreached {
                    unreached.entries.iter().try_for_each(|entry| pages.add(unreached.spool.get(entry.slot)?))?;
                }
                let SavedSummary { options, versions } = saved.summary.unwrap_or_default();
                Ok(Self { options, versions, pages, from_analyze: false, compares_states: false })
            }
            (None, Some(analysed), Some(url)) => {
                let (data, igt_tools) = analysed.into_parts();
                let mut pages = Pages::new()?;
                pages.add(EarlierPage {
                    page_url: Some(url.clone()),
                    url,
                    data,
                    http_status: saved.http_status,
                    ..EarlierPage::default()
                })?;
                let standard = saved.standard.unwrap_or_default();
                let advanced_rules = saved.advanced_rules.map(|preset| preset.value);
                let options = Options { standard, advanced_rules, igt_tools, ..Options::default() };
                Ok(Self { options, versions: saved.versions, pages, from_analyze: true, compares_states: false })
            }
            _ => Err(BaselineError::NotAReport("it has no `pages`".into())),
        }
    }
}

impl Report {
    /// For a later scan to be compared with.
    pub fn as_baseline(&self) -> io::Result<Baseline> {
        let mut file = tempfile::tempfile()?;
        self.write(Format::Json, &mut file)?;
        file.rewind()?;
        Ok(Baseline { compares_states: true, ..Baseline::read(file).map_err(io::Error::other)? })
    }
}

fn refusal(error: serde_json::Error) -> BaselineError {
    let text = error.to_string();
    if let Some(version) = text.strip_prefix(NEWER).and_then(|rest| rest.split(' ').next()?.parse().ok()) {
        return BaselineError::Newer(version);
    }
    BaselineError::NotAReport(match error.classify() {
        Category::Io => return BaselineError::Io(error.into()),
        Category::Eof => "it is empty or cut short".into(),
        Category::Syntax => format!("it is not JSON in UTF-8, or in UTF-16 with a byte-order mark: {text}"),
        Category::Data if text.contains("\"@{") || text.contains("System.Object[]") => {
            "ConvertTo-Json flattened it; give that -Depth 100".into()
        }
        Category::Data => one_line(&text, 200),
    })
}

impl Pages {
    fn new() -> io::Result<Self> {
        let (entries, places, in_states, shared) = Default::default();
        Ok(Self { spool: Spool::new()?, entries, places, in_states, shared })
    }

    fn add(&mut self, mut page: EarlierPage) -> io::Result<()> {
        page.data.append(&mut page.unchecked);
        page.data.append(&mut page.shared);
        let setting = Setting::new(page.viewport, &page.conditions);
        self.in_states.add_findings(&setting, &page.data);
        self.shared.add_page(self.entries.len(), &page.url, &setting, &Traits::of_all(&page.data));
        self.places.entry(Identity::new(&page.url, &page.name, setting)).or_default().push(self.entries.len());
        let findings = page.data.iter().filter(|finding| finding.counts()).count();
        let (host, family) = (Address::of(&page.url).host, Family::of(&page.url));
        self.entries.push(Entry { host, findings, family, slot: self.spool.put(&page)? });
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Pages {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::new().map_err(D::Error::custom)?)
    }
}

impl<'de> Visitor<'de> for Pages {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of pages")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut pages: A) -> Result<Self, A::Error> {
        while let Some(page) = pages.next_element::<EarlierPage>()? {
            // Elsewhere a wrong letter is harmless; here it would make every finding of the page new.
            if page.name.iter().chain([&page.url]).any(|text| text.contains('\u{fffd}')) {
                return Err(A::Error::custom("a page's name or address is not in UTF-8: save the file as UTF-8"));
            }
            self.add(page).map_err(A::Error::custom)?;
        }
        Ok(self)
    }
}
