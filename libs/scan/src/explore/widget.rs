//! What there is to try on a page, and the name and the steps of the state that each leads to.

use a11yfarm_browser::Result;
use a11yfarm_proto::{Action, Locale, Step};
use serde::Deserialize;

use crate::{
    act::Control,
    scene::{Frame, calls},
};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It declares itself a disclosure, or the opener of a menu, a list, a popover or a dialog.
    Opener,
    Tab,
    /// Only pressing it tells what it does.
    Button,
    /// It declines on a consent bar that leaves the page in reach.
    Decliner,
    /// A form's button, pressed with nothing typed.
    Empty,
    /// The same, with wrong values.
    Wrong,
    Hover,
    Skip,
    /// The page itself, for its single-key shortcuts.
    Keys,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    pub kind: Kind,
    /// As a step takes it.
    pub selector: Vec<String>,
    pub label: String,
    /// Names its component from one build of the site to the next.
    pub purpose: String,
    /// It lies around the page's own content, and so is the same on any page.
    pub is_site_wide: bool,
    /// Tells apart components of one purpose.
    pub build: String,
    pub is_declared: bool,
    pub is_harmful: bool,
    /// Of one that is hovered over: focus is worth trying too.
    pub shows_on_focus: bool,
    /// It may open only once something has been typed.
    pub takes_text: bool,
    /// What it shows is already in the document.
    pub has_content: bool,
    /// False for a form that can only be typed in.
    pub submits: bool,
    pub fills: Vec<(Vec<String>, String)>,
}

#[derive(Deserialize)]
pub struct Listed {
    pub widgets: Vec<Widget>,
    /// Further instances of those.
    pub repeats: usize,
    pub unlisted: usize,
    pub route: String,
}

calls! {
    list_widgets = "listWidgets"(is_in_state: bool, is_declared_only: bool) -> Listed;
}

pub async fn list(frame: &Frame, is_in_state: bool, is_declared_only: bool) -> Result<Listed> {
    let mut listed = frame.list_widgets(is_in_state, is_declared_only).await?;
    for widget in &mut listed.widgets {
        for path in widget.fills.iter_mut().map(|(path, _)| path).chain([&mut widget.selector]) {
            path.splice(..0, frame.selector.iter().cloned());
        }
    }
    Ok(listed)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Gesture {
    Key(&'static str),
    Click,
    Hover,
    Focus,
}

impl Widget {
    pub fn shortcuts_of(route: String) -> Self {
        Self {
            kind: Kind::Keys,
            selector: vec!["html".to_owned()],
            label: "<html>".to_owned(),
            purpose: route,
            build: String::new(),
            is_site_wide: false,
            takes_text: false,
            is_declared: false,
            is_harmful: false,
            shows_on_focus: false,
            has_content: true,
            submits: true,
            fills: Vec::new(),
        }
    }

    pub fn button_at(selector: &[String]) -> Self {
        Self { kind: Kind::Button, selector: selector.to_vec(), ..Self::shortcuts_of(String::new()) }
    }

    pub fn is_opener(&self) -> bool {
        matches!(self.kind, Kind::Opener | Kind::Tab)
    }

    pub fn is_form(&self) -> bool {
        matches!(self.kind, Kind::Empty | Kind::Wrong)
    }

    pub fn control(&self) -> Control {
        match self {
            Self { is_harmful: true, .. } => Control::Harmful,
            _ if self.is_opener() => Control::Opener,
            _ => Control::Unknown,
        }
    }

    pub fn fill_steps(&self) -> impl Iterator<Item = Step> {
        let fill =
            |(path, value): &(Vec<String>, String)| Step { value: Some(value.clone()), ..step(Action::Fill, path) };
        self.fills.iter().map(fill)
    }

    pub fn steps(&self, gesture: Gesture) -> Vec<Step> {
        let selector = if self.kind == Kind::Keys { &[] } else { &self.selector[..] };
        let last = match gesture {
            Gesture::Key(key) => Step { key: Some(key.to_owned()), ..step(Action::Press, selector) },
            Gesture::Click => step(Action::Click, selector),
            Gesture::Hover => step(Action::Hover, selector),
            Gesture::Focus => step(Action::Focus, selector),
        };
        self.fill_steps().chain([last]).collect()
    }

    /// Of the state that it leads to. `has_opened`: something appeared that is more than a message.
    pub fn state_name(&self, gesture: Gesture, has_opened: bool, locale: Locale) -> String {
        let label = if let (Kind::Keys, Gesture::Key(key)) = (self.kind, gesture) { key } else { &self.label };
        let (fr, en) = match (self.kind, gesture) {
            (Kind::Decliner, _) => return declined(locale).to_owned(),
            (Kind::Tab, _) => ("onglet {} choisi", "tab {} chosen"),
            (Kind::Keys, _) => ("touche {} pressée", "key {} pressed"),
            (Kind::Skip, _) => ("lien {} suivi", "link {} followed"),
            (Kind::Empty, _) => ("{} pressé, formulaire vide", "{} pressed on an empty form"),
            (Kind::Wrong, _) if !self.submits => ("valeurs erronées saisies jusqu’à {}", "wrong values typed up to {}"),
            (Kind::Wrong, _) => ("{} pressé, valeurs erronées", "{} pressed with wrong values"),
            (_, Gesture::Hover) => ("{} survolé", "{} hovered over"),
            (_, Gesture::Focus) => ("focus sur {}", "focus on {}"),
            _ if has_opened => ("{} ouvert", "{} open"),
            _ => ("{} pressé", "{} pressed"),
        };
        locale.pick(fr.replace("{}", &format!("« {label} »")), en.replace("{}", &format!("\"{label}\"")))
    }
}

pub fn declined(locale: Locale) -> &'static str {
    locale.pick("consentement refusé", "consent declined")
}

pub fn step(action: Action, selector: &[String]) -> Step {
    Step { action: action.to_string(), selector: selector.to_vec(), ..Step::default() }
}
