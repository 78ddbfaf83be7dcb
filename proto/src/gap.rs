//! What was asked for and not measured.

use crate::{Gap, GapKind, UnscannedFrame};

impl GapKind {
    /// The name in JSON, such as `unread_frame`.
    pub fn name(self) -> String {
        self.as_str_name().trim_start_matches("GAP_KIND_").to_ascii_lowercase()
    }

    /// A gap in every rule, over the whole page.
    pub fn because(self, message: impl Into<String>) -> Gap {
        Gap { kind: self.into(), message: message.into(), ..Gap::default() }
    }
}

impl Gap {
    /// Stands in `rules` when a pre-audit's inventory is not whole. The subjects that it lacks are then unknown.
    pub const INVENTORY: &str = "rgaa/inventory";

    pub fn unread_frame(frame: &UnscannedFrame) -> Self {
        let message = format!("The frame {} was not scanned: {}.", frame.selector.join(" >> "), frame.reason);
        GapKind::UnreadFrame.because(message).within(&frame.selector)
    }

    pub fn in_rules(self, rules: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { rules: rules.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn within(self, selector: &[String]) -> Self {
        Self { selector: selector.to_vec(), ..self }
    }

    pub fn touches_rule(&self, rule: &str) -> bool {
        self.rules.is_empty() || self.rules.iter().any(|own| own == rule)
    }
}
