//! Where exploring starts from, and the way back there: a new tab with what the site had stored before any press.
//! Loading the page again in its own tab would let out whatever a press had queued for later.

use std::time::Duration;

use a11yfarm_browser::{Error, Page, Result};
use a11yfarm_proto::{AnalyzeRequest, Device, LoginState, Step};
use tokio::time::Instant;
use url::Url;

use super::consent::Consent;
use crate::{
    act::{Control, steps},
    arrive, axe,
    landing::{self, Content, Landing},
    scene::Scene,
    survey::Surveyor,
};

/// For a step that has worked once, and may no longer be needed.
const STEP_LIMIT: Duration = Duration::from_secs(3);

/// Of a small phone held sideways. A larger one gets the layout of a tablet.
const TURNED_WIDTH: i32 = 740;

pub struct Start {
    /// For the page's first address, whose origin alone gets the caller's headers.
    request: AnalyzeRequest,
    landing: Landing,
    /// The caller's steps since the page came to its address.
    steps: Vec<Step>,
    storage: LoginState,
    /// What was stored once consent had been declined. That press may have queued a request too, so with this, a tab
    /// sends nothing but GET.
    choice: Option<LoginState>,
    declines_consent: bool,
    /// Whether the last tab that had `choice` came to rest without needing anything else.
    pub is_whole_with_choice: bool,
}

async fn stored(page: &Page) -> Result<LoginState> {
    Ok(LoginState { storage_state: page.storage_here().await?.to_string(), ..LoginState::default() })
}

fn path_of(landing: &Landing) -> Option<String> {
    Url::parse(&landing.document.url).ok().map(|url| url.path().trim_end_matches('/').to_owned())
}

impl Start {
    /// Before anything is pressed.
    pub async fn of(page: &Page, request: &AnalyzeRequest, steps: &[Step]) -> Result<Self> {
        Ok(Self {
            request: AnalyzeRequest { cookies: Vec::new(), ..request.clone() },
            landing: Landing::read(page, &page.document().url, true).await,
            steps: steps.to_vec(),
            storage: stored(page).await?,
            choice: None,
            declines_consent: false,
            is_whole_with_choice: false,
        })
    }

    /// None if the caller's steps acted on this page: a dialog is then what they meant to show.
    pub async fn consent(&self, scene: &Scene<'_>) -> Result<Option<Consent>> {
        if self.steps.iter().any(Step::acts) { Ok(None) } else { Consent::find(scene).await }
    }

    /// Once consent has been declined. Whether the site has noted that in the browser.
    pub async fn keep_choice(&mut self, page: &Page) -> Result<bool> {
        self.declines_consent = true;
        self.choice = Some(stored(page).await?).filter(|now| *now != self.storage);
        Ok(self.choice.is_some())
    }

    /// From now on, each new tab declines again.
    pub fn forget_choice(&mut self) {
        self.choice = None;
    }

    pub fn move_to_phone(&mut self) {
        self.request.device = Some(Device::Phone.to_string());
        (self.request.viewport_width, self.request.viewport_height) = (None, None);
    }

    /// Holds the phone sideways.
    pub fn turn(&mut self) {
        let (width, height) = self.request.viewport();
        (self.request.viewport_width, self.request.viewport_height) = (Some(height.min(TURNED_WIDTH)), Some(width));
    }

    pub fn is_phone(&self) -> bool {
        self.request.conditions().is_phone()
    }

    /// `page` must be fresh.
    pub async fn open<'p>(&mut self, page: &'p Page, surveyor: &Surveyor<'_>) -> Result<Scene<'p>> {
        let deadline = surveyor.deadline();
        arrive::prepare(page, &self.request, surveyor.policy, Some(self.choice.as_ref().unwrap_or(&self.storage)))
            .await?;
        if self.choice.is_some() {
            page.mute_sockets();
            page.load_only_reads().await?;
        }
        page.navigate(&self.landing.document.url).await?;
        let (ready, content) = landing::await_content(page, page.ready(deadline).await?, deadline).await?;
        self.is_whole_with_choice = page.held().writes == 0 && ready.unsettled.is_empty() && content == Content::Shown;
        // A session's token may change with each visit.
        *self.choice.as_mut().unwrap_or(&mut self.storage) = stored(page).await?;

        let held = self.replay(page, surveyor, deadline).await?;
        self.check_same_page(page).await?;
        let scene = enter(page, surveyor, held.as_ref()).await?;
        match self.consent(&scene).await?.filter(|_| self.declines_consent) {
            Some(consent) => {
                consent.decline(&scene).await?;
                enter(page, surveyor, Some(&scene)).await
            }
            None => Ok(scene),
        }
    }

    /// What the steps sent the first time is not sent again. Gives the top frame, if the page is now held for good.
    async fn replay<'p>(
        &self,
        page: &'p Page,
        surveyor: &Surveyor<'_>,
        deadline: Instant,
    ) -> Result<Option<Scene<'p>>> {
        let mut held = None;
        if self.choice.is_some() || self.steps.iter().any(Step::acts) {
            let top = Scene::new(page, vec![surveyor.axe.again().enter(page, deadline).await?], Default::default());
            top.hold_for_good(Some(Control::Opener)).await?;
            held = Some(top);
        }
        for (index, step) in self.steps.iter().enumerate() {
            // A login that the site has stored leaves nothing to do, and a phone may lack the control.
            if steps::run(page, index, step, STEP_LIMIT).await.is_err() {
                break;
            }
        }
        if !self.steps.is_empty() {
            page.ready(deadline).await?;
        }
        Ok(held)
    }

    async fn check_same_page(&self, page: &Page) -> Result<()> {
        let (first, now) = (&self.landing, Landing::read(page, &self.landing.document.url, true).await);
        // The address alone does not bring back what a form or another step has led to.
        let gist = |landing: &Landing| landing.form.headings.replace(|it: char| it.is_ascii_digit(), "");
        let has_other_headings = self.request.before.iter().any(Step::acts) && gist(first) != gist(&now);
        let why = match now.document.status {
            Some(status @ 400..) if first.document.status != Some(status) => format!("answers HTTP {status}"),
            _ if now.wall.is_some() && first.wall.is_none() => "shows a login form".to_owned(),
            _ if path_of(first) != path_of(&now) || has_other_headings => "shows another page".to_owned(),
            _ => return Ok(()),
        };
        Err(Error::Refused(format!("its address {why} when it is opened again")))
    }
}

/// Scrolls through the page and enters its frames. `before` is what was entered of it until now.
pub async fn enter<'p>(page: &'p Page, surveyor: &Surveyor<'_>, before: Option<&Scene<'_>>) -> Result<Scene<'p>> {
    let deadline = surveyor.deadline();
    let parts = axe::context(page, surveyor.request).await?;
    let frames = surveyor.axe.frames(page, parts, deadline).await?.scanned;
    let acts = before.map(|scene| scene.acts.carried_over()).unwrap_or_default();
    Ok(Scene::new(page, frames, acts.into()))
}
