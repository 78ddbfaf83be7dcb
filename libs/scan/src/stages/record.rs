//! Puts what a stage gave, or the fact that it failed, into the response.

use a11yfarm_proto::{Gap, GapKind, GuidedStatus, GuidedTestResult};
use a11yfarm_rules::{Stage, rule};

use super::context::{Context, Outcome, degraded};
use crate::issues::{self, add_gap};

/// Starts the message for a picture that is missing, which is no gap.
pub const CAPTURE_FAILED: &str = "Screenshot capture failed";

/// What a stage is for. The text names it in the message of its failure.
pub enum Purpose {
    Rules(Stage, &'static str),
    /// No rule of its own. Its gaps touch those that it lists, or all.
    Whole(&'static str, &'static [&'static str]),
    Picture,
}

impl Purpose {
    pub fn stage(&self) -> Option<Stage> {
        if let Self::Rules(stage, _) = self { Some(*stage) } else { None }
    }

    fn complete(&self, cx: &Context, gap: Gap) -> Gap {
        match self {
            _ if !gap.rules.is_empty() => gap,
            Self::Whole(_, rules) => gap.in_rules(rules.iter().copied()),
            _ => gap.in_rules(cx.rules.iter().map(|rule| &rule.id)),
        }
    }

    pub fn record(&self, cx: &mut Context, outcome: Outcome) {
        let Outcome { findings, unlisted, mut gaps, elements, terminated } = outcome;
        let mut shown = Vec::new();
        for finding in findings {
            if rule(&finding.rule).is_none_or(|rule| !rule.messages.contains_key(&finding.key)) {
                let why = format!("its rule.toml has no message {}", finding.key);
                gaps.push(degraded(GapKind::Failed, &finding.rule, &why).in_rules([finding.rule]));
                continue;
            }
            shown.extend(cx.choice.shown(&finding));
            if let Some(issue) = cx.choice.judged(&finding) {
                cx.observation().findings.push(issue);
            }
        }
        for unlisted in unlisted {
            if cx.choice.shows(&unlisted.rule) {
                issues::omit(cx.response, &unlisted.rule, unlisted.count);
            }
            cx.response.observed.iter_mut().for_each(|observation| observation.unlisted.push(unlisted.clone()));
        }
        let gaps: Vec<_> = gaps.into_iter().map(|gap| self.complete(cx, gap)).collect();
        gaps.iter().for_each(|gap| add_gap(cx.response, gap.clone()));

        let Some(test) = self.stage().and_then(Stage::guided_test) else {
            return shown.into_iter().for_each(|issue| issues::add(cx.response, issue, cx.policy.max_findings));
        };
        let status = if cx.request.interactive() { GuidedStatus::NeedsSelection } else { GuidedStatus::Complete };
        // To Deque's clients, a reason is what marks results as partial.
        let by_gap = || Some(gaps.first()?.kind().name().replace('_', "-"));
        let terminated_reason = terminated.map(str::to_owned).or_else(by_gap);
        let (status, issues) = (status.to_string(), shown);
        let result = GuidedTestResult { status, issues, elements, terminated_reason, gaps, ..Default::default() };
        cx.response.guided_tests.insert(test.to_string(), result);
    }

    pub fn record_failure(&self, cx: &mut Context, why: &str) {
        let test = self.stage().and_then(Stage::guided_test);
        let gap = match (self, test) {
            (_, Some(test)) => GapKind::Failed.because(format!("The guided test {test} could not finish: {why}.")),
            (Self::Rules(_, what), _) => degraded(GapKind::Failed, what, why),
            (Self::Whole(what, _), _) => GapKind::Failed.because(format!("The scan could not read {what}: {why}.")),
            (Self::Picture, _) => return cx.response.messages.push(format!("{CAPTURE_FAILED}: {why}")),
        };
        let gap = self.complete(cx, gap);
        if let Some(test) = test {
            let (status, error, gaps) = (GuidedStatus::Error.to_string(), gap.message.clone(), vec![gap.clone()]);
            cx.response
                .guided_tests
                .insert(test.to_string(), GuidedTestResult { status, error, gaps, ..Default::default() });
        }
        add_gap(cx.response, gap);
    }
}
