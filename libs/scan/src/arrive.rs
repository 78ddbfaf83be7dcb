//! Readies a fresh page for a request, and opens its address. An attached tab is there already.

use a11yfarm_browser::{Error, Page, Ready, Result};
use a11yfarm_proto::{AnalyzeRequest, Failure, FailureCode, LoginState, Policy};
use tokio::time::{Instant, timeout_at};

pub async fn prepare(page: &Page, request: &AnalyzeRequest, policy: &Policy, login: Option<&LoginState>) -> Result<()> {
    page.allow(policy.allowed_hosts.iter().filter_map(|rule| rule.parse().ok()).collect());
    let mut conditions = request.conditions();
    if policy.audit_type.is_some() {
        // A site that negotiates is audited in the language of those whom the RGAA protects.
        conditions.language = Some("fr-FR".to_owned());
    }
    page.set_conditions(&conditions);
    let (width, height) = request.viewport();
    page.set_viewport(width, height).await?;
    if let Some(login) = login {
        let refused =
            |why: String| FailureCode::LoginFailed.because(format!("The saved login could not be restored: {why}."));
        let state = serde_json::from_str(&login.storage_state).map_err(|_| refused("it is not JSON".into()))?;
        page.restore_storage(&state).await.map_err(|error| match error {
            Error::Refused(why) => refused(why).into(),
            other => other,
        })?;
    }
    for (index, cookie) in request.cookies.iter().enumerate() {
        page.set_cookie(cookie).await.map_err(|error| match error {
            Error::Refused(_) => {
                let problem =
                    format!("the browser refused the cookie {}; check its domain, path and secure", cookie.name);
                Failure::invalid(&format!("cookies[{index}]"), problem).into()
            }
            other => other,
        })?;
    }
    if !request.headers.is_empty() || request.http_auth.is_some() {
        let site = request.url.parse().map_err(|error| Failure::invalid("url", error))?;
        page.set_credentials(site, request.headers.clone(), request.http_auth.clone()).await?;
    }
    if policy.audit_type.is_some() {
        page.watch_closely().await?;
    }
    Ok(())
}

pub async fn open(
    page: &Page,
    request: &AnalyzeRequest,
    policy: &Policy,
    login: Option<&LoginState>,
    deadline: Instant,
) -> Result<Ready> {
    if page.is_attached() {
        if !request.before.is_empty() {
            page.act_as_focused().await?;
        }
        return page.ready(deadline).await;
    }
    let open = async {
        prepare(page, request, policy, login).await?;
        page.navigate(&request.url).await
    };
    let Ok(opened) = timeout_at(deadline, open).await else { return Err(page.why_not_ready(0).await) };
    opened.map_err(|error| error.or_named(FailureCode::NavigationFailed))?;
    page.ready(deadline).await
}
