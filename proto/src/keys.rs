//! The key names of the `press` step: validated by the gateway, pressed by the browser.

/// A key with the modifiers held for it, as a US keyboard would report them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    /// `KeyboardEvent.key`.
    pub key: String,
    /// `KeyboardEvent.code`; empty for a character that has no key of its own.
    pub code: String,
    pub key_code: u8,
    /// Alt 1, Control 2, Meta 4, Shift 8.
    pub modifiers: u8,
}

const SHIFT: u8 = 8;
const MODIFIERS: &[(&str, u8)] = &[("alt", 1), ("control", 2), ("ctrl", 2), ("meta", 4), ("shift", SHIFT)];

#[rustfmt::skip]
const NAMED: &[(&str, u8)] = &[
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Escape", 27), ("Space", 32), ("PageUp", 33), ("PageDown", 34),
    ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39), ("ArrowDown", 40),
    ("Insert", 45), ("Delete", 46), ("ContextMenu", 93), ("F1", 112), ("F2", 113), ("F3", 114), ("F4", 115),
    ("F5", 116), ("F6", 117), ("F7", 118), ("F8", 119), ("F9", 120), ("F10", 121), ("F11", 122), ("F12", 123),
];

impl Chord {
    /// Reads `Enter`, `a` or `Control+Shift+ArrowLeft`. Names take any letter case.
    pub fn parse(mut text: &str) -> Option<Self> {
        let mut modifiers = 0;
        while let Some((name, rest)) = text.split_once('+').filter(|(name, _)| !name.is_empty()) {
            modifiers |= MODIFIERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1;
            text = rest;
        }
        let mut characters = text.chars();
        let chord = match (characters.next()?, characters.next()) {
            (character, None) if modifiers & SHIFT != 0 => Self::of_character(character.to_ascii_uppercase()),
            (character, None) => Self::of_character(character),
            _ => match NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text))? {
                ("Space", _) => Self::of_character(' '),
                &(name, key_code) => Self { key: name.into(), code: name.into(), key_code, modifiers },
            },
        };
        Some(Self { modifiers, ..chord })
    }

    pub fn of_character(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let (code, key_code) = match upper {
            'A'..='Z' => (format!("Key{upper}"), upper as u8),
            '0'..='9' => (format!("Digit{upper}"), upper as u8),
            ' ' => ("Space".to_owned(), b' '),
            _ => (String::new(), 0),
        };
        Self { key: character.into(), code, key_code, modifiers: 0 }
    }

    /// What the chord types, if anything.
    pub fn text(&self) -> Option<&str> {
        match self.key.as_str() {
            _ if self.modifiers & !SHIFT != 0 => None,
            "Enter" => Some("\r"),
            key => (key.chars().count() == 1).then_some(key),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_names_characters_and_modifiers() {
        let read = |text| Chord::parse(text).map(|chord| (chord.text().map(str::to_owned), chord.key, chord.modifiers));
        assert_eq!(read("enter"), Some((Some("\r".into()), "Enter".into(), 0)));
        assert_eq!(read("Shift+Tab"), Some((None, "Tab".into(), 8)));
        assert_eq!(read("shift+a"), Some((Some("A".into()), "A".into(), 8)));
        assert_eq!(read("Ctrl++"), Some((None, "+".into(), 2)));
        assert_eq!(read("Space"), Some((Some(" ".into()), " ".into(), 0)));
        for wrong in ["", "Return key", "Hyper+a", "Shift+"] {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
