//! An organisation's settings, and how they meet a caller's arguments.

use std::{num::NonZeroU32, path::PathBuf};

use a11yfarm_proto::{
    AnalyzeRequest, Failure, Organisation, Result,
    contract::{DEFAULT_STANDARD, STANDARDS},
};
use serde::Deserialize;

use crate::validate::{one_of, preset};

/// Whom the embedded mode and a gateway without credentials serve.
pub const DEFAULT_ORGANISATION: &str = "default";

const LOCKABLE: &[&str] = &["standard", "needsReview", "bestPractices", "experimentalRules", "advancedRules"];

/// One `[organisations.NAME]` section of the settings file.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct OrganisationSettings {
    standard: Option<String>,
    axe_core_version: Option<String>,
    needs_review: bool,
    best_practices: bool,
    experimental_rules: bool,
    advanced_rules: Option<String>,
    advanced_rules_locked: bool,
    locked: Vec<String>,
    allowed_hosts: Vec<String>,
    max_waiting_pages: Option<NonZeroU32>,
    max_active_pages: Option<NonZeroU32>,
    pub model: Option<ModelSettings>,
    pub ara_token_file: Option<PathBuf>,
}

/// An OpenAI-compatible endpoint, for what needs meaning to judge.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ModelSettings {
    pub url: String,
    pub name: String,
    pub key_file: Option<PathBuf>,
}

/// Names become folders and parts of keys.
fn is_safe_name(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    is_plain && name.len() <= 64 && name.starts_with(|first: char| first.is_ascii_alphanumeric())
}

pub fn check_organisation_name(name: &str) -> Result<()> {
    let rule = "a name has 1 to 64 letters, digits, dots, dashes or underscores, and starts with a letter or a digit";
    if is_safe_name(name) { Ok(()) } else { Err(Failure::invalid("organisation", rule)) }
}

impl OrganisationSettings {
    /// Takes out what names a server, reads a file or widens the guard, and gives the keys that were set.
    pub fn keep_scan_options(&mut self) -> impl Iterator<Item = &'static str> + use<> {
        let taken = [
            ("allowedHosts", !std::mem::take(&mut self.allowed_hosts).is_empty()),
            ("model", self.model.take().is_some()),
            ("araTokenFile", self.ara_token_file.take().is_some()),
        ];
        taken.into_iter().filter_map(|(key, was_set)| was_set.then_some(key))
    }

    pub fn into_organisation(self, name: &str) -> Result<Organisation> {
        check_organisation_name(name)?;
        let field = |key: &str| format!("organisations.{name}.{key}");
        if self.axe_core_version.as_deref().is_some_and(|version| !is_safe_name(version)) {
            return Err(Failure::invalid(&field("axeCoreVersion"), "must be a version such as 4.10.3"));
        }
        let locked = self.locked.iter().map(|setting| one_of(&field("locked"), setting, LOCKABLE));
        let locked = locked.chain(self.advanced_rules_locked.then(|| Ok("advancedRules".to_owned())));
        Ok(Organisation {
            name: name.to_owned(),
            standard: one_of(&field("standard"), self.standard.as_deref().unwrap_or(DEFAULT_STANDARD), STANDARDS)?,
            advanced_rules: preset(&field("advancedRules"), self.advanced_rules.as_deref().unwrap_or("balanced"))?,
            locked: locked.collect::<Result<_>>()?,
            axe_core_version: self.axe_core_version,
            needs_review: self.needs_review,
            best_practices: self.best_practices,
            experimental_rules: self.experimental_rules,
            allowed_hosts: self.allowed_hosts,
            max_waiting_pages: self.max_waiting_pages.map(NonZeroU32::get),
            max_active_pages: self.max_active_pages.map(NonZeroU32::get),
        })
    }
}

/// Fills in what the caller left out and overrules what is locked. Returns a message for each
/// argument overruled, which is no error.
pub fn apply(organisation: &Organisation, request: &mut AnalyzeRequest) -> Vec<String> {
    fn settle<T: PartialEq + Clone + std::fmt::Display>(
        locks: &[String],
        name: &str,
        asked: &mut Option<T>,
        set: &T,
    ) -> Option<String> {
        let is_overruled = locks.iter().any(|lock| lock == name) && asked.as_ref().is_some_and(|asked| asked != set);
        if is_overruled || asked.is_none() {
            *asked = Some(set.clone());
        }
        is_overruled.then(|| format!("The argument {name} was ignored: the organisation locks it to {set}."))
    }
    let locks = &organisation.locked;
    [
        settle(locks, "standard", &mut request.standard, &organisation.standard),
        settle(locks, "needsReview", &mut request.needs_review, &organisation.needs_review),
        settle(locks, "bestPractices", &mut request.best_practices, &organisation.best_practices),
        settle(locks, "experimentalRules", &mut request.experimental_rules, &organisation.experimental_rules),
        settle(locks, "advancedRules", &mut request.advanced_rules, &organisation.advanced_rules),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Settles the preset of the Advanced Rules, short of a lock, and says what will have decided it.
pub fn preset_source(
    organisation: &Organisation,
    variable: Option<&String>,
    request: &mut AnalyzeRequest,
) -> &'static str {
    let source = if request.advanced_rules.is_some() { "tool_arg" } else { "env_var" };
    request.advanced_rules = request.advanced_rules.take().or(variable.cloned());
    match request.advanced_rules {
        None => "org_default",
        Some(_) if organisation.locked.iter().any(|lock| lock == "advancedRules") => "org_policy_locked",
        Some(_) => source,
    }
}
