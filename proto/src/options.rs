//! The options of a scan, each declared once. Flags, MCP schemas, an organisation's defaults and locks, a report's
//! options and the comparison with a baseline all walk [`OPTIONS`].

use std::{fmt::Display, str::FromStr};

use serde_json::{Value, json};
use strum::VariantNames;

use crate::{
    AnalyzeRequest, Applied, ColorScheme, Device, Organisation, Preset, Result, Standard, json::from_arguments, one_of,
};

/// A field of `AnalyzeRequest` that holds no secret.
pub struct ScanOption {
    /// That of the argument, of the organisation's setting and, in kebab case, of the flag.
    pub name: &'static str,
    pub flag: Option<Flag>,
    pub tools: Tools,
    /// An organisation may give it a default, and lock that.
    pub is_lockable: bool,
    pub bearing: Bearing,
    pub words: Option<Words>,
    read: fn(&AnalyzeRequest) -> Value,
    write: fn(&mut AnalyzeRequest, Value) -> Result<()>,
}

/// An option of `analyze` and `scan_site` with no flag and no lock, on which any finding may depend.
macro_rules! option {
    ($name:literal, $field:ident) => {
        ScanOption {
            name: $name,
            flag: None,
            tools: Tools::Scans,
            is_lockable: false,
            bearing: Bearing::AnyFinding,
            words: None,
            read: |request| json!(request.$field),
            write: |request, value| from_arguments(value).map(|value| request.$field = value),
        }
    };
}

