//! Exploring: brings a page to the states that its users reach, and scans what each one shows.
//!
//! Widgets are tried one at a time, each from the page as it started. What a widget opened is closed again; if the
//! page is then no longer fit, exploring goes on in a new tab. Every press goes through `act`, which holds requests
//! back. Trouble here costs a gap, never the page.

mod audit;
mod behaviour;
mod consent;
mod hand;
mod leads;
mod merge;
mod plan;
mod shortcuts;
mod start;
mod state;
mod widget;

use std::{collections::HashSet, mem::take, time::Duration};

use a11yfarm_browser::{Error, Result, Tab};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Gap, GapKind, Locale, Policy, State, Step};
use futures::future::BoxFuture;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use crate::{
    album::{Album, Shot},
    axe,
    issues::add_gap,
    landing::Link,
    scene::{Scene, calls},
    stages::{CAPTURE_FAILED, Extent, reason},
    survey::Surveyor,
};
pub use consent::Consent;
use merge::Found;
use plan::{Job, Obstacle, Plan};
pub use start::Start;
use widget::{Kind, Widget};

const MAX_STATES: usize = 100;
/// For one widget, with the scan of what it shows.
const JOB_LIMIT: Duration = Duration::from_secs(20);
/// Of the page's time, to join its pictures.
const MARGIN: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// An audit's default: what says that it opens something, and the consent dialog.
    Declared,
    All,
}

impl Depth {
    /// None if nothing is explored.
    pub fn of(request: &AnalyzeRequest, policy: &Policy) -> Option<Self> {
        match request.explore {
            Some(is_asked) => is_asked.then_some(Self::All),
            None => policy.audit_type.is_some().then_some(Self::Declared),
        }
    }
}

calls! {
    begin_exploring = "beginExploring"() -> ();
}

/// What became of a job.
#[derive(Debug)]
enum Ending {
    Done,
    /// The tab is no longer fit for the next one.
    Spoilt,
    /// It may fare better in a new tab.
    Missed(Obstacle),
    /// So may this, but it has left the tab as it was.
    Inert(Obstacle),
}

pub struct Explorer<'a> {
    surveyor: &'a Surveyor<'a>,
    response: &'a mut AnalyzeResponse,
    links: &'a mut Vec<Link>,
    depth: Depth,
    start: Start,
    /// What every state's name and steps begin with.
    origin: (Vec<String>, Vec<Step>),
    plan: Plan,
    /// Digests of the markup that has been scanned.
    scanned: HashSet<String>,
    album: Album,
    end: Instant,
}

async fn by<T>(deadline: Instant, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout_at(deadline, Box::pin(work)).await.map_err(|_| Error::Refused("it ran out of time".to_owned()))?
}

/// Before anything is done to the page. What keeps it from being explored is a gap.
pub async fn prepare(
    surveyor: &Surveyor<'_>,
    scene: &Scene<'_>,
    steps_here: &[Step],
    response: &mut AnalyzeResponse,
) -> Option<(Depth, Start, Option<Consent>)> {
    let depth =
        Depth::of(surveyor.request, surveyor.policy).filter(|_| scene.page.document().mime_type.contains("html"))?;
    let look = async {
        let start = Start::of(scene.page, surveyor.request, steps_here).await?;
        let consent = start.consent(scene).await?;
        Ok((depth, start, consent))
    };
    let looked = by(surveyor.deadline(), look).await;
    looked.inspect_err(|error| add_gap(response, failure("The page could not be explored", error))).ok()
}

fn failure(what: &str, error: &Error) -> Gap {
    GapKind::Unexplored.because(format!("{what}: {}.", reason(error)))
}

impl<'a> Explorer<'a> {
    pub fn new(
        surveyor: &'a Surveyor<'a>,
        (response, links): (&'a mut AnalyzeResponse, &'a mut Vec<Link>),
        depth: Depth,
        start: Start,
    ) -> Self {
        let origin = (Vec::new(), surveyor.request.before.iter().map(Step::without_secret).collect());
        let (plan, scanned, album) = Default::default();
        Self { surveyor, response, links, depth, start, origin, plan, scanned, album, end: surveyor.end }
    }

    fn locale(&self) -> Locale {
        if self.surveyor.choice.is_audit { Locale::Fr } else { self.surveyor.choice.locale }
    }

