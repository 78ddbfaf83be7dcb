//! What an element's markup says of it, less what a build or the data changes.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A tag as a browser writes it, whose values are always in double quotes.
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r#"</?([^\s/>]+)((?:"[^"]*"|[^">])*)>?"#));
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([^\s="]+)="([^"]*)""#));

#[derive(Default)]
pub struct Markup {
    pub tag: String,
    /// Without those by which a framework scopes its styles.
    attributes: BTreeMap<String, String>,
    /// Its own, without digits. It is empty for a long element, of which a finding has only the opening tag.
    pub text: String,
    /// What an element without text shows: the paths, images and icon classes inside it.
    icon: Option<String>,
}

/// What tells an element from its neighbours. Each is absent if the element has none, or a generated one.
#[derive(Hash, PartialEq)]
pub struct Names {
    /// That of a form field, which neither a build nor the data changes.
    pub field: Option<String>,
    others: [Option<String>; 6],
}

impl Markup {
    pub fn of(source: &str) -> Self {
        let Some(opening) = TAG.captures(source) else { return Self::default() };
        let attributes = ATTRIBUTE.captures_iter(&opening[2]).map(|it| (it[1].to_owned(), it[2].to_owned()));
        let is_scope = |name: &str| name.starts_with("_ng") || name.bytes().any(|byte| byte.is_ascii_digit());
        let inner = &source[opening.get_match().end()..];
        let text = without_digits(&TAG.replace_all(inner, " ")).split_whitespace().collect::<Vec<_>>().join(" ");
        let drawn = ATTRIBUTE.captures_iter(inner).filter_map(|it| match &it[1] {
            "d" | "data-testid" | "data-icon" => Some(it[2].to_owned()),
            "src" | "href" | "xlink:href" => Some(steady_address(&it[2])),
            "class" => Some(it[2].split(' ').filter(|name| is_written(name)).collect()),
            _ => None,
        });
        Self {
            tag: opening[1].to_lowercase(),
            attributes: attributes.filter(|(name, _)| !is_scope(name)).collect(),
            icon: Some(drawn.collect::<String>()).filter(|icon| text.is_empty() && !icon.is_empty()),
            text,
        }
    }

    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    pub fn has_class(&self) -> bool {
        !self.attribute("class").trim().is_empty()
    }

    /// Those that a person wrote.
    fn classes(&self) -> impl Iterator<Item = &str> {
        self.attribute("class").split_whitespace().filter(|name| is_written(name))
    }

    /// False if it has none to go by.
    pub fn shares_no_class_with(&self, other: &Self) -> bool {
        let has_any = self.classes().any(is_written_class);
        has_any && !self.shares_a_class_with(other)
    }

    pub fn names(&self) -> Names {
        let written = |name| self.attributes.get(name).filter(|value| is_written(value)).cloned();
        let address = |name| self.attributes.get(name).map(|value| steady_address(value));
        let field = self.attributes.get("name").filter(|name| !name.contains([':', '«'])).map(|it| without_digits(it));
        let [id, kind, test_id] = ["id", "type", "data-testid"].map(written);
        Names { field, others: [id, kind, test_id, address("src"), address("href"), self.icon.clone()] }
    }

    /// What the copies of one piece of code have in common.
    pub fn shape(&self) -> String {
        let first_class = self.classes().next().unwrap_or_default();
        let [role, kind] = ["role", "type"].map(|name| self.attribute(name));
        without_digits(&format!("{} .{first_class} [{role}] {kind}", self.tag))
    }

    /// The shape, with the field's name or the button's icon.
    pub fn purpose(&self, is_in_table: bool) -> String {
        // The fields of a form are written one by one. Boxes to tick take their names from the data, and so do the
        // fields of a table, after a first word.
        let is_box = matches!(self.attribute("type"), "checkbox" | "radio");
        let is_field = ["input", "select", "textarea"].contains(&self.tag.as_str()) && !is_box;
        let names = ["name", "id"].map(|name| self.attribute(name));
        let names = names.into_iter().filter(|name| is_field && !name.contains([':', '«']));
        let words = names
            .flat_map(|name| name.split(|it: char| !it.is_alphabetic()).take(if is_in_table { 1 } else { usize::MAX }));
        let icon = self.icon.as_deref().filter(|_| self.tag == "button").unwrap_or_default();
        format!("{} {} {icon}", self.shape(), words.collect::<String>())
    }

    /// The data changes the images and the links of a row, but not the icons of its buttons.
    pub fn is_other_button_than(&self, other: &Self) -> bool {
        self.tag == "button" && self.icon.as_ref().zip(other.icon.as_ref()).is_some_and(|(one, other)| one != other)
    }

    pub fn shares_a_class_with(&self, other: &Self) -> bool {
        self.classes().any(|name| other.classes().any(|it| it == name))
    }

    /// Each attribute's name, and the words of its value and of the text.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let values = self.attributes.values().chain([&self.text]).chain(&self.icon);
        let words = values.flat_map(|value| value.split(|it: char| !it.is_alphanumeric()));
        let words = words.filter(|word| !word.bytes().any(|byte| byte.is_ascii_digit()) && *word != "css");
        // A build gives a class or an id to what had none.
        let names = self.attributes.keys().map(String::as_str).filter(|name| !["class", "id"].contains(name));
        names.chain(words).filter(|word| !word.is_empty())
    }
}

impl Names {
    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a String, &'a String)> {
        let all = self.others.iter().zip(&other.others).chain([(&self.field, &other.field)]);
        all.filter_map(|(one, other)| one.as_ref().zip(other.as_ref()))
    }

    /// A field that keeps its name may change all else.
    pub fn conflict(&self, other: &Self) -> bool {
        let is_same_field = self.field.is_some() && self.field == other.field;
        !is_same_field && self.pairs(other).any(|(one, other)| one != other)
    }

    /// A `type` alone is shared by too many.
    pub fn agree(&self, other: &Self) -> bool {
        let is_kind = |value: &String| Some(value) == self.others[1].as_ref();
        !self.conflict(other) && self.pairs(other).any(|(one, _)| !is_kind(one))
    }
}

pub fn without_digits(text: &str) -> String {
    text.replace(|it: char| it.is_ascii_digit(), "")
}

/// Whether a person is likely to have chosen this id or class: words, and no number or hash.
pub fn is_written(name: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([A-Z]?[a-z]{2,}|[a-z]\b|[-_])+$"));
    static HASHED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(css|sc|jsx|svelte|radix)-|^_|[b-df-hj-np-tv-xz]{5}"));
    WORDS.is_match(name) && !HASHED.is_match(name)
}

/// A class in lower case, which may have a size in it, as `col-md-8` does. A generated one may look like words, but
/// is seldom all in lower case.
pub fn is_written_class(name: &str) -> bool {
    static SIZE: LazyLock<Regex> = LazyLock::new(|| pattern(r"-[0-9]{1,3}[a-z]?\b"));
    !name.contains(char::is_uppercase) && is_written(&SIZE.replace_all(name, "-"))
}

/// The last words of its path, without numbers or a build's hash.
fn steady_address(address: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)^(https?:)?//[^/]*|\?.*|^(data|blob):.*"));
    static HASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-.]([\w-]{8})\.\w+$"));
    let mut path = NOISE.replace_all(address, "").into_owned();
    let hash = HASH.captures(&path).and_then(|found| found.get(1)).filter(|hash| !is_written(hash.as_str()));
    if let Some(hash) = hash.map(|hash| hash.range()) {
        path.replace_range(hash, "");
    }
    let words_of = |segment: &str| {
        let words = segment.split(|it: char| !it.is_alphanumeric());
        words.filter(|word| !word.is_ascii() || is_written(word)).collect::<Vec<_>>().join(" ")
    };
    path.rsplit('/').map(words_of).find(|words| !words.is_empty()).unwrap_or_default()
}

/// The colours that a finding's summary gives.
pub fn colours(summary: &str) -> Vec<&str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"#[0-9a-f]{6}\b"));
    COLOUR.find_iter(summary).map(|colour| colour.as_str()).take(2).collect()
}
