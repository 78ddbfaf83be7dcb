use a11yfarm_rgaa::{Locale, credit};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub enum Problem {
    Incomplete,
    Refused,
    TooMany,
    Unavailable,
    /// A technical message, in English.
    Other(String),
}

pub fn form(locale: Locale, instance: &str, username: &str, problem: Option<Problem>) -> Markup {
    let heading = locale.pick("Connexion à Ara", "Sign in to Ara");
    let prefix = if problem.is_some() { locale.pick("Erreur : ", "Error: ") } else { "" };
    let invalid = matches!(problem, Some(Problem::Incomplete | Problem::Refused)).then_some("true");
    let described_by = if problem.is_some() { "problem username-hint" } else { "username-hint" };
    let content = html! {
        h1 { (heading) }
        p {
            (locale.pick("Votre mot de passe n’est transmis qu’à ", "Your password is sent only to "))
            strong { (instance) }
            (locale.pick(
                ". a11yfarm ne l’enregistre pas et ne garde qu’un jeton temporaire, sur cet ordinateur.",
                ". a11yfarm does not store it, and keeps only a temporary token on this computer.",
            ))
        }
        @let minutes = super::LOGIN_TIMEOUT.as_secs() / 60;
        p {
            (locale.pick(
                format!("Cette page se ferme au bout de {minutes} minutes. Pour la rouvrir, relancez "),
                format!("This page closes after {minutes} minutes. To open it again, run "),
            ))
            code { "a11yfarm login" } "."
        }
        @if let Some(problem) = &problem {
            p #problem role="alert" { (explain(locale, problem)) }
        }
        form method="post" {
            p.hint { (locale.pick("Les deux champs sont obligatoires.", "Both fields are required.")) }
            label for="username" { (locale.pick("Adresse e-mail", "E-mail address")) }
            p #username-hint .hint {
                (locale.pick(
                    "Celle de votre compte Ara, par exemple nom@exemple.fr",
                    "That of your Ara account, such as name@example.com",
                ))
            }
            input #username name="username" type="email" autocomplete="username" autocapitalize="none" required
                value=(username) aria-describedby=(described_by) aria-invalid=[invalid];
            label for="password" { (locale.pick("Mot de passe", "Password")) }
            input #password name="password" type="password" autocomplete="current-password" required
                aria-describedby=[problem.as_ref().map(|_| "problem")] aria-invalid=[invalid];
            button type="submit" { (locale.pick("Se connecter", "Sign in")) }
        }
    };
    layout(locale, &format!("{prefix}{heading}"), content)
}

fn explain(locale: Locale, problem: &Problem) -> Markup {
    html! {
        @match problem {
            Problem::Incomplete => (locale.pick(
                "Saisissez votre adresse e-mail et votre mot de passe.",
                "Enter your e-mail address and your password.",
            )),
            Problem::Refused => (locale.pick(
                "Adresse e-mail ou mot de passe incorrect. Les majuscules comptent dans les deux, et le compte doit \
                 avoir été validé.",
                "Wrong e-mail address or password. Letter case counts in both, and the account must have been verified.",
            )),
            Problem::TooMany => (locale.pick(
                "Ara a reçu trop de tentatives. Attendez quelques minutes, puis réessayez.",
                "Ara has had too many attempts. Wait a few minutes, then try again.",
            )),
            Problem::Unavailable => (locale.pick(
                "Ara ne répond pas pour le moment. Votre mot de passe n’est pas en cause\u{a0}: réessayez dans un instant.",
                "Ara is not answering at the moment. Your password is not the cause: try again shortly.",
            )),
            Problem::Other(detail) => {
                (locale.pick("La connexion n’a pas abouti. ", "Signing in did not succeed. "))
                span lang="en" { (detail) }
            }
        }
    }
}

/// `is_overridden`: the settings give an account, which goes before a saved one.
pub fn success(locale: Locale, username: &str, is_overridden: bool) -> Markup {
    let heading = locale.pick("Connexion réussie", "You are signed in");
    let content = html! {
        h1 { (heading) }
        @if is_overridden {
            p {
                (locale.pick("La connexion de ", "The login of ")) strong { (username) }
                (locale.pick(" est enregistrée, mais a11yfarm utilisera le compte de ", " is saved, but a11yfarm will use the account of "))
                code { "ARA_AUTH_TOKEN" } (locale.pick(" tant que cette variable est définie.", " for as long as that variable is set."))
            }
        } @else {
            p { (locale.pick("a11yfarm utilise désormais le compte ", "a11yfarm now uses the account ")) strong { (username) } "." }
        }
        p { (locale.pick("Vous pouvez fermer cet onglet.", "You can close this tab.")) }
    };
    layout(locale, heading, content)
}

pub fn not_found(locale: Locale) -> Markup {
    let heading = locale.pick("Page introuvable", "Page not found");
    let content = html! {
        h1 { (heading) }
        p {
            (locale.pick(
                "Cette adresse est inexacte ou a déjà servi. Pour en obtenir une autre, lancez ",
                "This address is wrong or has been used. For a new one, run ",
            ))
            code { "a11yfarm login" } "."
        }
    };
    layout(locale, heading, content)
}

fn layout(locale: Locale, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang=(locale.as_str()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " – a11yfarm" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header role="banner" { p { "a11yfarm" } }
                main role="main" { (content) }
                footer role="contentinfo" { p { (credit(locale)) } }
            }
        }
    }
}
