//! Whether the page that an address led to is really a login page.

use serde::Deserialize;
use url::Url;

use crate::{
    address::{hash_route, parts},
    is_same_place, page_key,
    text::words,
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

/// What a page shows of a login form.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Form {
    /// The visible ones, anywhere on the page.
    pub password_fields: usize,
    /// The form of the first has a field for a name too, unlike one that only confirms a password.
    pub asks_who: bool,
    /// The types and names of that form's fields.
    pub fields: String,
    /// The page's own content, which a box in its header is not, has a short form with one password field.
    pub asks_password: bool,
    /// It has one field, for a user's name: the password comes next.
    pub asks_name_first: bool,
    /// That field says so with `autocomplete`.
    pub wants_username: bool,
    /// The page's title and its first heading.
    pub headings: String,
    /// Those of the form.
    pub buttons: String,
    /// How many text fields its own content has beside the form.
    pub other_fields: i32,
    /// How many characters its own content has beside the form.
    pub other_characters: usize,
}

/// A login page has little to say beside its form, and less if only its button calls it one, and next to nothing if
/// nothing does.
const SHORT: usize = 1000;
const BRIEF: usize = 500;
const BARE: usize = 200;

/// How a login form came to stand where a page was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wall {
    Redirected,
    /// At the address itself. If the server sent it so to a caller with no session, it is simply that address's page.
    InPlace,
}

pub fn wall(requested: &Url, landed: &Url, form: &Form) -> Option<Wall> {
    if names_login(requested) {
        return None;
    }
    let (is_short, is_bare) = (form.other_characters < SHORT, form.other_characters < BARE);
    let is_labelled =
        (says_login(&form.headings) && is_short) || (says_login(&form.buttons) && form.other_characters < BRIEF);
    if is_same_place(requested, landed) && !names_login(landed) {
        return (form.asks_password && form.asks_who && is_labelled && form.other_fields <= 0).then_some(Wall::InPlace);
    }
    let leads_back =
        landed.query_pairs().any(|(name, _)| regex!(r"(?i)^(next|return|redirect|continue)").is_match(&name));
    let is_wall = if form.asks_password {
        names_login(landed) || leads_back || is_labelled || (is_bare && !says_sign_up(&form.buttons))
    } else {
        // Single sign-on starts with a name, or with a button alone.
        is_short && (names_login(landed) || (form.asks_name_first && (is_labelled || (form.wants_username && is_bare))))
    };
    is_wall.then_some(Wall::Redirected)
}

/// Whether a page's name is that of a login form, as "Login history" is not.
pub fn is_login_name(name: &str) -> bool {
    let name = words(name);
    let core = regex!(r"^(page|formulaire|ecran)( de| d)? |^(se|me) | (page|form|screen)$").replace_all(&name, "");
    says_login(&core) && (!core.contains(' ') || regex!(r"^((log|sign) (in|on)|iniciar sesion)$").is_match(&core))
}

fn says_sign_up(text: &str) -> bool {
    regex!(r"\b(sign ?up|regist\w+|create|join|creer|inscri\w+)\b").is_match(&words(text))
}

/// Whether a title or a button speaks of logging in.
fn says_login(text: &str) -> bool {
    let login = regex!(concat!(
        r"\b((log|sign) ?(in|on)|connexion|connecter|connectez|identifi(ez|er|cation)|authenti\w+|anmeld\w+|einloggen",
        r"|inloggen|inicia(r)? (la )?sesion|iniciar sessao|accedi|entrar|zaloguj|logga in|войти|вход)\b",
        r"|ログイン|サインイン|登录|登入|로그인"
    ));
    login.is_match(&words(text))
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