pub static OPTIONS: &[ScanOption] = &[
    ScanOption {
        flag: flag(
            Takes::One("STANDARD"),
            "wcag2a to wcag22aaa, en301549, en301549v4, section508, ttv5 or rgaa4 [default: wcag22aa]",
        ),
        is_lockable: true,
        bearing: Bearing::SomeFindings,
        words: Some(Words::of::<Standard>()),
        ..option!("standard", standard)
    },
    ScanOption {
        flag: flag(Takes::Nothing, "Also run the rules that are advice rather than a requirement"),
        is_lockable: true,
        bearing: Bearing::SomeFindings,
        ..option!("bestPractices", best_practices)
    },
    ScanOption {
        flag: flag(Takes::Nothing, "Also report what a person has to review"),
        is_lockable: true,
        bearing: Bearing::NoFinding,
        ..option!("needsReview", needs_review)
    },
    ScanOption {
        flag: flag(Takes::Nothing, "Also run axe-core's experimental rules"),
        is_lockable: true,
        bearing: Bearing::RulesTagged("experimental"),
        ..option!("experimentalRules", experimental_rules)
    },
    ScanOption {
        flag: flag(Takes::One("PRESET"), "precise, balanced, thorough or disabled [default: balanced]"),
        is_lockable: true,
        bearing: Bearing::SomeFindings,
        words: Some(Words { has_aliases: true, ..Words::of::<Preset>() }),
        ..option!("advancedRules", advanced_rules)
    },
    ScanOption {
        flag: flag(Takes::List("RULE"), "Run only these rules, whatever their standard"),
        is_lockable: true,
        bearing: Bearing::SomeFindings,
        ..option!("rules", rules)
    },
    ScanOption {
        flag: flag(Takes::List("RULE"), "Leave these rules out"),
        is_lockable: true,
        bearing: Bearing::SomeFindings,
        ..option!("disableRules", disable_rules)
    },
    ScanOption {
        flag: flag(Takes::One("JOB"), "An earlier job: say what is new, fixed and still there"),
        bearing: Bearing::NoFinding,
        ..option!("since", since)
    },
    ScanOption { bearing: Bearing::Judging, ..option!("baseline", baseline) },
    ScanOption { bearing: Bearing::Judging, ..option!("waivers", waivers) },
    ScanOption {
        flag: flag(Takes::List("TEST"), "Guided tests to run: keyboard, interactive-elements, modal"),
        bearing: Bearing::SomeFindings,
        ..option!("igtTools", igt_tools)
    },
    ScanOption {
        flag: flag(Takes::Several("CSS"), "The control that opens the dialog of the modal test"),
        tools: Tools::Analyze,
        bearing: Bearing::SomeFindings,
        ..option!("modalTriggerSelector", modal_trigger_selector)
    },
    ScanOption { tools: Tools::Analyze, bearing: Bearing::SomeFindings, ..option!("modalSelector", modal_selector) },
    ScanOption {
        tools: Tools::Analyze,
        bearing: Bearing::SomeFindings,
        ..option!("includeSelectors", include_selectors)
    },
    ScanOption {
        flag: flag(Takes::One("LOCALE"), "Language of the findings, such as fr or ja"),
        bearing: Bearing::NoFinding,
        ..option!("locale", locale)
    },
    ScanOption {
        flag: flag(Takes::Several("CSS"), "Scan only this part; repeat it to go through frames and shadow roots"),
        bearing: Bearing::OfEachPage,
        ..option!("selector", selector)
    },
    ScanOption { bearing: Bearing::SomeFindings, ..option!("exclude", exclude) },
    ScanOption { bearing: Bearing::OfEachPage, ..option!("viewportWidth", viewport_width) },
    ScanOption { bearing: Bearing::OfEachPage, ..option!("viewportHeight", viewport_height) },
    ScanOption {
        flag: flag(
            Takes::Nothing,
            "Also open menus, dialogs and tabs and submit forms wrongly, with requests held back, and scan what shows",
        ),
        tools: Tools::PreAudits,
        bearing: Bearing::SomeFindings,
        ..option!("explore", explore)
    },
    ScanOption {
        flag: flag(
            Takes::List("SCHEME"),
            "light or dark; a scan takes several values of each condition [default: light]",
        ),
        bearing: Bearing::OfEachPage,
        words: Some(Words::of::<ColorScheme>()),
        ..option!("colorScheme", color_scheme)
    },
    ScanOption {
        flag: flag(Takes::Preference, "As a visitor who asks for reduced motion; false,true scans both ways"),
        bearing: Bearing::OfEachPage,
        ..option!("reducedMotion", reduced_motion)
    },
    ScanOption {
        flag: flag(Takes::Preference, "As a visitor who forces their own colours; false,true scans both ways"),
        bearing: Bearing::OfEachPage,
        ..option!("forcedColors", forced_colors)
    },
    ScanOption {
        flag: flag(Takes::List("DEVICE"), "desktop, or phone: 390x844, touch, a dense screen [default: desktop]"),
        bearing: Bearing::OfEachPage,
        words: Some(Words::of::<Device>()),
        ..option!("device", device)
    },
    ScanOption {
        flag: flag(Takes::List("TAG"), "The visitor's language, such as fr-FR"),
        bearing: Bearing::OfEachPage,
        ..option!("language", language)
    },
];

/// The arguments that get a browser into a page. Every tool takes them. They hold secrets, so none is recorded.
pub const ACCESS: [&str; 5] = ["before", "cookies", "headers", "httpAuth", "storageState"];

pub struct Flag {
    pub takes: Takes,
    pub help: &'static str,
}

const fn flag(takes: Takes, help: &'static str) -> Option<Flag> {
    Some(Flag { takes, help })
}

/// What follows a flag, with its name in the help.
#[derive(Clone, Copy)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// The flag may be repeated.
    Several(&'static str),
    /// As `Several`, and commas separate values too.
    List(&'static str),
    /// Alone it means true. Otherwise as `List`, of true and false.
    Preference,
}

/// The MCP tools that take an option. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tools {
    Analyze,
    Scans,
    PreAudits,
}

impl Tools {
    /// The arguments of `analyze` that reach this far.
    pub fn shared_arguments(self) -> impl Iterator<Item = &'static str> {
        OPTIONS.iter().filter(move |option| option.tools >= self).map(|option| option.name).chain(ACCESS)
    }
}

/// Which findings of a baseline a scan with another value has not looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    AnyFinding,
    /// Those of the rules with this tag, which run only while the option is on.
    RulesTagged(&'static str),
    /// `libs/report/src/coverage.rs` knows which.
    SomeFindings,
    NoFinding,
    /// It says how findings are judged once they are found. A report shows its effect, and not the option.
    Judging,
    /// It is recorded and compared with each page, whose entry may give its own.
    OfEachPage,
}

