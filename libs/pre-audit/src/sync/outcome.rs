//! What a run did to an audit, or would do. It holds no edit id and quotes no page.

use a11yfarm_rgaa::{CriterionId, Locale, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::Step;
use crate::words::{self, one_line};

/// Of [`Outcome`] as it is stored.
const VERSION: u32 = 1;
const MAX_NAME_CHARACTERS: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub version: u32,
    /// If true, nothing was changed: the lists say what would be.
    pub preview: bool,
    /// Results that are new, or whose status or text was brought up to date.
    pub written: Vec<Change>,
    /// Automatic verdicts or items that no longer hold, and were taken back.
    pub withdrawn: Vec<Change>,
    /// Results that hold a person's work, which was left as it is.
    pub kept: Vec<Change>,
    /// Failures that were not found again, and stay: their page was reached in another way, or scanned less fully.
    #[serde(default)]
    pub not_lifted: Vec<Change>,
    /// Where measurement contradicts what was kept. A person should look.
    pub disagreements: Vec<Disagreement>,
    /// Results that Ara refused. Running again tries them again.
    pub failed: Vec<Failure>,
    /// How many automatic results were already right.
    pub unchanged: usize,
    /// How many results were rid of the marks and comments of version 0.1.0.
    #[serde(default)]
    pub cleaned: usize,
    /// How many pictures were uploaded.
    pub screenshots: usize,
    pub messages: Vec<String>,
}

/// The criteria of one page that went from one status to another, or to the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub page_id: u64,
    pub page: String,
    pub from: Status,
    pub to: Status,
    #[schemars(with = "Vec<String>")]
    pub criteria: Vec<CriterionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Disagreement {
    pub page_id: u64,
    pub page: String,
    #[schemars(with = "String")]
    pub criterion: CriterionId,
    pub in_ara: Status,
    pub measured: Status,
    /// `status`: the two differ. `faultNotFiled`: a measured fault has no item of ours there. `faultGone`: an item
    /// that began as ours tells of a fault that is no longer measured there.
    pub conflict: Conflict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Conflict {
    Status,
    FaultNotFiled,
    FaultGone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub page_id: u64,
    pub page: String,
    #[schemars(with = "String")]
    pub criterion: CriterionId,
    pub error: String,
}

fn add(changes: &mut Vec<Change>, step: &Step) {
    let (page_id, from, to) = (step.page.id, step.before, step.after());
    match changes.iter_mut().find(|change| (change.page_id, change.from, change.to) == (page_id, from, to)) {
        Some(change) => change.criteria.push(step.criterion),
        None => {
            changes.push(Change { page_id, page: step.page.name.clone(), from, to, criteria: vec![step.criterion] })
        }
    }
}

impl Outcome {
    pub(super) fn new() -> Self {
        Self { version: VERSION, ..Self::default() }
    }

    pub(super) fn record(&mut self, step: &Step) {
        let decision = &step.decision;
        match decision.entry {
            Some(_) if decision.withdraws => add(&mut self.withdrawn, step),
            Some(_) => add(&mut self.written, step),
            None => {
                self.unchanged += usize::from(!decision.keeps && !decision.holds && step.before != Status::NotTested)
            }
        }
        if decision.keeps {
            add(&mut self.kept, step);
        }
        if decision.holds {
            add(&mut self.not_lifted, step);
        }
        self.disagreements.extend(decision.conflict.map(|conflict| Disagreement {
            page_id: step.page.id,
            page: step.page.name.clone(),
            criterion: step.criterion,
            in_ara: step.after(),
            measured: step.measured,
            conflict,
        }));
    }

    /// False if Ara refused some results, or a failure could not be retested.
    pub fn is_complete(&self) -> bool {
        self.failed.is_empty() && self.not_lifted.is_empty()
    }

    /// For a terminal.
    pub fn text(&self, locale: Locale) -> String {
        let colon = words::colon(locale);
        let name = |page: &str| one_line(page, MAX_NAME_CHARACTERS);
        let changes = |changes: &[Change]| {
            let line = |Change { page, from, to, criteria, .. }: &Change| {
                let statuses =
                    if from == to { to.short().into() } else { format!("{} → {}", from.short(), to.short()) };
                format!("{}, {statuses}{colon} {}", name(page), words::list(criteria))
            };
            let count: usize = changes.iter().map(|change| change.criteria.len()).sum();
            (count, changes.iter().map(line).collect::<Vec<_>>())
        };
        let disagreements = self
            .disagreements
            .iter()
            .map(|it| format!("{}, {}{colon} {}", name(&it.page), it.criterion, it.explanation(locale)));
        let failed = self
            .failed
            .iter()
            .map(|it| format!("{}, {}{colon} {}", name(&it.page), it.criterion, one_line(&it.error, usize::MAX)));
        let [heading, written, withdrawn, cleaned, screenshots] = if self.preview {
            locale.pick(
                [
                    "Aperçu. Rien n’a été écrit dans Ara.",
                    "À écrire",
                    "À retirer",
                    "Anciennes marques à effacer",
                    "Captures à envoyer",
                ],
                [
                    "Preview. Nothing was written to Ara.",
                    "To write",
                    "To withdraw",
                    "Old marks to remove",
                    "Screenshots to upload",
                ],
            )
        } else {
            locale.pick(
                ["Écriture dans Ara terminée.", "Écrits", "Retirés", "Anciennes marques effacées", "Captures envoyées"],
                ["Finished writing to Ara.", "Written", "Withdrawn", "Old marks removed", "Screenshots uploaded"],
            )
        };
        let sections = [
            (written, changes(&self.written)),
            (withdrawn, changes(&self.withdrawn)),
            (locale.pick("Déjà à jour", "Already up to date"), (self.unchanged, Vec::new())),
            (cleaned, (self.cleaned, Vec::new())),
            (
                locale.pick("Non-conformités non revues, maintenues", "Failures not retested, left in place"),
                changes(&self.not_lifted),
            ),
            (screenshots, (self.screenshots, Vec::new())),
            (locale.pick("Saisis par une personne, conservés", "Entered by a person, kept"), changes(&self.kept)),
            (locale.pick("Désaccords", "Disagreements"), (self.disagreements.len(), disagreements.collect())),
            (locale.pick("Refusés par Ara", "Refused by Ara"), (self.failed.len(), failed.collect())),
        ];
        let mut lines = vec![heading.to_owned()];
        for (label, (count, details)) in
            sections.into_iter().filter(|(label, (count, _))| *count > 0 || *label == written)
        {
            lines.push(format!("{label}{colon} {count}"));
            lines.extend(details.iter().map(|line| format!("  {line}")));
        }
        lines.extend(self.messages.iter().map(|message| one_line(message, usize::MAX)));
        lines.join("\n") + "\n"
    }
}

impl Disagreement {
    fn explanation(&self, locale: Locale) -> String {
        let [in_ara, measured] = [self.in_ara, self.measured].map(|status| words::status(status, locale));
        match self.conflict {
            Conflict::Status => locale.pick(
                format!("{in_ara} dans Ara, {measured} à la mesure"),
                format!("{in_ara} in Ara, measured as {measured}"),
            ),
            Conflict::FaultNotFiled => locale
                .pick(
                    "un défaut mesuré n’a pas été ajouté à ce résultat",
                    "a measured fault was not added to this result",
                )
                .into(),
            Conflict::FaultGone => locale
                .pick(
                    "un défaut décrit dans ce résultat n’y est plus mesuré",
                    "a fault that this result tells of is no longer measured there",
                )
                .into(),
        }
    }
}
