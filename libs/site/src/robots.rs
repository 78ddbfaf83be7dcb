//! What a site asks of crawlers: robots.txt (RFC 9309) and `Retry-After`.

use std::time::{Duration, SystemTime};

use texting_robots::Robot;
use url::{Position, Url};

use crate::text::{shown, uniform_escapes};

const AGENT: &str = "a11yfarm";
const OUTAGE: &str = "# a11yfarm could not read this file: ";
/// RFC 9309 asks crawlers to read at least 500 KiB.
const MAX_BYTES: usize = 512 * 1024;

/// The rules of one origin for the agent `a11yfarm`. The default allows everything, as a missing file does.
#[derive(Debug, Default)]
pub struct Robots {
    rules: Option<Robot>,
    /// Why the site did not give the file.
    pub outage: Option<String>,
}

impl Robots {
    /// Lines that cannot be read are ignored, as the RFC asks.
    pub fn new(bytes: &[u8]) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(MAX_BYTES)]);
        // Half a rule would forbid more than the whole one.
        let end = if bytes.len() > MAX_BYTES { text.rfind(['\r', '\n']).unwrap_or(0) } else { text.len() };
        let text = uniform_escapes(&text[..end]);
        let read = |text: &str| Robot::new(AGENT, text.as_bytes()).ok();
        // The crate refuses the whole file over one rule that is too long to compile.
        let rules = read(&text).or_else(|| {
            read(&text.split(['\r', '\n']).filter(|line| read(line).is_some()).collect::<Vec<_>>().join("\n"))
        });
        Self { rules, outage: text.strip_prefix(OUTAGE).and_then(|rest| rest.lines().next()).map(str::to_owned) }
    }

    /// The file that stands for one that the server failed to give, which forbids everything (RFC 9309, 2.3.1.4).
    pub fn file_for_outage(reason: &str) -> Vec<u8> {
        format!("{OUTAGE}{}\nUser-agent: *\nDisallow: /\n", shown(reason)).into_bytes()
    }

    pub fn allows(&self, url: &Url) -> bool {
        self.rules.as_ref().is_none_or(|robot| robot.allowed(&uniform_escapes(&url[..Position::AfterQuery])))
    }

    /// The `Sitemap:` lines as written; some sites give relative addresses.
    pub fn sitemaps(&self) -> &[String] {
        self.rules.as_ref().map_or(&[], |robot| &robot.sitemaps)
    }
}

/// The wait that a `Retry-After` header asks for, in seconds or as a date, however long. A past date gives zero.
pub fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    let header = header.trim();
    if regex!(r"^[0-9]+(\.[0-9]+)?$").is_match(header) {
        return Some(Duration::from_secs_f64(header.parse::<f64>().ok()?.min(u32::MAX.into())));
    }
    Some(httpdate::parse_http_date(header).ok()?.duration_since(now).unwrap_or_default())
}
