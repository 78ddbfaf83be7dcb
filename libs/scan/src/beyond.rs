//! The order of what follows axe-core on a page. Whatever fails here costs a message, never the page.
//!
//! What only reads comes first, then what moves focus, then what presses, and last what resizes.

use std::time::Duration;

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, GuidedTestResult, Policy};
use a11yfarm_rgaa::judge::Observation;
use tokio::time::{Instant, timeout_at};

use crate::{
    advanced::{
        contrast,
        focus::{self, Focus},
        language,
        model::{Judge, Judged},
    },
    axe::Axe,
    catalogue::Stage,
    findings::{self, Undecided},
    frame::Scene,
    guided::{
        Tested,
        interactive::{self, Task},
        keyboard, modal,
        walk::{Walk, walk},
    },
    picture,
    redact::Redactor,
    survey,
    suspect::{Choice, Suspect},
};

/// A window of 1280 by 1024 at 200% and at 400%, which is what WCAG's 320 px stands for.
const SIZES: [(Stage, i32, i32); 2] = [(Stage::Zoomed, 640, 512), (Stage::Narrow, 320, 1024)];

pub struct Beyond<'a> {
    pub scene: &'a Scene<'a>,
    pub axe: &'a Axe<'a>,
    pub choice: &'a Choice,
    pub request: &'a AnalyzeRequest,
    pub policy: &'a Policy,
    pub judge: &'a Judge,
    pub redactor: &'a Redactor,
    pub on_phase: &'a (dyn Fn(&str) + Sync),
    /// For each stage, and for all of them.
    pub limit: Duration,
    pub deadline: Instant,
    pub response: &'a mut AnalyzeResponse,
    pub observation: Option<&'a mut Observation>,
}

/// The error of a stage that is not worth failing the page for.
type Attempt<T> = Result<T, String>;

/// Only a crash is an error, so that the page is tried again.
async fn attempt<T>(deadline: Instant, stage: impl Future<Output = Result<T>>) -> Result<Attempt<T>> {
    match timeout_at(deadline, stage).await {
        Ok(Err(Error::Failed(failure))) if failure.code().is_crash() => Err(failure.into()),
        Ok(outcome) => Ok(outcome.map_err(|error| error.to_string().trim_end_matches('.').to_owned())),
        Err(_) => Ok(Err("it ran out of time".to_owned())),
    }
}

