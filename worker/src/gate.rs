//! Whether what a scan's address led to is the page to scan. Someone who names one page may mean its error page or
//! its login form. Among many, either would pass for a clean page.

use std::time::SystemTime;

use a11yfarm_proto::{Failure, FailureCode, LoginState};
use a11yfarm_scan::{Canonical, Landing};
use a11yfarm_site::{
    crawl::canonical,
    login::{self, Lost, Wall, is_login_name, looks_lost},
    page_key, retry_after,
};
use url::Url;

use crate::Run;

const MAX_RETRY_AFTER_SECONDS: u64 = 120;
/// For a 429 that does not say how long.
const DEFAULT_RETRY_AFTER_SECONDS: u64 = 5;

pub enum Refusal {
    LoggedOut,
    LoginRequired,
    Status {
        status: u32,
        wait_seconds: Option<u64>,
    },
    NotHtml,
    /// In a crawl, the page is scanned under the address that it has moved to, and so only once.
    Moved(Url),
    /// It names this address as canonical, and has that title.
    MayBeCopy(Url, String),
}

impl Refusal {
    pub fn failure(&self, url: &str) -> Failure {
        match self {
            Self::LoggedOut => FailureCode::LoginLost.because("The site asks to log in."),
            Self::LoginRequired => FailureCode::LoginRequired.because(format!(
                "The site showed its login form, at {url}, instead of this page. Log in with --login or \
                 --storage-state, or leave the page out (--exclude-url, for one that a crawl or a sitemap found). To \
                 scan the form itself, give its own address, in an entry with \"loggedIn\": false if it shares that \
                 address with other pages."
            )),
            Self::NotHtml | Self::Moved(_) | Self::MayBeCopy(..) => {
                FailureCode::NotAPage.because("This address is not a page.")
            }
            Self::Status { status, wait_seconds } => {
                let advice = match wait_seconds {
                    Some(seconds) => format!("It asks to wait {seconds} s: lower --per-host."),
                    None if *status == 401 => "Log in with --login, --storage-state or httpAuth. To scan this answer \
                                               itself, use --allow-status 401."
                        .to_owned(),
                    None => format!("To scan it all the same, use --allow-status {status}."),
                };
                let failure =
                    FailureCode::HttpError.because(format!("The server answered HTTP {status} at {url}. {advice}"));
                let wait = wait_seconds.filter(|seconds| *seconds <= MAX_RETRY_AFTER_SECONDS);
                Failure { retry_after_seconds: wait.map(|seconds| seconds as u32), ..failure }
            }
        }
    }
}

impl Run<'_> {
    pub(crate) fn admit(&self, landing: &Landing, login: Option<&LoginState>) -> Result<(), Refusal> {
        let (task, document) = (&self.work.task, &landing.document);
        let (Ok(asked), Ok(landed)) = (Url::parse(&self.work.request.url), Url::parse(&document.url)) else {
            return Ok(());
        };
        let status = document.status.unwrap_or(200);
        let is_allowed = self.work.site.allow_status.contains(&status);
        let is_walled = landing.wall.is_some_and(|wall| !self.asks_for_form(wall));
        if login.is_some_and(|login| !is_allowed && (is_walled || self.is_logged_out(landing, login, &asked, &landed)))
        {
            return Err(Refusal::LoggedOut);
        }
        if is_walled {
            return Err(Refusal::LoginRequired);
        }
        if status >= 400 && !is_allowed {
            let stated = document.headers.get("retry-after").and_then(|header| retry_after(header, SystemTime::now()));
            let stated = stated.filter(|_| matches!(status, 429 | 503)).map(|wait| wait.as_secs_f64().ceil() as u64);
            return Err(Refusal::Status {
                status,
                wait_seconds: stated.or((status == 429).then_some(DEFAULT_RETRY_AFTER_SECONDS)),
            });
        }
        if task.is_found && !document.mime_type.contains("html") {
            return Err(Refusal::NotHtml);
        }
        let has_left_site = task.depth > Some(0) && asked.origin() != landed.origin();
        if task.depth.is_some() && page_key(&asked) != page_key(&landed) && (!task.is_redirected || has_left_site) {
            return Err(Refusal::Moved(landed));
        }
        Ok(())
    }

    /// A start, and a page that another address led to, are scanned whatever they say of themselves.
    pub(crate) fn admit_as_original(&self, landing: &Landing) -> Result<(), Refusal> {
        let task = &self.work.task;
        let named = landing.canonical.as_ref().filter(|_| task.depth > Some(0) && !task.is_redirected);
        let (Some(Canonical { url, title }), Ok(here)) = (named, Url::parse(&landing.document.url)) else {
            return Ok(());
        };
        canonical::original(&here, url).map_or(Ok(()), |original| Err(Refusal::MayBeCopy(original, title.clone())))
    }

    /// An entry can say that it means the login form, where its address does not.
    fn asks_for_form(&self, wall: Wall) -> bool {
        let page = self.work.task.page.clone().unwrap_or_default();
        is_login_name(&page.name) || (wall == Wall::InPlace && page.logged_in == Some(false))
    }

    fn is_logged_out(
        &self,
        Landing { document, form, .. }: &Landing,
        state: &LoginState,
        requested: &Url,
        landed: &Url,
    ) -> bool {
        let login = self.work.site.login.as_ref().and_then(|login| Url::parse(&login.url).ok());
        let status = document.status.unwrap_or(200) as u16;
        match looks_lost(&login::Landing {
            requested,
            landed,
            login: login.as_ref(),
            status,
            password_fields: form.password_fields,
        }) {
            Lost::Maybe if state.form.is_empty() => form.asks_who,
            Lost::Maybe => form.fields == state.form,
            lost => lost == Lost::Yes,
        }
    }
}