    /// Explores a page that has been scanned.
    pub fn run(mut self, scene: &'a Scene<'a>) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            self.explore(scene).await;
            self.finish().await;
        })
    }

    fn origin_state(&self) -> State {
        State { name: self.origin.0.join(", "), before: self.origin.1.clone(), id: None }
    }

    async fn begin_state(&self, scene: &Scene<'_>) -> Result<Found> {
        let shot = if self.surveyor.policy.pictures { Some(Shot::take(scene).await?) } else { None };
        Ok(Found { response: self.surveyor.blank_response(), shot, reaction: None })
    }

    async fn fresh_tab(&self) -> Result<Tab> {
        let crew = self.surveyor.within.crew.ok_or_else(|| Error::Refused("there is no other tab".to_owned()))?;
        Ok(crew.fresh_tab().await?)
    }

    fn allow(&mut self, stages: u32) {
        self.end = (self.surveyor.end - MARGIN).min(Instant::now() + self.surveyor.limit * stages);
    }

    async fn explore(&mut self, scene: &Scene<'_>) {
        self.allow(if self.depth == Depth::All { 2 } else { 1 });
        let (width, height) = self.surveyor.request.viewport();
        let listed = by(self.end, async {
            // The last stages leave the window narrow.
            scene.resize(width, height).await?;
            self.list(scene).await
        });
        match listed.await {
            Ok(()) => self.work_through(scene, false).await,
            Err(error) => self.fail("The page could not be explored", &error),
        }
        if self.surveyor.choice.is_audit {
            self.allow(1);
            // What cannot be tried stays a question.
            let operated = by(self.end, self.try_contrast_switches()).await.ok().flatten();
            self.allow(1);
            if let Err(error) = Box::pin(self.on_phone()).await {
                self.fail("The page could not be scanned on a phone", &error);
            }
            if let Some(operated) = operated {
                self.discount(operated);
            }
        }
    }

    fn fail(&mut self, what: &str, error: &Error) {
        add_gap(self.response, failure(what, error));
    }

    /// An audit's verdicts hold for both devices, so what only a phone shows counts as one more state.
    async fn on_phone(&mut self) -> Result<()> {
        self.start.move_to_phone();
        self.origin.0.insert(0, self.locale().pick("sur téléphone", "on a phone").to_owned());
        let (surveyor, end) = (self.surveyor, self.end);
        let tab = by(end, self.fresh_tab()).await?;
        let scene = by(self.end, self.start.open(&tab, surveyor)).await?;
        let upright = by(end, scene.top().content_in_sight()).await?;
        let scan = async {
            let mut parts = axe::context(&tab, surveyor.request).await?;
            if parts["include"].is_null() {
                parts["include"] = json!([["body"]]);
            }
            self.list(&scene).await?;
            let mut found = self.begin_state(&scene).await?;
            found.add(&scene, self.response, surveyor.scan(&scene, parts, Extent::Glimpse).await?).await?;
            state::widen_scope(&scene).await?;
            Ok(found)
        };
        let mut found = by(end, scan).await?;
        found.drop_same_markup(self.response);
        let state = self.origin_state();
        found.merge_into(self.response, Some(&state), &mut self.album, surveyor.policy.max_findings);
        self.response.states.push(state);
        self.work_through(&scene, true).await;
        drop(scene);
        drop(tab);
        let _ = by(self.end, self.turn_phone(upright)).await;
        Ok(())
    }

    /// Plans the widgets that the page has as it starts.
    async fn list(&mut self, scene: &Scene<'_>) -> Result<()> {
        let is_declared_only = self.depth == Depth::Declared;
        scene.listen().await?;
        for frame in &scene.frames {
            let mut listed = match widget::list(frame, false, is_declared_only).await {
                Err(Error::Gone) if frame.parent.is_some() => continue,
                listed => listed?,
            };
            let is_whole_page = frame.parent.is_none() && self.surveyor.request.selector.is_empty();
            let tries_keys = !is_declared_only || !self.start.is_phone();
            if is_whole_page && tries_keys && shortcuts::may_have_some(frame).await? {
                listed.widgets.push(Widget::shortcuts_of(take(&mut listed.route)));
            }
            self.add_jobs(listed, None);
            frame.begin_exploring().await?;
        }
        Ok(())
    }

    fn add_jobs(&mut self, listed: widget::Listed, parent: Option<(Widget, widget::Gesture)>) {
        self.plan.repeats += listed.repeats;
        listed.widgets.into_iter().for_each(|widget| self.plan.add(Job { parent: parent.clone(), widget }));
        if listed.unlisted > 0 {
            let message = format!("The page has so many widgets that {} were not explored.", listed.unlisted);
            add_gap(self.response, GapKind::Unexplored.because(message));
        }
    }

    fn has_room(&self) -> bool {
        Instant::now() < self.end && self.response.states.len() < MAX_STATES
    }

    /// Until the plan is done: in this tab, then in as many new ones as it takes.
    async fn work_through(&mut self, first: &Scene<'_>, is_fresh: bool) {
        self.work_in(first, is_fresh).await;
        while !self.plan.is_done() && self.has_room() {
            if let Err(error) = Box::pin(self.work_in_new_tab()).await
                && self.has_room()
            {
                self.plan.give_up(&Obstacle::Failed(reason(&error)));
            }
        }
        self.plan.give_up(&Obstacle::Limit);
    }

    async fn work_in_new_tab(&mut self) -> Result<()> {
        // What other pages have taken needs no tab.
        let Some(job) = self.next_job().await else { return Ok(()) };
        self.plan.put_back(job);
        let tab = by(self.end, self.fresh_tab()).await?;
        let open = async {
            let scene = self.start.open(&tab, self.surveyor).await?;
            scene.listen().await?;
            for frame in &scene.frames {
                frame.begin_exploring().await?;
            }
            Ok(scene)
        };
        let scene = by(self.end, open).await?;
        self.work_in(&scene, true).await;
        Ok(())
    }

    /// The next that no other page of the scan has taken.
    async fn next_job(&mut self) -> Option<Job> {
        loop {
            let job = self.plan.next()?;
            let applied = self.response.applied.clone().unwrap_or_default();
            let setting = (applied.viewport_width, applied.viewport_height, applied.conditions, applied.reached_by);
            let component = format!("{} {setting:?}", job.component());
            // An audit's verdicts on these two rest on each page's own.
            let is_per_page = self.surveyor.choice.is_audit && matches!(job.widget.kind, Kind::Skip | Kind::Keys);
            match self.surveyor.within.crew.filter(|_| job.parent.is_none() && !is_per_page) {
                Some(crew) if !crew.claim(&component).await => self.plan.repeats += 1,
                _ => return Some(job),
            }
        }
    }

    /// For as long as the tab is fit. A job that fails in a used tab is tried once more, first of all in a new one.
    async fn work_in(&mut self, scene: &Scene<'_>, mut is_fresh: bool) {
        let mut submitted = HashSet::new();
        while self.has_room()
            && let Some(job) = self.next_job().await
        {
            // A form keeps its errors, which would hide those of the next attempt.
            if job.widget.is_form() && !submitted.insert(job.widget.selector.clone()) {
                return self.plan.put_back(job);
            }
            let began = Instant::now();
            let ending = by(self.end.min(began + JOB_LIMIT), self.try_job(scene, &job, is_fresh)).await;
            tracing::debug!(kind = ?job.widget.kind, label=job.widget.label, ?ending, ms = began.elapsed().as_millis(), "tried a widget");
            let obstacle = match ending {
                Ok(Ending::Done) => {
                    is_fresh = false;
                    continue;
                }
                Ok(Ending::Spoilt) => return,
                Ok(Ending::Inert(obstacle)) if is_fresh => {
                    self.plan.miss(&job.widget, obstacle);
                    continue;
                }
                Ok(Ending::Missed(obstacle) | Ending::Inert(obstacle)) => obstacle,
                Err(error) => Obstacle::Failed(reason(&error)),
            };
            if is_fresh && self.has_room() {
                self.plan.miss(&job.widget, obstacle);
            } else {
                self.plan.put_back(job);
            }
            return;
        }
    }

    async fn finish(mut self) {
        if self.plan.repeats > 0 {
            let message = "Repeated components were each explored once, on this page or another of the scan.";
            self.response.messages.push(message.to_owned());
        }
        take(&mut self.plan)
            .gaps(self.surveyor.choice.is_audit)
            .into_iter()
            .for_each(|gap| add_gap(self.response, gap));
        if let Err(error) = by(self.surveyor.end, self.album.join(&mut self.response.screenshot)).await {
            self.response.messages.push(format!("{CAPTURE_FAILED}: {error}"));
        }
    }
}