impl Beyond<'_> {
    fn stage_end(&self) -> Instant {
        self.deadline.min(Instant::now() + self.limit)
    }

    /// For a stage that can stop early and still report.
    fn soft_end(&self) -> Instant {
        Instant::now() + self.stage_end().saturating_duration_since(Instant::now()).mul_f64(0.75)
    }

    fn has_test(&self, name: &str) -> bool {
        self.request.igt_tools.iter().any(|test| test == name)
    }

    fn degraded<T>(&mut self, stage: Stage, what: &str, outcome: Attempt<T>) -> Option<T> {
        if let Err(why) = &outcome {
            self.response.messages.push(format!("Advanced Rules degraded: {what}: {why}."));
            self.note_incomplete(stage);
        }
        outcome.ok()
    }

    fn note_incomplete(&mut self, stage: Stage) {
        self.response.incomplete.extend(self.choice.of_stage(stage).iter().map(|rule| rule.id.clone()));
    }

    fn add(&mut self, suspects: impl IntoIterator<Item = Suspect>) {
        for issue in suspects.into_iter().filter_map(|suspect| self.choice.issue(suspect)) {
            if self.response.issues.len() < self.policy.max_findings as usize {
                findings::merge(&mut self.response.issues, issue);
            } else {
                self.response.omitted_issues += 1;
            }
        }
    }

    pub async fn run(&mut self, suspects: Vec<Suspect>, undecided: &[Undecided]) -> Result<()> {
        self.add(suspects.into_iter().filter_map(language::judge));
        if !self.choice.rules.is_empty() {
            (self.on_phase)("advanced");
        }
        self.survey(None).await?;
        self.contrast(undecided).await?;
        self.model().await?;
        let mut focus = Err(String::new());
        if self.choice.runs("advanced/css-focus-visible") || self.has_test("keyboard") {
            let is_thorough = self.choice.is_thorough || self.has_test("keyboard");
            focus = attempt(self.stage_end(), focus::survey(self.scene, is_thorough)).await?;
        }
        if self.choice.runs("advanced/css-focus-visible") {
            let found = focus.as_ref().map(|focus| (focus.suspects("advanced/css-focus-visible"), focus.untried));
            let (suspects, untried) =
                self.degraded(Stage::Focus, "visible focus", found.map_err(String::clone)).unwrap_or_default();
            self.add(suspects);
            if untried > 0 {
                self.degraded::<()>(Stage::Focus, "visible focus", Err(format!("{untried} controls were not tried")));
            } else if focus.as_ref().is_ok_and(|focus| !focus.is_whole()) {
                self.note_incomplete(Stage::Focus);
            }
        }
        self.picture().await?;
        self.survey(Some(false)).await?;
        self.guided(focus).await?;
        self.resized().await?;
        self.survey(Some(true)).await?;
        self.response.incomplete.sort();
        self.response.incomplete.dedup();
        attempt(self.stage_end(), self.scene.let_go()).await.map(drop)
    }

    /// The page as it loaded or, given whether they resize it, the further stages.
    async fn survey(&mut self, resized: Option<bool>) -> Result<()> {
        let (end, scene) = (self.stage_end(), self.scene);
        let Some(observation) = self.observation.as_deref_mut() else { return Ok(()) };
        let outcome = match resized {
            None => attempt(end, survey::as_loaded(scene, observation)).await?,
            Some(resized) => attempt(end, survey::stages(scene, resized, observation)).await?,
        };
        if let Err(why) = outcome {
            self.response.messages.push(format!("The RGAA survey is incomplete: {why}."));
            self.response.incomplete.push("rgaa-survey".to_owned());
        }
        Ok(())
    }

    async fn contrast(&mut self, undecided: &[Undecided]) -> Result<()> {
        if undecided.is_empty() || !self.choice.runs("advanced/text-contrast") {
            return Ok(());
        }
        let outcome = attempt(self.stage_end(), contrast::measure(self.scene, undecided)).await?;
        for measured in self.degraded(Stage::Pixels, "contrast from pixels", outcome).unwrap_or_default() {
            let is_enhanced = self.choice.runs("advanced/text-contrast-enhanced");
            let definite = |suspect: &Suspect| self.choice.is_definite(suspect.confidence);
            let enhanced = || measured.suspect(true).filter(|_| is_enhanced);
            let suspect =
                measured.suspect(false).filter(definite).or_else(enhanced).or_else(|| measured.suspect(false));
            // What pixels have settled, or say more about, is no longer axe-core's to leave for review.
            let is_weak = measured.suspect(false).is_some();
            self.response.issues.retain(|issue| {
                let is_settled = match issue.rule.as_str() {
                    "color-contrast" => is_weak || measured.passes(false),
                    "color-contrast-enhanced" => suspect.is_some() || measured.passes(true),
                    _ => false,
                };
                !(is_settled && issue.is_needs_review && issue.selector == measured.node.target)
            });
            self.add(suspect);
        }
        Ok(())
    }

    async fn model(&mut self) -> Result<()> {
        let Some(model) = self.policy.model.as_ref().filter(|_| !self.choice.of_stage(Stage::Model).is_empty()) else {
            return Ok(());
        };
        let mut judged = Judged::default();
        let outcome =
            attempt(self.stage_end(), self.judge.images(self.scene, model, self.redactor, &mut judged)).await?;
        self.response.messages.extend(judged.message(model));
        self.degraded(Stage::Model, "text alternatives", outcome);
        self.add(judged.suspects);
        Ok(())
    }

    async fn picture(&mut self) -> Result<()> {
        if !self.policy.pictures || (self.response.issues.is_empty() && self.observation.is_none()) {
            return Ok(());
        }
        let (end, scene, issues) = (self.stage_end(), self.scene, &mut self.response.issues);
        let take = async {
            picture::locate(scene, issues).await?;
            picture::take(scene).await
        };
        match attempt(end, take).await? {
            Ok(picture) => self.response.screenshot = Some(picture),
            Err(why) => self.response.messages.push(format!("Screenshot capture failed: {why}")),
        }
        Ok(())
    }

    /// A dialog that is open from the start is tested before the keyboard can close it.
    async fn guided(&mut self, focus: Attempt<Focus>) -> Result<()> {
        let (scene, request) = (self.scene, self.request);
        let is_open = request.modal_trigger_selector.is_empty();
        if self.has_test("modal") && is_open {
            (self.on_phase)("modal");
            self.record("modal", attempt(self.stage_end(), modal::test(scene, request)).await?);
        }
        if self.has_test("keyboard") || self.choice.runs("advanced/focus-obscured") {
            (self.on_phase)("keyboard");
            let walked = attempt(self.stage_end(), walk(scene, "Tab", self.soft_end())).await?;
            self.keyboard(&walked, &focus).await?;
            self.obscured(walked).await?;
            attempt(self.stage_end(), scene.put_back()).await.map(drop)?;
        }
        if self.has_test("modal") && !is_open {
            (self.on_phase)("modal");
            self.record("modal", attempt(self.stage_end(), modal::test(scene, request)).await?);
        }
        if self.has_test("interactive-elements") {
            (self.on_phase)("interactive-elements");
            let task = if request.interactive() { Task::Offer } else { Task::Test(&self.policy.selected) };
            let test = interactive::test(scene, &request.include_selectors, task, self.soft_end());
            self.record("interactive-elements", attempt(self.stage_end(), test).await?);
        }
        Ok(())
    }

    async fn keyboard(&mut self, walked: &Attempt<Walk>, focus: &Attempt<Focus>) -> Result<()> {
        if !self.has_test("keyboard") {
            return Ok(());
        }
        let (Ok(walked), Ok(focus)) = (walked, focus) else {
            self.record("keyboard", Err(walked.as_ref().err().or(focus.as_ref().err()).cloned().unwrap_or_default()));
            return Ok(());
        };
        let tested = attempt(self.stage_end(), keyboard::test(self.scene, walked, focus)).await?;
        if let (end, true, Some(observation)) = (self.stage_end(), tested.is_ok(), self.observation.as_deref_mut()) {
            observation.keyboard = attempt(end, survey::tab_order(self.scene, walked, focus)).await?.ok();
        }
        self.record("keyboard", tested);
        Ok(())
    }

    /// A sticky header hides what is reached going up, so this also walks backwards.
    async fn obscured(&mut self, forwards: Attempt<Walk>) -> Result<()> {
        if !self.choice.runs("advanced/focus-obscured") {
            return Ok(());
        }
        let Some(forwards) = self.degraded(Stage::Walk, "hidden focus", forwards) else { return Ok(()) };
        if !forwards.is_whole {
            self.note_incomplete(Stage::Walk);
        }
        let (scene, soft_end) = (self.scene, self.soft_end());
        let both = async {
            let mut suspects = keyboard::obscured(scene, &forwards, "Tab").await?;
            let is_sticky: bool =
                scene.top().call(crate::guided::walk::PROBE, "hasSticky", serde_json::json!([])).await?;
            if forwards.is_whole && is_sticky {
                let mut more =
                    keyboard::obscured(scene, &walk(scene, "Shift+Tab", soft_end).await?, "Shift+Tab").await?;
                more.retain(|one| suspects.iter().all(|other| other.element.selector != one.element.selector));
                suspects.extend(more);
            }
            Ok(suspects)
        };
        let outcome = attempt(self.stage_end(), both).await?;
        let suspects = self.degraded(Stage::Walk, "hidden focus", outcome);
        self.add(suspects.into_iter().flatten());
        Ok(())
    }

    fn record(&mut self, name: &str, outcome: Attempt<Tested>) {
        let result = match outcome {
            Ok(mut tested) => {
                self.response.messages.extend(tested.note.take());
                self.response.incomplete.extend(tested.incomplete.drain(..).map(str::to_owned));
                let mut result = tested.into_result(self.choice);
                if self.request.interactive() {
                    result.status = "needs_selection".into();
                }
                result
            }
            Err(why) => {
                let error = format!("The guided test {name} could not finish: {why}.");
                self.response.messages.push(error.clone());
                self.response.incomplete.push(name.to_owned());
                GuidedTestResult { status: "error".into(), error, ..GuidedTestResult::default() }
            }
        };
        self.response.guided_tests.insert(name.to_owned(), result);
    }

    async fn resized(&mut self) -> Result<()> {
        for (stage, width, height) in SIZES {
            let rules = self.choice.of_stage(stage);
            if rules.is_empty() {
                continue;
            }
            let run = async {
                let held = self.scene.page.held();
                self.scene.resize(width, height).await?;
                let report = self.axe.run_own(&self.scene.top().world, &rules).await?;
                self.scene.check_resized_freely(held).map(|()| report)
            };
            let outcome = attempt(self.stage_end(), run).await?;
            let report = self.degraded(stage, &format!("the page at {width} px"), outcome);
            if let Some(mut report) = report {
                self.response.incomplete.append(&mut report.crashed_rules);
                self.add(report.take_suspects());
            }
        }
        Ok(())
    }
}
