//! The pages that the RGAA wants in every sample, and how a site names them.

use std::sync::LazyLock;

use a11yfarm_rgaa::Locale;
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Contact,
    LegalNotice,
    Accessibility,
    SiteMap,
    Help,
    Login,
}

impl Purpose {
    pub const ALL: [Self; 6] =
        [Self::Contact, Self::LegalNotice, Self::Accessibility, Self::SiteMap, Self::Help, Self::Login];

    pub fn name(self, locale: Locale) -> &'static str {
        match self {
            Self::Contact => locale.pick("Contact", "Contact"),
            Self::LegalNotice => locale.pick("Mentions légales", "Legal notice"),
            Self::Accessibility => locale.pick("Accessibilité", "Accessibility"),
            Self::SiteMap => locale.pick("Plan du site", "Site map"),
            Self::Help => locale.pick("Aide", "Help"),
            Self::Login => locale.pick("Authentification", "Login"),
        }
    }

    /// The whole of a link's name, a heading or the last part of an address. « Aide au logement » is not the help.
    fn pattern(self) -> &'static str {
        match self {
            Self::Contact => {
                r"((nous )?contacte[rz]( nous)?|contacts?( us)?|nous (é|e)crire|(é|e)crivez nous|formulaire de contact|get in touch)"
            }
            Self::LegalNotice => {
                r"((mentions|informations|infos) l(é|e)gales( et .*)?|mentions|legal( notices?| information)?|imprint)"
            }
            Self::Accessibility => {
                r"((d(é|e)claration (d )?)?accessibilit(é|e)( (non|partiellement|totalement) conforme)?|accessibility( statement)?)"
            }
            Self::SiteMap => r"(plan (d[ue] )?site|site ?map)",
            Self::Help => {
                r"((besoin d |centre d )?aide( et contact| en ligne)?|faq|foire aux questions|questions fr(é|e)quentes|assistance|help( cent(er|re))?|support)"
            }
            Self::Login => r"(connexion|se connecter|s identifier|identification|authentification|log ?in|sign ?in)",
        }
    }

    pub fn is_named_by(self, words: &str) -> bool {
        static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
            Purpose::ALL
                .map(|purpose| Regex::new(&format!("^{}$", purpose.pattern())).expect("the tests use every pattern"))
        });
        let lower = words.to_lowercase();
        let words: Vec<_> = lower.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        PATTERNS[self as usize].is_match(&words.join(" "))
    }
}
