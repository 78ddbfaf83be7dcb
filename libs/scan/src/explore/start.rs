//! Where exploring starts from, and the way back there: a new tab with what the site had stored before any press.
//! Loading the page again in its own tab would let out whatever a press had queued for later.

use std::time::Duration;

use a11yfarm_browser::{Document, Error, Page, Passes, Result};
use a11yfarm_proto::{Action, AnalyzeRequest, Device, LoginState, Step};
use serde::Deserialize;
use tokio::time::Instant;

use super::widget::step;
use crate::{
    act::{Control, Patience, steps},
    arrive, axe,
    landing::{self, Landing},
    scene::{Scene, calls},
    survey::Surveyor,
};

/// For a step that has worked once, and may no longer be needed.
const STEP_LIMIT: Duration = Duration::from_secs(3);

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
    pub at: usize,
    /// The control that declines.
    id: usize,
    selector: Vec<String>,
    pub panel: Vec<String>,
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

    pub fn step(&self, scene: &Scene<'_>) -> Step {
        step(Action::Click, &[&scene.frames[self.at].selector[..], &self.selector].concat())
    }

    pub async fn decline(&self, scene: &Scene<'_>) -> Result<()> {
        let since = Instant::now();
        if let Some(point) = scene.aim(self.at, self.id).await? {
            scene.click(point, Control::Unknown).await?;
        }
        // Its own frame may be gone.
        scene.react(0, since, Patience::Full).await
    }
}

pub struct Start {
    /// For the page's first address, whose origin alone gets the caller's headers.
    request: AnalyzeRequest,
    url: String,
    /// The caller's steps since the page came to that address.
    steps: Vec<Step>,
    storage: LoginState,
    status: Option<u32>,
    shows_wall: bool,
    pub declines_consent: bool,
}

async fn shows_wall(page: &Page, url: &str) -> bool {
    Landing::read(page, url, true).await.wall.is_some()
}

async fn stored(page: &Page) -> Result<LoginState> {
    Ok(LoginState { storage_state: page.storage_here().await?.to_string(), ..LoginState::default() })
}

impl Start {
    /// Before anything is pressed.
    pub async fn of(page: &Page, request: &AnalyzeRequest, steps: &[Step]) -> Result<Self> {
        let Document { url, status, .. } = page.document();
        Ok(Self {
            request: AnalyzeRequest { cookies: Vec::new(), ..request.clone() },
            steps: steps.to_vec(),
            storage: stored(page).await?,
            shows_wall: shows_wall(page, &url).await,
            declines_consent: false,
            url,
            status,
        })
    }

    /// Once consent has been declined. Whether the site has noted that in the browser.
    pub async fn keep_choice(&mut self, page: &Page) -> Result<bool> {
        let before = std::mem::replace(&mut self.storage, stored(page).await?);
        self.declines_consent = true;
        Ok(before != self.storage)
    }

    pub fn move_to_phone(&mut self) {
        self.request.device = Some(Device::Phone.to_string());
        (self.request.viewport_width, self.request.viewport_height) = (None, None);
    }

    pub fn is_phone(&self) -> bool {
        self.request.conditions().is_phone()
    }

    /// `page` must be fresh.
    pub async fn open<'p>(&mut self, page: &'p Page, surveyor: &Surveyor<'_>) -> Result<Scene<'p>> {
        let deadline = surveyor.end.min(Instant::now() + surveyor.limit);
        arrive::prepare(page, &self.request, surveyor.policy, Some(&self.storage)).await?;
        page.navigate(&self.url).await?;
        let (ready, _) = landing::await_content(page, page.ready(deadline).await?, deadline).await?;
        // A session's token may change with each visit.
        self.storage = stored(page).await?;
        self.replay(page, deadline).await?;
        if let Some(status) = ready.document.status.filter(|status| *status >= 400 && Some(*status) != self.status) {
            return Err(Error::Refused(format!("it answers HTTP {status} when it is opened again")));
        }
        if !self.shows_wall && shows_wall(page, &self.url).await {
            return Err(Error::Refused("it shows a login form when it is opened again".to_owned()));
        }
        let scene = enter(page, surveyor, None).await?;
        match Consent::find(&scene).await?.filter(|_| self.declines_consent) {
            Some(consent) => {
                consent.decline(&scene).await?;
                enter(page, surveyor, Some(&scene)).await
            }
            None => Ok(scene),
        }
    }

    /// What they sent the first time is not sent again.
    async fn replay(&self, page: &Page, deadline: Instant) -> Result<()> {
        if self.steps.iter().any(Step::acts) {
            page.mute_sockets();
            page.hold_back(Passes::Reads).await?;
        }
        for (index, step) in self.steps.iter().enumerate() {
            // A login or a choice that the site has stored leaves nothing to do.
            if steps::run(page, index, step, STEP_LIMIT).await.is_err() {
                break;
            }
        }
        if self.steps.is_empty() { Ok(()) } else { page.ready(deadline).await.map(drop) }
    }
}

/// Scrolls through the page and enters its frames. `before` is what was entered of it until now.
pub async fn enter<'p>(page: &'p Page, surveyor: &Surveyor<'_>, before: Option<&Scene<'_>>) -> Result<Scene<'p>> {
    let deadline = surveyor.end.min(Instant::now() + surveyor.limit);
    let parts = axe::context(page, surveyor.request).await?;
    let frames = surveyor.axe.frames(page, parts, deadline).await?.scanned;
    let acts = before.map(|scene| scene.acts.carried_over()).unwrap_or_default();
    Ok(Scene::new(page, frames, acts.into()))
}
