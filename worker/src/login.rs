//! A scan's one login. The first task that needs it runs the steps, and the others wait for what it saves.

use a11yfarm_farm::{Note, decode, store::Keep};
use a11yfarm_proto::{AnalyzeRequest, FORMAT_VERSION, Failure, FailureCode, Login, LoginState, Result};
use a11yfarm_scan::log_in;
use prost::Message;

use crate::Run;

/// The first, and one renewal. More could lock the account.
const MAX_LOGINS: u32 = 2;

impl Run<'_> {
    /// The login for this task, if it takes one, newer than the one that was `lost`.
    pub(crate) async fn login(&self, lost: Option<&LoginState>) -> Result<Option<LoginState>> {
        let site = &self.work.site;
        if self.work.task.page.as_ref().is_some_and(|page| page.logged_in == Some(false)) {
            return Ok(None);
        }
        let Some(login) = &site.login else {
            let saved =
                site.storage_state.clone().map(|storage_state| LoginState { storage_state, ..LoginState::default() });
            return if lost.is_some() {
                Err(self.lost("The saved login has expired. Save a new one with `a11yfarm session`."))
            } else {
                Ok(saved)
            };
        };
        let lost = lost.map_or(0, |lost| lost.generation);
        let (_, mut state) = self.saved_login().await?;
        if state.generation == lost {
            state = self.note("logging-in").alone(self.renew(login, lost)).await?;
        }
        state.failure.take().map_or(Ok(Some(state)), Err)
    }

    async fn saved_login(&self) -> Result<(Note<'_>, LoginState)> {
        let mut note = self.note("login");
        let saved = note.read().await?;
        Ok((note, decode(&saved.unwrap_or_default(), |state: &LoginState| state.format_version)?))
    }

    async fn renew(&self, login: &Login, lost: u32) -> Result<LoginState> {
        let (mut note, saved) = self.saved_login().await?;
        if saved.generation > lost {
            return Ok(saved);
        }
        if saved.generation >= MAX_LOGINS {
            return Err(self
                .lost("The login was renewed once already. See whether a page of the scan logs out, and exclude it."));
        }
        let request =
            AnalyzeRequest { url: login.url.clone(), before: login.steps.clone(), ..self.work.request.clone() };
        let (tab, policy) = (self.tab().await?, &self.work.policy);
        let state = match log_in(&tab, &request, policy, self.worker.scanner.limit(policy)).await {
            Err(failure) if failure.code().is_crash() => return Err(failure),
            // Saved too, so that a wrong password is tried once and not for each page.
            Err(failure) => LoginState { failure: Some(failure), ..LoginState::default() },
            Ok(state) => state,
        };
        let state = LoginState { format_version: FORMAT_VERSION, generation: lost + 1, ..state };
        let keep = Keep::WithJob(&self.attempt.claim.job);
        note.write(state.encode_to_vec(), keep).await?;
        Ok(state)
    }

    fn lost(&self, cause: &str) -> Failure {
        let message = format!("The site asks to log in instead of showing this page. {cause}");
        FailureCode::LoginLost.because(message).during("login", &self.work.request.url)
    }
}
