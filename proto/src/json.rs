//! Where the JSON form of a message differs from its protobuf form.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned, de::Error};
use serde_json::{Map, Value};

use crate::{Failure, FailureCode, GapKind, JobState, NoPicture, Result, SelectorPath};

/// Reads a tool's arguments. An error names the field but never quotes its value, which may be secret.
pub fn from_arguments<T: DeserializeOwned>(mut arguments: Value) -> Result<T> {
    drop_empty_fractions(&mut arguments);
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let (path, problem) = (error.path().to_string(), error.inner().to_string());
        if let Some(missing) = problem.strip_prefix("missing field `") {
            let field = format!("{path}.{}", missing.trim_end_matches('`'));
            return Failure::invalid(field.trim_start_matches('.'), "is required");
        }
        let field = if path == "." { "arguments" } else { &path };
        match problem.rsplit_once(", expected ") {
            Some((start, known)) if start.starts_with("unknown field") => {
                Failure::invalid(field, format!("is not a known field; expected {known}"))
            }
            Some((_, expected)) => Failure::invalid(field, format!("must be {}", in_plain_words(expected))),
            None => Failure::invalid(field, problem),
        }
    })
}

/// To JSON Schema `400.0` is an integer, and some clients write every number so.
fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
    }
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "i32" | "u32" => "a whole number within its limits",
        "f64" => "a number",
        "a sequence" => "an array",
        "a map" => "an object",
        other => other,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a CSS selector, or an array of them that forms one path")]
pub(crate) enum PathForm {
    Css(String),
    Path(Vec<String>),
}

impl PathForm {
    fn segments(self) -> Vec<String> {
        match self {
            Self::Css(css) => vec![css],
            Self::Path(segments) => segments,
        }
    }
}

pub(crate) fn path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Option::<PathForm>::deserialize(deserializer)?.map(PathForm::segments) {
        // Protobuf cannot tell an empty path from none, which would mean the whole page.
        Some(segments) if segments.is_empty() => Err(D::Error::custom("must have at least one segment")),
        segments => Ok(segments.unwrap_or_default()),
    }
}

pub(crate) fn paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SelectorPath>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "must be an array of CSS selectors or of paths")]
    enum Paths {
        One(String),
        Many(Vec<PathForm>),
    }
    let forms = match Option::<Paths>::deserialize(deserializer)? {
        None => Vec::new(),
        Some(Paths::One(css)) => vec![PathForm::Css(css)],
        Some(Paths::Many(forms)) => forms,
    };
    Ok(forms.into_iter().map(|form| SelectorPath { segments: form.segments() }).collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a name, or the content of the JSON file")]
pub(crate) enum FileForm {
    Name(String),
    Content(Map<String, Value>),
}

/// A name stays as it is, and content becomes JSON text.
pub(crate) fn named_or_whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|form| match form {
        FileForm::Name(name) => name,
        FileForm::Content(content) => Value::from(content).to_string(),
    }))
}

/// The words by which CSS and Playwright say that a preference is set, and that it is not.
pub const PREFERENCE_WORDS: [(&str, bool); 6] =
    [("true", true), ("reduce", true), ("active", true), ("false", false), ("no-preference", false), ("none", false)];

pub(crate) fn preference<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    let meaning = |given: &str| PREFERENCE_WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(given.trim()));
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::Bool(is_set) => Ok(Some(is_set)),
        other => match other.as_str().and_then(meaning) {
            Some((_, is_set)) => Ok(Some(*is_set)),
            None => Err(D::Error::custom("must be true or false")),
        },
    }
}

/// Models often send `null` for an argument that they mean to leave out.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// JSON text that stands for its value.
pub(crate) mod embedded {
    use super::*;

    pub fn serialize<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<Value>(json).unwrap_or_default().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        Value::deserialize(deserializer).map(|value| value.to_string())
    }
}

/// Gives an enum its short names, and a module by which serde writes its numbers as those names.
macro_rules! named {
    ($module:ident, $kind:ty, $prefix:literal) => {
        impl $kind {
            /// The name in JSON, Redis, logs and metrics, such as `navigation_failed` or `queued`.
            pub fn name(self) -> String {
                self.as_str_name().trim_start_matches($prefix).to_ascii_lowercase()
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::from_str_name(&format!("{}{}", $prefix, name.to_ascii_uppercase()))
            }
        }

        pub mod $module {
            use super::*;

            pub fn serialize<S: Serializer>(number: &i32, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&<$kind>::try_from(*number).unwrap_or_default().name())
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i32, D::Error> {
                Ok(<$kind>::from_name(&String::deserialize(deserializer)?).unwrap_or_default().into())
            }
        }
    };
}

named!(failure_code, FailureCode, "FAILURE_CODE_");
named!(gap_kind, GapKind, "GAP_KIND_");
named!(job_state, JobState, "JOB_STATE_");
named!(no_picture, NoPicture, "NO_PICTURE_");

pub(crate) mod why_no_picture {
    use super::*;

    pub fn serialize<S: Serializer>(number: &Option<i32>, serializer: S) -> Result<S::Ok, S::Error> {
        no_picture::serialize(&number.unwrap_or_default(), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i32>, D::Error> {
        no_picture::deserialize(deserializer).map(Some)
    }
}