/// The closed list that an option's value comes from.
pub struct Words {
    pub listed: &'static [&'static str],
    /// It takes other spellings too, which an enum in the MCP schema would refuse.
    pub has_aliases: bool,
    usual_form: fn(&str, &str) -> Result<String>,
}

impl Words {
    const fn of<T: FromStr + VariantNames + Display>() -> Self {
        Self {
            listed: T::VARIANTS,
            has_aliases: false,
            usual_form: |field, given| Ok(one_of::<T>(field, given)?.to_string()),
        }
    }
}

impl ScanOption {
    pub fn lockable() -> impl Iterator<Item = &'static Self> {
        OPTIONS.iter().filter(|option| option.is_lockable)
    }

    /// Those that a result and a report keep for a scan as a whole.
    pub fn recorded() -> impl Iterator<Item = &'static Self> {
        OPTIONS.iter().filter(|option| option.bearing != Bearing::OfEachPage)
    }

    /// None if it was not given.
    pub fn get(&self, request: &AnalyzeRequest) -> Option<Value> {
        Some((self.read)(request)).filter(|value| !value.is_null() && *value != json!([]))
    }

    /// As `get`, but a switch that is off is as good as none.
    pub fn in_force(&self, request: &AnalyzeRequest) -> Option<Value> {
        self.get(request).filter(|value| *value != false)
    }

    pub fn set(&self, request: &mut AnalyzeRequest, value: Value) -> Result<()> {
        (self.write)(request, value).map_err(|failure| failure.within(self.name))
    }

    pub fn copy(&self, from: &AnalyzeRequest, to: &mut AnalyzeRequest) {
        (self.write)(to, (self.read)(from)).expect("a field takes its own value");
    }

    /// Refuses a word that is not on its list, and puts any other in its usual form.
    pub fn check(&self, request: &mut AnalyzeRequest) -> Result<()> {
        match (&self.words, self.get(request)) {
            (Some(words), Some(Value::String(given))) => {
                self.set(request, (words.usual_form)(self.name, &given)?.into())
            }
            _ => Ok(()),
        }
    }
}

// The options of the first release also have fields of their own in these two messages, which gRPC clients, older
// processes and stored results use. A later option needs none.

impl Applied {
    pub fn of(request: &AnalyzeRequest) -> Self {
        let mut options = AnalyzeRequest::default();
        ScanOption::recorded().for_each(|option| option.copy(request, &mut options));
        Self {
            options: Some(options),
            conditions: request.conditions().unusual(),
            best_practices: request.best_practices(),
            needs_review: request.needs_review(),
            experimental_rules: request.experimental_rules(),
            locale: request.locale.clone(),
            selector: request.selector.clone(),
            exclude: request.exclude.clone(),
            exempt: request.exempt.clone(),
            igt_tools: request.igt_tools.clone(),
            modal_trigger_selector: request.modal_trigger_selector.clone(),
            modal_selector: request.modal_selector.clone(),
            include_selectors: request.include_selectors.clone(),
            ..Self::default()
        }
    }
}

impl Organisation {
    pub fn with_defaults(defaults: AnalyzeRequest) -> Self {
        Self {
            standard: defaults.applied_standard().to_string(),
            advanced_rules: defaults.advanced_rules.clone().unwrap_or_else(|| Preset::default().to_string()),
            needs_review: defaults.needs_review(),
            best_practices: defaults.best_practices(),
            experimental_rules: defaults.experimental_rules(),
            defaults: Some(defaults),
            ..Self::default()
        }
    }

    /// The lockable options of a call that gives none.
    pub fn all_defaults(&self) -> AnalyzeRequest {
        AnalyzeRequest {
            standard: Some(self.standard.clone()),
            advanced_rules: Some(self.advanced_rules.clone()),
            needs_review: Some(self.needs_review),
            best_practices: Some(self.best_practices),
            experimental_rules: Some(self.experimental_rules),
            ..self.defaults.clone().unwrap_or_default()
        }
    }
}
