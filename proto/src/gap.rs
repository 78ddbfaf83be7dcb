//! What was asked for and not measured.

use crate::{AnalyzeResponse, Gap, GapKind, PageResult, UnscannedFrame};

impl GapKind {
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

impl AnalyzeResponse {
    /// Takes out these gaps, and the messages that only they had. Gives how many there were.
    pub fn drop_gaps(&mut self, is_dropped: impl FnMut(&mut Gap) -> bool) -> usize {
        let dropped: Vec<_> = self.gaps.extract_if(.., is_dropped).collect();
        let is_in = |gaps: &[Gap], message: &String| gaps.iter().any(|gap| gap.message == *message);
        self.messages.retain(|message| !is_in(&dropped, message) || is_in(&self.gaps, message));
        dropped.len()
    }
}

impl PageResult {
    /// A result of a release without gaps tells of some in other fields. Each takes the message that it had there.
    pub fn with_implied_gaps(mut self) -> Self {
        let was_scanned = self.error.is_none() && self.skipped.is_none() && !self.is_sitemap;
        let Some(analysis) = self.analysis.as_mut().filter(|analysis| was_scanned && analysis.gaps.is_empty()) else {
            return self;
        };
        let saying = |words: &str| analysis.messages.iter().find(|message| message.contains(words));
        let implied = [
            (GapKind::OtherPage, analysis.messages.first().filter(|_| analysis.login_required)),
            (GapKind::Unsettled, saying("before it settled").filter(|_| !analysis.settled)),
            (GapKind::FindingsOmitted, saying("limits.maxFindings").filter(|_| analysis.omitted_issues > 0)),
        ];
        analysis.gaps.extend(implied.into_iter().filter_map(|(kind, message)| Some(kind.because(message?))));
        analysis.gaps.extend(analysis.unscanned_frames.iter().map(Gap::unread_frame));
        self
    }
}
