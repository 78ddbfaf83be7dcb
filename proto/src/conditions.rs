//! The visitor's conditions: five options of a scan, of which a scan of many pages takes several values each.

use serde_json::{Map, Value};

use crate::{
    AnalyzeRequest, ColorScheme, Conditions, Device, Failure, Locale, Result,
    contract::{DEFAULT_VIEWPORT, MAX_CONDITIONS, PHONE_VIEWPORT},
    json::from_arguments,
    one_of,
    vocabulary::word,
};

pub const NAMES: [&str; 5] = ["colorScheme", "reducedMotion", "forcedColors", "device", "language"];

/// Takes out of a scan's arguments the conditions that have several values, and gives each combination of them.
pub fn take_lists(arguments: &mut Map<String, Value>) -> Result<Vec<Conditions>> {
    let mut combinations = vec![Map::new()];
    for name in NAMES {
        let Some(Value::Array(mut values)) = arguments.get(name).cloned() else { continue };
        if values.len() < 2 {
            arguments[name] = values.pop().unwrap_or_default();
            continue;
        }
        if combinations.len() * values.len() > MAX_CONDITIONS {
            return Err(Failure::invalid(
                name,
                format!(
                    "a scan takes at most {MAX_CONDITIONS} combinations of conditions, and the lists multiply to more: shorten one"
                ),
            ));
        }
        arguments.remove(name);
        let with_each = |known: &Map<String, Value>| {
            let with = |value: &Value| known.clone().into_iter().chain([(name.to_owned(), value.clone())]).collect();
            values.iter().map(with).collect::<Vec<_>>()
        };
        combinations = combinations.iter().flat_map(with_each).collect();
    }
    combinations.into_iter().filter(|one| !one.is_empty()).map(|one| from_arguments(one.into())).collect()
}

/// In its usual form, such as `fr-FR` for `FR_fr`.
fn language_tag(field: &str, given: &str) -> Result<String> {
    let parts: Vec<_> = given.trim().split(['-', '_']).collect();
    let is_part = |part: &&str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_language = (2..=3).contains(&parts[0].len()) && parts[0].bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_language || parts.len() > 5 || !parts.iter().all(is_part) {
        return Err(Failure::invalid(field, "must be one language tag, such as fr or fr-FR"));
    }
    let cased = |(place, part): (usize, &&str)| match (place, part.len()) {
        (1.., 2) => part.to_uppercase(),
        (1.., 4) => part[..1].to_uppercase() + &part[1..].to_lowercase(),
        _ => part.to_lowercase(),
    };
    Ok(parts.iter().enumerate().map(cased).collect::<Vec<_>>().join("-"))
}

impl Conditions {
    /// Refuses a wrong value, and puts the others in their usual form. `at` is their place, such as `pages[3].`.
    pub fn check(&mut self, at: &str) -> Result<()> {
        if let Some(given) = &mut self.color_scheme {
            *given = one_of::<ColorScheme>(&format!("{at}colorScheme"), given)?.to_string();
        }
        if let Some(given) = &mut self.device {
            *given = one_of::<Device>(&format!("{at}device"), given)?.to_string();
        }
        if let Some(given) = &mut self.language {
            *given = language_tag(&format!("{at}language"), given)?;
        }
        Ok(())
    }

    /// These, completed by `others`.
    pub fn or(self, others: Self) -> Self {
        Self {
            color_scheme: self.color_scheme.or(others.color_scheme),
            reduced_motion: self.reduced_motion.or(others.reduced_motion),
            forced_colors: self.forced_colors.or(others.forced_colors),
            device: self.device.or(others.device),
            language: self.language.or(others.language),
        }
    }

    /// Without what is so by default, so that equal conditions compare as equal. None if nothing is left.
    pub fn unusual(&self) -> Option<Self> {
        let unusual = Self {
            color_scheme: self.color_scheme.clone().filter(|_| self.is_dark()),
            reduced_motion: self.reduced_motion.filter(|is_set| *is_set),
            forced_colors: self.forced_colors.filter(|is_set| *is_set),
            device: self.device.clone().filter(|_| self.is_phone()),
            language: self.language.clone(),
        };
        (unusual != Self::default()).then_some(unusual)
    }

    pub fn is_dark(&self) -> bool {
        word(self.color_scheme()) == Some(ColorScheme::Dark)
    }

    pub fn is_phone(&self) -> bool {
        word(self.device()) == Some(Device::Phone)
    }

    /// For a person, of those that are unusual.
    pub fn words(&self, locale: Locale) -> Vec<&str> {
        let words = [
            (self.is_phone(), locale.pick("téléphone", "phone")),
            (self.is_dark(), locale.pick("sombre", "dark")),
            (self.reduced_motion(), locale.pick("animations réduites", "reduced motion")),
            (self.forced_colors(), locale.pick("couleurs forcées", "forced colours")),
            (self.language.is_some(), self.language()),
        ];
        words.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect()
    }
}

impl AnalyzeRequest {
    pub fn conditions(&self) -> Conditions {
        Conditions {
            color_scheme: self.color_scheme.clone(),
            reduced_motion: self.reduced_motion,
            forced_colors: self.forced_colors,
            device: self.device.clone(),
            language: self.language.clone(),
        }
    }

    pub fn set_conditions(&mut self, conditions: Conditions) {
        Conditions {
            color_scheme: self.color_scheme,
            reduced_motion: self.reduced_motion,
            forced_colors: self.forced_colors,
            device: self.device,
            language: self.language,
        } = conditions;
    }

    /// The size that was asked for, else the device's.
    pub fn viewport(&self) -> (i32, i32) {
        let (width, height) = if self.conditions().is_phone() { PHONE_VIEWPORT } else { DEFAULT_VIEWPORT };
        (self.viewport_width.unwrap_or(width), self.viewport_height.unwrap_or(height))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lists_of(arguments: Value) -> Result<(Vec<Value>, Value)> {
        let mut arguments = arguments.as_object().unwrap().clone();
        let lists = take_lists(&mut arguments)?;
        Ok((lists.iter().map(|one| json!(one)).collect(), arguments.into()))
    }

    #[test]
    fn several_values_give_each_combination_and_one_stays_an_option() {
        let given =
            json!({ "colorScheme": ["light", "dark"], "reducedMotion": [false, "reduce"], "device": ["phone"] });
        let (lists, left) = lists_of(given).unwrap();
        assert_eq!((lists.len(), left), (4, json!({ "device": "phone" })));
        assert_eq!(lists[3], json!({ "colorScheme": "dark", "reducedMotion": true }));
        assert_eq!(lists_of(json!({ "language": "fr" })).unwrap().0, Vec::<Value>::new());
        assert_eq!(lists_of(json!({ "language": vec!["fr"; 33] })).unwrap_err().field(), "language");
        assert_eq!(lists_of(json!({ "forcedColors": [true, "maybe"] })).unwrap_err().field(), "forcedColors");
    }

    #[test]
    fn a_language_is_one_tag_in_its_usual_form() {
        for (typed, meant) in [(" FR_fr ", "fr-FR"), ("zh-hant-tw", "zh-Hant-TW"), ("es-419", "es-419")] {
            assert_eq!(language_tag("language", typed).unwrap(), meant);
        }
        for wrong in ["", "french", "fr,en", "fr\r\nX: y", "fr-", "é-é"] {
            assert!(language_tag("language", wrong).is_err(), "{wrong}");
        }
    }
}
