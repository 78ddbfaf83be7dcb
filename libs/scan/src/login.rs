//! Runs a scan's login steps, and saves what the site then keeps in the browser.

use std::time::Duration;

use a11yfarm_browser::{Error, Page};
use a11yfarm_proto::{AnalyzeRequest, FailureCode, LoginState, Policy, Result};
use tokio::time::{Instant, timeout};

use crate::{
    Redactor, arrive,
    landing::{self, LoginForm},
    steps,
};

/// How long a login form may stay after the last step before the login counts as refused.
const FORM_LIMIT: Duration = Duration::from_secs(5);
/// A shorter value that is no password, such as the user `admin`, would blot out ordinary words.
const MIN_SECRET: usize = 8;

/// `request` holds the login's address and steps.
pub async fn log_in(page: &Page, request: &AnalyzeRequest, policy: &Policy, limit: Duration) -> Result<LoginState> {
    let run = async {
        arrive::open(page, request, policy, None, Instant::now() + limit).await?;
        let mut state = LoginState::default();
        for (index, step) in request.before.iter().enumerate() {
            steps::run(page, index, step, limit).await?;
            if step.action == "fill" {
                let is_password = landing::ask(page, "isPasswordFocused").await.unwrap_or(true);
                state
                    .secrets
                    .extend((is_password || step.value().len() >= MIN_SECRET).then(|| step.value().to_owned()));
                if is_password {
                    state.form = landing::ask::<LoginForm>(page, "loginForm").await.unwrap_or_default().fields;
                }
            }
        }
        let give_up = Instant::now() + FORM_LIMIT.min(limit);
        loop {
            page.ready(Instant::now() + limit).await?;
            let form = landing::ask::<LoginForm>(page, "loginForm").await;
            match form {
                Ok(form) if form.password_fields == 0 || form.fields != state.form => break,
                _ if Instant::now() < give_up => tokio::time::sleep(Duration::from_millis(100)).await,
                _ => {
                    return Err(Error::Refused(
                        "the login form is still there. Check the user and the password.".into(),
                    ));
                }
            }
        }
        Ok(LoginState { storage_state: page.storage().await?.to_string(), ..state })
    };
    let outcome = timeout(limit * 3 + steps::allowance(&request.before, limit), run).await;
    outcome.unwrap_or_else(|_| Err(Error::Refused("it took too long.".into()))).map_err(|error| {
        let mut failure = error.or_named(FailureCode::LoginFailed);
        if !failure.code().is_crash() {
            failure =
                FailureCode::LoginFailed.because(format!("The login at {} failed: {}", request.url, failure.message));
        }
        failure.step = Some("login".into());
        Redactor::new(request, None).failure(&mut failure);
        failure
    })
}
