//! Keeps a tool's default answer within what clients pass on to a model. Tools first page or fold in their own way:
//! this is for whatever is still too long.

use std::collections::BTreeMap;

use a11yfarm_proto::{Result, contract::MAX_ANSWER_CHARACTERS, one_of};
use rmcp::model::JsonObject;
use serde_json::{Value, json};
use strum::{EnumString, VariantNames};

const WAY_OUT: &str = "Too long for one answer: narrow the call, or repeat it with detail: \"full\".";
/// For what is said of the cuts.
const NOTE_CHARACTERS: usize = 1500;
const MAX_CUTS_TOLD: usize = 12;
/// Ids and addresses must stay whole.
const SHORTEST_TEXT: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Detail {
    #[default]
    Auto,
    Full,
}

impl Detail {
    /// Every tool takes it.
    pub fn take(arguments: &mut JsonObject) -> Result<Self> {
        match arguments.remove("detail") {
            None | Some(Value::Null) => Ok(Self::Auto),
            Some(given) => one_of("detail", given.as_str().unwrap_or_default()),
        }
    }

    /// In characters.
    pub fn room(self) -> Option<usize> {
        (self == Self::Auto).then_some(MAX_ANSWER_CHARACTERS)
    }

    pub fn fits(self, characters: usize) -> bool {
        self.room().is_none_or(|room| characters <= room)
    }

    /// Cuts the longest lists and texts of an object, and says so in a first field.
    pub fn shorten(self, mut answer: Value) -> Value {
        let Some(room) = self.room().filter(|room| size(&answer) > *room) else { return answer };
        let mut cuts = BTreeMap::new();
        while let excess @ 1.. = (size(&answer) + NOTE_CHARACTERS).saturating_sub(room)
            && let Some((path, count)) = cut(&mut answer, excess)
        {
            *cuts.entry(path.trim_start_matches('.').to_owned()).or_insert(0) += count;
        }
        let left_out: BTreeMap<_, _> = cuts.into_iter().take(MAX_CUTS_TOLD).collect();
        let mut told =
            JsonObject::from_iter([("shortened".into(), json!({ "message": WAY_OUT, "leftOut": left_out }))]);
        match answer {
            Value::Object(fields) => told.extend(fields),
            other => drop(told.insert("results".into(), other)),
        }
        told.into()
    }

    /// For a text that may be JSON. Any other loses its last lines.
    pub fn shorten_text(self, text: String) -> String {
        let Some(room) = self.room().filter(|room| text.chars().count() > *room) else { return text };
        if let Ok(answer) = serde_json::from_str(&text) {
            return self.shorten(answer).to_string();
        }
        let start: String = text.chars().take(room - NOTE_CHARACTERS).collect();
        format!("{WAY_OUT} It starts:\n{}", start.rsplit_once('\n').map_or(&*start, |(lines, _)| lines))
    }
}

pub fn size(answer: &Value) -> usize {
    answer.to_string().chars().count()
}

/// Takes up to `excess` characters, and half at most, from the heaviest part that can spare any. Gives that part's
/// path, and how many items or characters it lost.
fn cut(value: &mut Value, excess: usize) -> Option<(String, usize)> {
    match value {
        Value::String(text) => {
            let length = text.chars().count();
            let kept = length.saturating_sub(excess + 1).max(length / 2).max(SHORTEST_TEXT);
            (kept + 1 < length).then(|| *text = text.chars().take(kept).chain(['…']).collect())?;
            Some((String::new(), length - kept))
        }
        Value::Array(items) => {
            let sizes: Vec<_> = items.iter().map(size).collect();
            let (whole, heaviest) = (sizes.iter().sum::<usize>(), (0..sizes.len()).max_by_key(|place| sizes[*place])?);
            if sizes[heaviest] * 2 > whole
                && let Some((path, count)) = cut(&mut items[heaviest], excess)
            {
                return Some((format!("[]{path}"), count));
            }
            let (mut freed, mut count) = (0, 0);
            while items.len() > 1 && freed < excess.min(whole / 2) {
                (freed, count) = (freed + items.pop().as_ref().map_or(0, size) + 1, count + 1);
            }
            (count > 0).then(|| (String::new(), count))
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter_mut().collect();
            fields.sort_by_cached_key(|(_, field)| std::cmp::Reverse(size(field)));
            let cut_in = |(name, field)| cut(field, excess).map(|(path, count)| (format!(".{name}{path}"), count));
            fields.into_iter().find_map(cut_in)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn answers() -> impl Strategy<Value = Value> {
        let text = (0..40_000usize, prop_oneof![Just("é"), Just("\""), Just("a")]).prop_map(|(n, it)| it.repeat(n));
        let row = (0..60usize, 0..400usize).prop_map(|(ids, n)| json!({ "ids": vec![7; ids], "note": "b".repeat(n) }));
        (text, prop::collection::vec(row, 0..120))
            .prop_map(|(text, rows)| json!({ "id": "kept", "text": text, "rows": rows }))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(15), ..ProptestConfig::default() })]

        #[test]
        fn an_answer_fits_and_is_whole_or_says_that_it_is_not(answer in answers()) {
            let short = Detail::Auto.shorten(answer.clone());
            prop_assert!(size(&short) <= MAX_ANSWER_CHARACTERS);
            prop_assert_eq!(&short["id"], "kept");
            prop_assert_eq!(short == answer, short["shortened"].is_null());
            let lost = answer["rows"].as_array().unwrap().len() - short["rows"].as_array().unwrap().len();
            prop_assert_eq!(short["shortened"]["leftOut"]["rows"].as_u64().unwrap_or(0), lost as u64);
            prop_assert_eq!(Detail::Full.shorten(answer.clone()), answer);
        }
    }
}
