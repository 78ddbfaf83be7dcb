//! Whether a page of a logged-in scan is really the login page.

use url::Url;

use crate::{
    address::{hash_route, parts},
    page_key,
};

#[derive(Clone, Copy, Debug)]
pub struct Landing<'a> {
    pub requested: &'a Url,
    /// After all redirects, those made by scripts included.
    pub landed: &'a Url,
    /// Where the login steps start; unknown with a saved state.
    pub login: Option<&'a Url>,
    pub status: u16,
    /// Visible ones. A login form has one; a form to choose a password has more.
    pub password_fields: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lost {
    No,
    /// A login form shown in place of the page looks like a page that asks to confirm a password. To settle it, load
    /// a page that had no password field while logged in.
    Maybe,
    Yes,
}

pub fn looks_lost(landing: &Landing) -> Lost {
    let Landing { requested, landed, login, status, password_fields } = *landing;
    let is_login = |url: &Url| login.is_some_and(|login| is_at(url, login));
    let has_form = password_fields == 1;
    // Where the form is on the home page, that address also serves those who are logged in.
    let is_home = landed.path() == "/" && landed.query().is_none() && hash_route(landed).is_none();
    let moved = page_key(requested) != page_key(landed);
    let asked_for_login = names_login(requested) || is_login(requested);
    let asks_password = regex!(r"\b(password|mot de passe|mdp|passwort|register|sign ?up|inscription)\b");

    if status == 401 || (status == 403 && has_form && !asked_for_login) {
        Lost::Yes
    } else if names_login(requested) && (has_form || !moved || names_login(landed)) {
        Lost::No
    } else if moved && !asked_for_login && (names_login(landed) || (is_login(landed) && (has_form || !is_home))) {
        Lost::Yes
    } else if !has_form || parts(landed).iter().any(|part| asks_password.is_match(part)) {
        Lost::No
    } else if landed.host() != requested.host() || (moved && is_home) {
        Lost::Yes
    } else {
        Lost::Maybe
    }
}

/// Whether `url` is `page`, perhaps with more parameters such as `?next=`.
fn is_at(url: &Url, page: &Url) -> bool {
    let place = |url: &Url| {
        let route = hash_route(url).and_then(|route| route.split('?').next()).map(str::to_owned);
        (url.origin(), url.path().trim_end_matches('/').to_owned(), route)
    };
    place(url) == place(page) && page.query_pairs().all(|pair| url.query_pairs().any(|other| other == pair))
}

fn names_login(url: &Url) -> bool {
    let page = regex!(concat!(
        r"^((wp|user|admin|account|sso) ?)?(log ?(in|on)|sign ?(in|on)|(se )?connecter|connexion|authenticate",
        r"|authentification|identification|authorize|anmelden|anmeldung|inloggen|iniciar sesion|accedi",
        r"|session (expired|expiree))( form| page)?$"
    ));
    let mut place = url.clone();
    // Only the value of a routing parameter names the page: `?from=login` does not.
    let routes = url.query_pairs().filter(|(name, _)| regex!("^(page|p|r|route|action|view|do)$").is_match(name));
    place.set_query(Some(&routes.map(|(_, value)| value).collect::<Vec<_>>().join("&")));
    parts(&place).iter().any(|part| page.is_match(part))
        || regex!(r"/sessions?/new$|/openid-connect/auth$|/saml2?/(sso|login)").is_match(url.path())
}
