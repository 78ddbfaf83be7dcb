//! `[[waivers]]` in a11yfarm.toml: findings that are accepted, and why.

use a11yfarm_proto::Issue;
use chrono::NaiveDate;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wildmatch::WildMatch;

use crate::{Page, identity::Address, words::path};

/// Covers the findings that match all that it gives of rule, element and page.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq)]
#[serde(try_from = "Written")]
pub struct Waiver {
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    /// A selector exactly as reports print it, or a fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<String>,
    /// A glob for the page's path, address or name.
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<String>,
    reason: String,
    /// The last day on which it holds, as YYYY-MM-DD.
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[waivers]] table")]
struct Written {
    rule: Option<String>,
    element: Option<String>,
    page: Option<String>,
    reason: Option<String>,
    until: Option<Value>,
}

impl TryFrom<Written> for Waiver {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        // An empty value is refused, not ignored: that would widen the waiver.
        let filled = |name: &str, value: Option<String>| match value.as_deref().map(str::trim) {
            Some("") => Err(format!("a waiver's `{name}` is empty")),
            value => Ok(value.map(String::from)),
        };
        let waiver = Self {
            rule: filled("rule", written.rule)?,
            element: filled("element", written.element)?,
            page: filled("page", written.page)?,
            reason: filled("reason", written.reason)?.ok_or("a waiver needs a `reason`, which reports show")?,
            until: written.until.as_ref().map(day).transpose()?,
        };
        if waiver.rule.is_none() && waiver.element.is_none() && waiver.page.is_none() {
            return Err("a waiver needs at least one of `rule`, `element` and `page`".into());
        }
        Ok(waiver)
    }
}

fn day(written: &Value) -> Result<String, String> {
    // TOML hands over an unquoted date as a table of one string.
    let value = written.as_object().and_then(|table| table.values().next()).unwrap_or(written);
    let text = value.as_str().map(str::trim).filter(|text| text.find('-') == Some(4));
    let date = text.and_then(|text| text.parse::<NaiveDate>().ok());
    date.map(|date| date.to_string()).ok_or(format!("a waiver's `until` is a date such as 2027-03-31, not {value}"))
}

/// A waiver, and what it did in this scan.
#[derive(Serialize, JsonSchema, Clone, Debug)]
pub struct WaiverUse {
    #[serde(flatten)]
    pub waiver: Waiver,
    /// Issues that it matches, whether or not it has expired.
    pub matched: usize,
    pub expired: bool,
}

impl WaiverUse {
    pub fn new(waiver: &Waiver, today: NaiveDate) -> Self {
        let expired = waiver.until.as_ref().is_some_and(|until| *until < today.to_string());
        Self { waiver: waiver.clone(), matched: 0, expired }
    }

    pub(crate) fn apply(&mut self, page: &mut Page) {
        self.mark(&page.url, page.name.as_ref(), page.data.iter_mut().map(|finding| &mut finding.issue));
    }

    /// Gives its reason to those of a page's issues that it covers.
    pub fn mark<'a>(&mut self, url: &String, name: Option<&String>, issues: impl IntoIterator<Item = &'a mut Issue>) {
        if !self.covers_page(url, name) {
            return;
        }
        for issue in issues {
            if self.covers_issue(issue) {
                self.matched += 1;
                if !self.expired {
                    issue.waiver.get_or_insert_with(|| self.waiver.reason.clone());
                }
            }
        }
    }

    fn covers_page(&self, url: &String, name: Option<&String>) -> bool {
        let Some(glob) = self.waiver.page.as_deref().map(WildMatch::new) else { return true };
        let Address { host, path, route } = Address::of(url);
        [url, &format!("{host}{route}"), &route, &path]
            .into_iter()
            .chain(name)
            .any(|form| glob.matches(form) || glob.matches(&percent_decode_str(form).decode_utf8_lossy()))
    }

    fn covers_issue(&self, issue: &Issue) -> bool {
        let Waiver { rule, element, .. } = &self.waiver;
        rule.as_ref().is_none_or(|rule| rule.eq_ignore_ascii_case(&issue.rule))
            && element.as_ref().is_none_or(|element| *element == issue.fingerprint || *element == path(&issue.selector))
    }

    /// What it covers, as the settings file has it.
    fn scope(&self) -> String {
        let Waiver { rule, element, page, .. } = &self.waiver;
        let parts = [("rule", rule), ("element", element), ("page", page)];
        let given = parts.into_iter().filter_map(|(name, value)| Some(format!("{name} = \"{}\"", value.as_ref()?)));
        given.collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn warning(&self) -> Option<String> {
        match self.waiver.until.as_ref().filter(|_| self.expired) {
            Some(day) => Some(format!("The waiver {} expired on {day}: renew or remove it.", self.scope())),
            None => (self.matched == 0).then(|| format!("The waiver {} is unused: nothing matches it.", self.scope())),
        }
    }
}
