//! A consent dialog that covers the page is scanned, then declined, and the page's own scan is of what was behind it.

use a11yfarm_browser::{Held, Result};
use a11yfarm_proto::{Action, GapKind, Step};
use a11yfarm_rules::Stage;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{
    Explorer, by,
    merge::Found,
    start,
    widget::{self, step},
};
use crate::{
    act::{Control, Patience},
    axe,
    issues::add_gap,
    landing,
    scene::{Scene, calls},
    stages::{Extent, modal},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConsentSearch {
    is_covering: bool,
    has_frame: bool,
    found: Option<Consent>,
}

/// A consent dialog that covers the page, and can be declined.
#[derive(Deserialize)]
pub struct Consent {
    #[serde(skip)]
    at: usize,
    /// The control that declines.
    id: usize,
    selector: Vec<String>,
    panel: Vec<String>,
    /// The number of that.
    dialog: usize,
}

calls! {
    find_consent = "findConsent"() -> ConsentSearch;
}

impl Consent {
    pub async fn find(scene: &Scene<'_>) -> Result<Option<Self>> {
        let top = scene.top().find_consent().await?;
        if !top.is_covering || top.found.is_some() || !top.has_frame {
            return Ok(top.found.filter(|_| top.is_covering));
        }
        for (at, frame) in scene.frames.iter().enumerate().skip(1) {
            if let Ok(ConsentSearch { found: Some(found), .. }) = frame.find_consent().await {
                return Ok(Some(Self { at, ..found }));
            }
        }
        Ok(None)
    }

    fn step(&self, scene: &Scene<'_>) -> Step {
        step(Action::Click, &[&scene.frames[self.at].selector[..], &self.selector].concat())
    }

    pub(super) async fn decline(&self, scene: &Scene<'_>) -> Result<()> {
        let since = Instant::now();
        if let Some(point) = scene.aim(self.at, self.id).await? {
            scene.click(point, Control::Unknown).await?;
        }
        // Its own frame may be gone.
        scene.react(0, since, Patience::Full).await
    }
}

impl<'a> Explorer<'a> {
    /// In place of the page's scan. It fails only if the page itself cannot be scanned.
    pub fn run_past(mut self, scene: &'a Scene<'a>, consent: Consent) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (surveyor, page) = (self.surveyor, scene.page);
            self.allow(1);
            let dialog = by(self.end, self.scan_dialog(scene, &consent)).await;
            self.origin.0.push(widget::declined(self.locale()).to_owned());
            self.origin.1.push(consent.step(scene));
            let held = page.held();
            let is_stored = by(self.end, async {
                consent.decline(scene).await?;
                self.start.keep_choice(page).await
            });

            // A site that remembers the choice shows a new tab its page as it would a visitor's. If the dialog is still
            // there in the end, the scan says so.
            let is_stored = is_stored.await;
            let tab = if matches!(is_stored, Ok(true)) { self.fresh_tab().await.ok() } else { None };
            let reopened = match &tab {
                Some(tab) => by(self.end, self.start.open(tab, surveyor)).await.ok(),
                None => None,
            };
            let (behind, held) = match reopened.filter(|_| self.start.is_whole_with_choice) {
                Some(behind) => (behind, Held::default()),
                None => {
                    self.start.forget_choice();
                    (start::enter(page, surveyor, Some(scene)).await?, held)
                }
            };
            self.scan_behind(&behind).await?;
            let now = behind.page.held();
            if now.needed - now.writes > held.needed - held.writes {
                let message = "Once consent was declined, the page asked for content, which was held back.";
                add_gap(self.response, GapKind::UnseenContent.because(message));
            }
            match dialog {
                Ok(mut dialog) => {
                    dialog.drop_same_markup(self.response);
                    dialog.merge_into(self.response, None, &mut self.album, surveyor.policy.max_findings);
                }
                Err(error) => self.fail("The consent dialog could not be scanned", &error),
            }
            self.explore(&behind).await;
            self.finish().await;
            Ok(())
        })
    }

    async fn scan_dialog(&self, scene: &Scene<'_>, consent: &Consent) -> Result<Found> {
        let (surveyor, mut found) = (self.surveyor, self.begin_state(scene).await?);
        // The caller has asked for another part of the page.
        if !surveyor.request.selector.is_empty() {
            return Ok(found);
        }
        let (panel, exclude) =
            (scene.in_axe_form(consent.at, &consent.panel), axe::excluded(scene.page, surveyor.request).await?);
        let scanned = surveyor.scan(scene, json!({ "include": [panel], "exclude": exclude }), Extent::State).await?;
        found.add(scene, self.response, scanned).await?;
        // What a service's frame shows is no dialog by itself. To close one might be to accept.
        if consent.at == 0 {
            let mut unused = surveyor.blank_response();
            let mut context = surveyor.context(scene, &mut unused, Extent::State);
            context.rules = surveyor.choice.of_stage(Stage::Modal);
            let outcome = modal::test(&context, (0, consent.dialog), None, modal::Upto::Focus).await?;
            self.record(scene, &mut found, outcome).await?;
        }
        Ok(found)
    }

    async fn scan_behind(&mut self, scene: &Scene<'_>) -> Result<()> {
        if self.surveyor.within.wants_links {
            self.links.extend(landing::links(scene.page, &[]).await?);
        }
        let parts = axe::context(scene.page, self.surveyor.request).await?;
        let mut whole = self.surveyor.scan(scene, parts, Extent::Page).await?;
        let state = self.origin_state();
        let guided = whole.guided_tests.values_mut().flat_map(|test| &mut test.issues);
        whole.issues.iter_mut().chain(guided).for_each(|issue| issue.state = Some(state.clone()));
        let own = &mut *self.response;
        own.states.push(state);
        own.gaps.append(&mut whole.gaps);
        own.messages.append(&mut whole.messages);
        (own.issues, own.guided_tests, own.observed) = (whole.issues, whole.guided_tests, whole.observed);
        (own.unscanned_frames, own.omitted_issues) = (whole.unscanned_frames, whole.omitted_issues);
        own.screenshot = whole.screenshot.or(own.screenshot.take());
        Ok(())
    }
}
