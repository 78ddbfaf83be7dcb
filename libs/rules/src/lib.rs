//! The rules of the `rules/` folder, and how to mend any finding: what is wrong for users, the steps to take, and a
//! corrected snippet. Nothing here needs a browser.

mod advice;
mod catalogue;
pub mod colour;
mod draft;
mod folder;
mod markup;
mod overlap;
mod parse;
mod repairs;
pub mod rgaa;
mod style;
mod vocabulary;

use a11yfarm_proto::{Fix, Locale};

pub use advice::{Advice, advice, rules};
pub use catalogue::{Kind, Rule, Stage, act_ids_of_axe_rule, catalogue, rule, success_criterion};
pub use overlap::{all_issues, are_twins, overlaps, repeats};

/// The longest `element_html` and `details` accepted, each.
pub const MAX_INPUT_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the rule {0:?} is unknown; pass a finding's `rule` as it is, such as \"image-alt\"")]
    UnknownRule(String),
    #[error("`elementHtml` is empty; pass the finding's `source`")]
    EmptyElementHtml,
    #[error("`elementHtml` holds no HTML element; pass the finding's `source`, not its selector or its text")]
    InvalidElementHtml,
    #[error("`{0}` is longer than {MAX_INPUT_BYTES} bytes; pass the finding's own fields, which are shorter")]
    TooLarge(&'static str),
    #[error("`elementHtml` nests more than {} elements; pass only the element at fault", parse::MAX_DEPTH)]
    TooDeep,
}

impl Error {
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownRule(_) => "unknown_rule",
            Self::EmptyElementHtml => "empty_element_html",
            Self::InvalidElementHtml => "invalid_element_html",
            Self::TooLarge(_) | Self::TooDeep => "input_too_large",
        }
    }
}

/// `details` is the finding's summary, description and help text, in any of axe-core's languages.
pub fn remediate(rule: &str, element_html: &str, details: &str, language: Locale) -> Result<Fix, Error> {
    let rule = rule.trim().to_ascii_lowercase();
    let advice = advice(&rule, language).ok_or_else(|| Error::UnknownRule(rule.chars().take(80).collect()))?;
    for (field, text) in [("elementHtml", element_html), ("remediation", details)] {
        if text.len() > MAX_INPUT_BYTES {
            return Err(Error::TooLarge(field));
        }
    }
    let html = element_html.trim_start_matches('\u{feff}').trim();
    if html.is_empty() {
        return Err(Error::EmptyElementHtml);
    }
    let mut draft = draft::Draft::new(html, details, language)?;
    repairs::repair(&rule, &mut draft);
    let summary = advice.steps.split(". ").next().unwrap_or_default().trim_end_matches('.');
    Ok(Fix {
        general_description: advice.problem.into(),
        remediation: advice.steps.into(),
        code_fix: draft.finish(summary),
    })
}
