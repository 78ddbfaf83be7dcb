//! The French of a message. Results store theirs in English, in words that programs and logs rely on, so a report
//! translates them as it is written. `data/french.toml` says how its keys match.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::{LazyLock, OnceLock},
};

use regex::{Captures, Regex};

/// Of messages within messages.
const MAX_DEPTH: usize = 8;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a valid pattern"));

/// The most particular first.
static TABLE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let table: BTreeMap<String, String> = toml::from_str(include_str!("../data/french.toml")).expect("valid TOML");
    let entry = |(english, french): (&String, &String)| {
        let english = without_stop(english).to_owned();
        let literals = PLACEHOLDER.split(&english).map(String::from).collect();
        Entry { english, french: without_stop(french).into(), literals, pattern: OnceLock::new() }
    };
    let mut entries: Vec<_> = table.iter().map(entry).collect();
    entries.sort_by_key(|entry| Reverse(entry.literals.concat().len()));
    entries
});

struct Entry {
    english: String,
    french: String,
    literals: Vec<String>,
    pattern: OnceLock<Regex>,
}

fn without_stop(text: &str) -> &str {
    text.strip_suffix('.').unwrap_or(text)
}

impl Entry {
    fn pattern(&self) -> Regex {
        let names = PLACEHOLDER.captures_iter(&self.english).map(|found| {
            let is_number = &found[1] == "n" || found[1].starts_with("n_");
            format!("(?<{}>{})", &found[1], if is_number { "[0-9][0-9.]*" } else { ".*?" })
        });
        let parts =
            self.literals.iter().zip(names.chain([String::new()])).map(|(text, name)| regex::escape(text) + &name);
        Regex::new(&format!("(?s)^{}$", parts.collect::<String>())).expect("a valid pattern")
    }

    fn translate(&self, message: &str, depth: usize) -> Option<String> {
        // Few of the patterns are ever compiled.
        let may_match = self.literals.iter().all(|literal| message.contains(literal));
        let found = may_match.then(|| self.pattern.get_or_init(|| self.pattern()).captures(message))??;
        let fill = |placeholder: &Captures| {
            let (name, text) = (&placeholder[1], found.name(&placeholder[1]).map_or("", |it| it.as_str()));
            let is_message = ["why", "what", "more"].iter().any(|start| name.starts_with(start));
            is_message.then(|| within(text, depth + 1)).flatten().unwrap_or_else(|| text.to_owned())
        };
        Some(PLACEHOLDER.replace_all(&self.french, fill).into_owned())
    }
}

/// None if the table has no part of it.
pub fn french(message: &str) -> Option<String> {
    within(message, 0)
}

fn within(text: &str, depth: usize) -> Option<String> {
    let message = Some(text.trim()).filter(|message| !message.is_empty() && depth < MAX_DEPTH)?;
    let (body, lead) = (without_stop(message), &text[..text.len() - text.trim_start().len()]);
    let whole = TABLE.iter().find_map(|entry| entry.translate(body, depth));
    let in_parts = |english: &str, french: &str| {
        let parts: Vec<_> =
            body.contains(english).then(|| body.split(english).map(|it| (it, within(it, depth + 1))))?.collect();
        let is_known = parts.iter().any(|(_, translated)| translated.is_some());
        is_known.then(|| Vec::from_iter(parts.into_iter().map(|(part, it)| it.unwrap_or(part.into()))).join(french))
    };
    let translated = whole.or_else(|| in_parts("; ", "\u{a0}; ")).or_else(|| in_parts(". ", ". "))?;
    Some(format!("{lead}{translated}{}", &message[body.len()..]))
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, path::Path};

    use super::*;

    #[test]
    fn a_message_is_translated_part_by_part() {
        let message = "The page keeps reloading or redirecting. (during navigation, at http://a.test/x.y)";
        let expected =
            "La page ne cesse de se recharger ou de rediriger. (pendant la navigation, à l’adresse http://a.test/x.y)";
        assert_eq!(french(message).unwrap(), expected);
        assert_eq!(french("Nobody wrote this."), None);
    }

    #[test]
    fn both_languages_have_the_same_placeholders() {
        let names = |text| BTreeSet::from_iter(PLACEHOLDER.find_iter(text).map(|name| name.as_str()));
        for entry in TABLE.iter() {
            assert_eq!(names(&entry.english), names(&entry.french), "{}", entry.english);
            entry.pattern();
        }
    }

    /// A message that is reworded would otherwise turn English again, unnoticed.
    #[test]
    fn the_source_still_has_each_message() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let files = ["gateway", "libs", "proto", "rules", "src", "worker"]
            .map(|folder| walkdir::WalkDir::new(root.join(folder)));
        let is_source =
            |path: &Path| path.extension().is_some_and(|end| end == "rs" || end == "js") && !path.ends_with(file!());
        let files = files.into_iter().flatten().flatten().filter(|file| is_source(file.path()));
        let source: String = files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
        let source = Regex::new(r"\\\r?\n\s*").unwrap().replace_all(&source, "").replace("\\\"", "\"");
        let literals = TABLE.iter().flat_map(|entry| &entry.literals).filter(|literal| literal.len() >= 12);
        assert_eq!(Vec::from_iter(literals.filter(|literal| !source.contains(*literal))), Vec::<&String>::new());
    }
}
