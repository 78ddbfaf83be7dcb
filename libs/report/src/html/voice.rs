//! English or French.

use a11yfarm_proto::Locale;
use serde::Serialize;

use crate::Impact;

#[derive(Clone, Copy)]
pub struct Voice(pub Locale);

/// Singular and plural.
#[derive(Clone, Copy, Serialize)]
pub struct Noun(&'static str, &'static str);

impl Voice {
    pub fn of(locale: Option<&str>) -> Self {
        let language = locale.and_then(|locale| locale.split(['-', '_']).next());
        Self(if language.is_some_and(|it| it.eq_ignore_ascii_case("fr")) { Locale::Fr } else { Locale::En })
    }

    pub fn say<T>(self, english: T, french: T) -> T {
        if self.0 == Locale::Fr { french } else { english }
    }

    pub fn tag(self) -> &'static str {
        self.say("en", "fr")
    }

    pub fn number(self, number: usize) -> String {
        match number {
            ..1000 => number.to_string(),
            _ => format!("{}{}{:03}", self.number(number / 1000), self.say(",", "\u{202f}"), number % 1000),
        }
    }

    pub fn inflect(self, count: usize, Noun(singular, plural): Noun) -> &'static str {
        if self.say(count == 1, count < 2) { singular } else { plural }
    }

    pub fn count(self, count: usize, noun: Noun) -> String {
        format!("{} {}", self.number(count), self.inflect(count, noun))
    }

    pub fn finding(self) -> Noun {
        self.say(Noun("finding", "findings"), Noun("anomalie", "anomalies"))
    }

    pub fn element(self) -> Noun {
        self.say(Noun("element", "elements"), Noun("élément", "éléments"))
    }

    pub fn rule(self) -> Noun {
        self.say(Noun("rule", "rules"), Noun("règle", "règles"))
    }

    pub fn page(self) -> Noun {
        Noun("page", "pages")
    }

    pub fn impact(self, impact: Impact) -> &'static str {
        self.say(["Minor", "Moderate", "Serious", "Critical"], ["Mineur", "Modéré", "Sérieux", "Critique"])
            [impact as usize]
    }
}
