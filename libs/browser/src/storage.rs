//! All that a site keeps in a browser: saved after a login, put back before a page, and wiped between pages.
//! It takes the form of Playwright's storage state, with `sessionStorage` added.

use chromiumoxide_cdp::cdp::browser_protocol::{
    network::CookieParam,
    page::ResetNavigationHistoryParams,
    storage::{ClearCookiesParams, ClearDataForOriginParams, GetCookiesParams, SetCookiesParams},
};
use serde_json::{Value, json};

use crate::{Error, Page, Result, Script, intercept::Mode, lock};

const SCRIPT: Script = Script(include_str!("storage.js"));
const COOKIE_FIELDS: &[&str] = &["name", "value", "domain", "path", "expires", "httpOnly", "secure", "sameSite"];
const SITE_DATA: &str = "local_storage,indexeddb,file_systems,service_workers,cache_storage,storage_buckets";

impl Page {
    /// The cookies, and the storage of the origin that the page is on.
    pub async fn storage_here(&self) -> Result<Value> {
        let command = GetCookiesParams { browser_context_id: Some(self.context()?) };
        let jar: Value = self.browser.connection.browser().call_as(command).await?;
        let cookies: Vec<_> = jar["cookies"].as_array().into_iter().flatten().map(portable).collect();
        let origin: Option<Value> = self.world().await?.call(SCRIPT, "save", vec![]).await?;
        Ok(json!({ "cookies": cookies, "origins": Vec::from_iter(origin) }))
    }

    /// Also the storage of the origins that the page went through on its way. It leaves the page.
    pub async fn storage(&self) -> Result<Value> {
        let mut state = self.storage_here().await?;
        let mut origins = state["origins"].as_array().cloned().unwrap_or_default();
        let visited = self.state().top_origins.clone();
        for origin in visited.iter().filter(|origin| state["origins"][0]["origin"] != origin.as_str()) {
            origins.extend(self.on_origin::<Option<Value>>(origin, "save", Value::Null).await?);
        }
        state["origins"] = origins.into();
        Ok(state)
    }

    pub async fn restore_storage(&self, state: &Value) -> Result<()> {
        let list = |key: &str| state[key].as_array().into_iter().flatten();
        let cookies = list("cookies").map(|cookie| serde_json::from_value::<CookieParam>(portable(cookie)));
        let cookies =
            cookies.collect::<Result<Vec<_>, _>>().map_err(|_| Error::Refused("a cookie is malformed".into()))?;
        let session_only =
            |cookie: CookieParam| CookieParam { expires: cookie.expires.filter(|time| *time.inner() >= 0.0), ..cookie };
        let cookies: Vec<_> = cookies.into_iter().map(session_only).collect();
        // The browser refuses an empty list.
        if !cookies.is_empty() {
            let command = SetCookiesParams { cookies, browser_context_id: Some(self.context()?) };
            self.browser.connection.browser().call(command).await?;
        }
        let holds = |saved: &Value, key: &str| saved[key].as_array().is_some_and(|items| !items.is_empty());
        for saved in list("origins")
            .filter(|saved| ["localStorage", "sessionStorage", "indexedDB"].iter().any(|key| holds(saved, key)))
        {
            self.on_origin::<()>(saved["origin"].as_str().unwrap_or_default(), "restore", saved.clone()).await?;
        }
        Ok(())
    }

    /// Calls a function in an empty document of `origin`, of which its server hears nothing.
    async fn on_origin<T: serde::de::DeserializeOwned>(&self, origin: &str, function: &str, given: Value) -> Result<T> {
        self.intercept(Mode::Blank).await?;
        self.navigate(&format!("{origin}/.well-known/a11yfarm")).await?;
        self.intercept(Mode::Open).await?;
        self.world().await?.call(SCRIPT, function, vec![given.into()]).await
    }

    /// Makes the page as good as new but for its caches. False if that cannot be vouched for.
    pub(crate) async fn reset(&self) -> Result<bool> {
        // Storage in a frame of another site is partitioned, and out of reach once the frame has gone.
        let Some(origin) = self.state().only_origin() else { return Ok(false) };
        let Some(guard) = self.guard().filter(|guard| !guard.has_muted_sockets()) else { return Ok(false) };
        let before = self.document().number;
        // Whatever the page stores as it leaves must be wiped too, so it leaves first.
        self.world()
            .await?
            .call::<()>(SCRIPT, "leave", vec![])
            .await
            .or_else(|error| if matches!(error, Error::Gone) { Ok(()) } else { Err(error) })?;
        self.until(|state| state.document.number != before).await?;
        self.world().await?.call::<()>(SCRIPT, "wipe", vec![]).await?;
        let root = self.browser.connection.browser();
        let cookies = root.call(ClearCookiesParams { browser_context_id: Some(self.context()?) });
        let data = self.session.call(ClearDataForOriginParams::new(origin, SITE_DATA));
        self.session.send(ResetNavigationHistoryParams::default());
        let was_intercepted = std::mem::take(&mut *lock(&self.events.interception)).is_needed();
        if was_intercepted {
            self.intercept(Mode::Open).await?;
        }
        tokio::try_join!(cookies, data)?;
        guard.forget_failures();
        self.events.state.send_modify(|state| state.start_over());
        Ok(self.is_alive())
    }
}

fn portable(cookie: &Value) -> Value {
    let fields = COOKIE_FIELDS.iter().filter_map(|field| Some(((*field).to_owned(), cookie.get(field)?.clone())));
    Value::Object(fields.filter(|(_, value)| !value.is_null()).collect())
}
