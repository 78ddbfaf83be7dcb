//! Edits the declarations of a `style` attribute.

use crate::markup::Element;

/// Splits at semicolons that are outside strings and brackets, as those of `url(data:...;base64,...)` are not.
fn declarations(style: &str) -> Vec<&str> {
    let (mut quote, mut depth) = (None, 0_usize);
    let ends = |letter: char| {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, _) => return letter == ';' && depth == 0,
        }
        false
    };
    style.split(ends).map(str::trim).filter(|declaration| !declaration.is_empty()).collect()
}

fn value_of<'a>(declaration: &'a str, property: &str) -> Option<&'a str> {
    let (name, value) = declaration.split_once(':')?;
    name.trim().eq_ignore_ascii_case(property).then(|| value.trim())
}

impl Element {
    pub fn style(&self, property: &str) -> Option<String> {
        declarations(self.get("style")?).into_iter().rev().find_map(|it| value_of(it, property)).map(str::to_owned)
    }

    /// The declaration goes last, where it wins over shorthands.
    pub fn set_style(&mut self, property: &str, value: &str) {
        self.restyle(property, Some(format!("{property}: {value}")));
    }

    pub fn remove_style(&mut self, property: &str) {
        if self.style(property).is_some() {
            self.restyle(property, None);
        }
    }

    fn restyle(&mut self, property: &str, added: Option<String>) {
        let mut kept = declarations(self.get("style").unwrap_or_default());
        kept.retain(|declaration| value_of(declaration, property).is_none());
        kept.extend(added.as_deref());
        match kept.join("; ").as_str() {
            "" => self.remove("style"),
            style => self.set("style", style),
        }
    }
}
