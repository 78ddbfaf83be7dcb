//! `[[waivers]]` in a11yfarm.toml, and `waivers` in a call: findings that are accepted, and why.

use a11yfarm_proto::AnalyzeResponse;
use chrono::NaiveDate;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wildmatch::WildMatch;

use crate::{Finding, Page, identity::Address, words::path};

/// Covers the findings that match all that it gives of rule, element, component and page.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq)]
#[serde(try_from = "Written")]
pub struct Waiver {
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    /// A selector exactly as reports print it, or a fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<String>,
    /// CSS that the element, or one around it, matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    component: Option<String>,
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
    component: Option<String>,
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
            component: filled("component", written.component)?,
            page: filled("page", written.page)?,
            reason: filled("reason", written.reason)?.ok_or("a waiver needs a `reason`, which reports show")?,
            until: written.until.as_ref().map(day).transpose()?,
        };
        if waiver.scope().is_empty() {
            return Err("a waiver needs at least one of `rule`, `element`, `component` and `page`".into());
        }
        Ok(waiver)
    }
}

impl TryFrom<a11yfarm_proto::Waiver> for Waiver {
    type Error = String;

    fn try_from(given: a11yfarm_proto::Waiver) -> Result<Self, String> {
        let a11yfarm_proto::Waiver { rule, element, component, page, reason, until } = given;
        Written { rule, element, component, page, reason, until: until.map(Value::from) }.try_into()
    }
}

impl From<Waiver> for a11yfarm_proto::Waiver {
    fn from(Waiver { rule, element, component, page, reason, until }: Waiver) -> Self {
        Self { rule, element, component, page, reason: Some(reason), until }
    }
}

impl Waiver {
    /// Those of the call that a result answers.
    pub fn given_to(analysis: &AnalyzeResponse) -> Vec<Self> {
        let options = analysis.applied.iter().flat_map(|applied| &applied.options);
        options.flat_map(|options| &options.waivers).filter_map(|given| given.clone().try_into().ok()).collect()
    }

    /// Only the browser can tell what its CSS matches, so the scan must be given it.
    pub fn names_component(&self) -> bool {
        self.component.is_some()
    }

    /// What it covers, as the settings file has it.
    fn scope(&self) -> String {
        let Self { rule, element, component, page, .. } = self;
        let parts = [("rule", rule), ("element", element), ("component", component), ("page", page)];
        let given = parts.into_iter().filter_map(|(name, value)| Some(format!("{name} = \"{}\"", value.as_ref()?)));
        given.collect::<Vec<_>>().join(", ")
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
        self.mark(&page.url, page.name.as_ref(), &mut page.data);
    }

    /// Gives its reason to those of a page's findings that it covers.
    pub fn mark(&mut self, url: &String, name: Option<&String>, findings: &mut [Finding]) {
        if !self.covers_page(url, name) {
            return;
        }
        // Twins are numbered, so one that is added before may have taken the fingerprint.
        let element = &self.waiver.element;
        let has_moved = element.is_some() && findings.iter().any(|finding| finding.known_as == *element);
        for finding in findings {
            if self.covers(finding, if has_moved { finding.known_as.as_ref() } else { Some(&finding.fingerprint) }) {
                self.matched += 1;
                if !self.expired {
                    finding.issue.waiver.get_or_insert_with(|| self.waiver.reason.clone());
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

    fn covers(&self, finding: &Finding, fingerprint: Option<&String>) -> bool {
        let Waiver { rule, element, component, .. } = &self.waiver;
        rule.as_ref().is_none_or(|rule| rule.eq_ignore_ascii_case(&finding.rule))
            && element
                .as_ref()
                .is_none_or(|element| Some(element) == fingerprint || *element == path(&finding.selector))
            && component.as_ref().is_none_or(|css| finding.components.contains(css))
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let scope = self.waiver.scope();
        if let Some(day) = self.waiver.until.as_ref().filter(|_| self.expired) {
            return Some(format!("The waiver {scope} expired on {day}: renew or remove it."));
        }
        let may_mean_css =
            self.waiver.element.as_ref().is_some_and(|it| it.starts_with(['.', '[']) || it.contains(' '));
        let hint = if may_mean_css { " To match by CSS, write component in place of element." } else { "" };
        (self.matched == 0).then(|| format!("The waiver {scope} is unused: nothing matches it.{hint}"))
    }
}
