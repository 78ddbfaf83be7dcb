//! Runs a scan's login steps, and saves what the site then keeps in the browser.

use std::time::Duration;

use a11yfarm_browser::{Error, Page};
use a11yfarm_proto::{AnalyzeRequest, FailureCode, LoginState, Policy, Result};
use a11yfarm_site::login::Form;
use tokio::time::{Instant, timeout};

use crate::{
    act::steps,
    arrive, landing,
    redact::{MIN_OTHER, Redactor},
};

/// How long a login form may stay after the last step before the login counts as refused.
const FORM_LIMIT: Duration = Duration::from_secs(5);
const STILL_THERE: &str = "the login form is still there. Check the user and the password.";

/// `request` holds the login's address and steps.
pub async fn log_in(page: &Page, request: &AnalyzeRequest, policy: &Policy, limit: Duration) -> Result<LoginState> {
    let run = async {
        arrive::open(page, request, policy, None, Instant::now() + limit).await?;
        let mut state = LoginState::default();
        for (index, step) in request.before.iter().enumerate() {
            if let Err(mut failure) = steps::run(page, index, step, limit).await {
                let has_waited_in_vain = !step.acts() && failure.code() == FailureCode::StepFailed;
                if has_waited_in_vain && shows_form(page, &state).await.unwrap_or(false) {
                    failure.message = format!("{STILL_THERE} {}", failure.message);
                }
                return Err(failure.into());
            }
            if step.is_fill() {
                let is_password = steps::filled_secret(page, step, limit).await;
                state.secrets.extend((is_password || step.value().len() >= MIN_OTHER).then(|| step.value().to_owned()));
                let form = landing::ask::<Form>(page, "loginForm").await.unwrap_or_default();
                if is_password && form.password_fields > 0 {
                    state.form = form.fields;
                }
            }
        }
        let give_up = Instant::now() + FORM_LIMIT.min(limit);
        loop {
            page.ready(Instant::now() + limit).await?;
            match shows_form(page, &state).await {
                Ok(false) => break,
                _ if Instant::now() < give_up => tokio::time::sleep(Duration::from_millis(100)).await,
                _ => return Err(Error::Refused(STILL_THERE.into())),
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

/// Whether the page still shows the form that took the password.
async fn shows_form(page: &Page, state: &LoginState) -> a11yfarm_browser::Result<bool> {
    let form = landing::ask::<Form>(page, "loginForm").await?;
    Ok(form.password_fields > 0 && form.fields == state.form)
}
