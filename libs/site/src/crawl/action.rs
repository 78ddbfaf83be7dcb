//! Links that do something when followed.
//!
//! An action is named in a few words, and an article about it in many: that is how the two are told apart.

use url::Url;

use super::Skip;
use crate::{address::parts, text::words};

pub fn of(url: &Url, names: &[String]) -> Option<Skip> {
    let (parts, names) = (parts(url), names.iter().map(|name| words(name)).collect::<Vec<_>>());
    // Rails and others log out at `/session/destroy`.
    let ends_session = regex!(r"\b(sessions? (end|destroy|close|kill)|(end|destroy|close|kill) ?session)\b");
    if parts.iter().chain(&names).any(|phrase| logs_out(phrase)) || ends_session.is_match(&parts.join(" ")) {
        return Some(Skip::LogsOut);
    }
    // A link that carries a token against request forgery is an action by the site's own account.
    let token = regex!(r"(?i)^_*(wpnonce|sesskey|csrf.*|xsrf.*|authenticity_token|add[-_]to[-_]cart)$");
    let is_destructive = url.query_pairs().any(|(name, _)| token.is_match(&name))
        || (!is_article(url, &parts, &names)
            && parts.iter().any(|part| length(part) <= 2 && (destroys(part) || cancels(part))))
        || names.iter().any(|name| names_action(name));
    is_destructive.then_some(Skip::Destructive)
}

/// A slug of two words, straight under a blog, behind a link that reads as a title.
fn is_article(url: &Url, parts: &[String], names: &[String]) -> bool {
    let [.., section, slug] = parts else { return false };
    let is_editorial = regex!("^(blog|news|actualites?|magazine|guides?)$").is_match(section);
    let is_title = !names.is_empty() && names.iter().all(|name| length(name) > 5);
    is_editorial && is_title && length(slug) == 2 && url.query().is_none()
}

fn names_action(name: &str) -> bool {
    // These scripts put no space between words.
    let is_short_verb =
        name.chars().count() <= 10 && regex!("削除|退会|解約|删除|刪除|移除|注销|삭제|탈퇴").is_match(name);
    (length(name) <= 4 && name.split(' ').take(2).any(destroys) && !name.starts_with("comment "))
        || regex!("^(add to (cart|basket)|ajouter au panier|vider (le|mon) panier)$").is_match(name)
        || is_short_verb
}

fn length(phrase: &str) -> usize {
    phrase.split(' ').filter(|word| word.contains(char::is_alphabetic)).count()
}

fn logs_out(phrase: &str) -> bool {
    let anywhere = regex!(concat!(
        r"\b((do|user|sso|saml|admin|account)?(log|sign) ?(me )?(out|off)(user|action)?[0-9]*",
        r"|end (my |the |your )?session|(se)?deconne(xion|ction|cter|ctez|cte)|(fermer|quitter|terminer) (la|ma|votre) session|fin de session",
        r"|abmelden|abmeldung|ausloggen|cerrar (la )?sesion|desconectar(se)?|disconnetti(ti)?|uitloggen|afmelden",
        r"|(terminar|encerrar) sessao|wyloguj|logga ut|logg ut|log ud|выйти)\b|ログアウト|サインアウト|退出登录|登出|로그아웃"
    ));
    let alone = regex!("^(disconnect|deco|exit|quit|quitter|salir|sair|esci|выход|退出)$");
    // "Le droit à la déconnexion" is a subject.
    let is_subject = phrase.contains("la deconnexion");
    alone.is_match(phrase) || (length(phrase) <= 6 && anywhere.is_match(phrase) && !is_subject)
}

fn destroys(phrase: &str) -> bool {
    let verbs = regex!(concat!(
        r"\b(delete|remove|destroy|erase|purge|revoke|deactivate|unsubscribe",
        r"|supprimer|effacer|desactiver|revoquer|resilier|desabonner|desinscrire|desinscription|desabonnement",
        r"|loe?schen|entfernen|abbestellen|eliminar|borrar|excluir|elimina|cancella|verwijderen)\b"
    ));
    verbs.is_match(phrase)
}

/// Only in an address: as text, these mostly lead back to the previous page.
fn cancels(part: &str) -> bool {
    regex!("^(cancel|annuler|disable|trash|del|suppr|suppression|retirer|vider)$").is_match(part)
}
