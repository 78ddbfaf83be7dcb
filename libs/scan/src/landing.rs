//! What an address led to: the page that was meant, a login form, or nothing at all; and where its links lead.

use std::time::Duration;

use a11yfarm_browser::{Document, Error, Page, Ready, Result};
use a11yfarm_proto::FailureCode;
use a11yfarm_site::{
    crawl::Guard,
    login::{Form, Wall, wall},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::scene::{Bundle, Frame};

/// How long an application has to fill its shell, once the page seems ready.
const SHELL_LIMIT: Duration = Duration::from_secs(10);
const SHELL_POLL: Duration = Duration::from_millis(100);
/// A page whose script never yields must not hold up a question about it.
const ANSWER_LIMIT: Duration = Duration::from_secs(3);

pub struct Landing {
    pub document: Document,
    pub form: Form,
    /// Set if that form stands where another page was asked for.
    pub wall: Option<Wall>,
    /// Read only in a crawl.
    pub canonical: Option<Canonical>,
}

/// The address that a page says is its own.
#[derive(Clone, Deserialize)]
pub struct Canonical {
    pub url: String,
    /// Of the page that says so.
    pub title: String,
}

#[derive(Deserialize, Serialize)]
pub struct Link {
    pub url: String,
    pub names: Vec<String>,
    pub guard: Option<Guard>,
    pub download: bool,
    pub rel: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Shown,
    /// Nothing shows, and a script may yet change that.
    Shell,
    /// It has an empty body, and no script that could fill it. Its title and its language can still be at fault.
    Bare,
    /// Not even those.
    Void,
}

pub async fn ask<T: DeserializeOwned>(page: &Page, function: &str) -> Result<T> {
    page.world().await?.call(Bundle::Landing.script(), function, vec![]).await
}

impl Landing {
    pub async fn read(page: &Page, asked: &str, has_session: bool) -> Self {
        let form = timeout(ANSWER_LIMIT, ask::<Form>(page, "loginForm")).await.ok().and_then(Result::ok);
        let document = page.document();
        let addresses = Url::parse(asked).ok().zip(Url::parse(&document.url).ok());
        let mut wall = addresses.zip(form.as_ref()).and_then(|((asked, landed), form)| wall(&asked, &landed, form));
        if wall == Some(Wall::InPlace) && !has_session && ask(page, "wasFormServed").await.unwrap_or(true) {
            wall = None;
        }
        Self { document, form: form.unwrap_or_default(), wall, canonical: None }
    }

    pub async fn with_canonical(self, page: &Page) -> Self {
        let canonical = timeout(ANSWER_LIMIT, ask(page, "canonical")).await.ok().and_then(Result::ok).flatten();
        Self { canonical, ..self }
    }
}

/// Waits for an empty shell to be filled, and then for the page to be ready again.
pub async fn await_content(page: &Page, mut ready: Ready, deadline: Instant) -> Result<(Ready, Content)> {
    let give_up = Instant::now() + SHELL_LIMIT.min(deadline.saturating_duration_since(Instant::now()) / 2);
    let mut has_waited = false;
    loop {
        // An error page is named by its status.
        let is_page = ready.document.mime_type.contains("html") && ready.document.status.is_none_or(|it| it < 400);
        let content = if is_page { content(page).await? } else { Some(Content::Shown) };
        if content.is_some() {
            refuse_development_error(page).await?;
        }
        match content {
            Some(Content::Shell) if Instant::now() < give_up => {
                has_waited = true;
                sleep(SHELL_POLL).await;
            }
            Some(Content::Shell) if is_finished(page).await => return Ok((ready, Content::Bare)),
            Some(Content::Shell | Content::Void) => return Err(blank(page).await),
            Some(content) if !has_waited => return Ok((ready, content)),
            _ if Instant::now() >= deadline => return Err(page.why_not_ready(ready.document.number).await),
            _ => (ready, has_waited) = (page.ready(deadline).await?, false),
        }
    }
}

/// What is left of the page would pass for one whose faults were all fixed.
async fn refuse_development_error(page: &Page) -> Result<()> {
    let Ok(Ok(Some(error))) = timeout(ANSWER_LIMIT, ask::<Option<String>>(page, "developmentError")).await else {
        return Ok(());
    };
    let message = format!("The development server shows an error in place of the page. Mend it first: {error}");
    Err(FailureCode::BlankPage.because(message).into())
}

/// Its scripts ran without an error, and had nothing to draw in.
async fn is_finished(page: &Page) -> bool {
    let answer =
        async { Ok::<_, Error>(!ask::<bool>(page, "mayBeApplication").await? && page.errors().await?.is_empty()) };
    matches!(timeout(ANSWER_LIMIT, answer).await, Ok(Ok(true)))
}

/// None if the document was replaced meanwhile.
async fn content(page: &Page) -> Result<Option<Content>> {
    match timeout(ANSWER_LIMIT, ask(page, "content")).await {
        Ok(Err(Error::Gone)) | Err(_) => Ok(None),
        Ok(content) => content.map(Some),
    }
}

pub async fn blank(page: &Page) -> Error {
    let errors = timeout(ANSWER_LIMIT, page.errors()).await.ok().and_then(Result::ok).unwrap_or_default();
    let cause = if errors.is_empty() {
        "It reported no error. If its content comes later, add a waitFor step or --wait-for.".to_owned()
    } else {
        format!("It reported: {}", errors.join("; "))
    };
    FailureCode::BlankPage.because(format!("The page stayed blank, so there is nothing to scan. {cause}")).into()
}

fn confirming() -> String {
    format!("{}.default", Bundle::ConfirmedLinks.script().expression())
}

/// Those of the top document, of `inner` frames on its origin, and of their shadow roots.
pub async fn links(page: &Page, inner: &[Frame]) -> Result<Vec<Link>> {
    let mut links: Vec<Link> = ask(page, "links").await?;
    let mut confirmed: Vec<String> = page.evaluate_in_console(&confirming()).await?.unwrap_or_default();
    for frame in inner {
        // Without its handlers, a frame's links cannot be told from actions.
        if let Ok(Ok((found, Some(confirming)))) = timeout(ANSWER_LIMIT, links_in(frame)).await {
            links.extend(found);
            confirmed.extend(confirming);
        }
    }
    for link in links.iter_mut().filter(|link| confirmed.contains(&link.url)) {
        link.guard.get_or_insert(Guard::Confirmation);
    }
    Ok(links)
}

/// With the addresses of those that ask for a confirmation.
async fn links_in(frame: &Frame) -> Result<(Vec<Link>, Option<Vec<String>>)> {
    let links: Vec<Link> = frame.world.call(Bundle::Landing.script(), "links", vec![]).await?;
    if links.is_empty() {
        return Ok((links, None));
    }
    Ok((links, frame.world.evaluate_in_console(&frame.document().await?, &confirming()).await?))
}
