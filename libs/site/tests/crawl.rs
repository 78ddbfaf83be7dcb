use std::collections::HashSet;

use a11yfarm_site::{
    Robots, Scope,
    crawl::{Link, Skip, follow, shape},
};
use proptest::prelude::*;

use crate::{seeded, url};

fn decide(address: &str, text: &str, download: bool, rel: &str) -> Result<url::Url, Skip> {
    let scope = Scope {
        exclude: vec!["/old".parse().unwrap()],
        rewrite: vec!["prod.fr=example.org".parse().unwrap(), "example.org".parse().unwrap()],
        ..Scope::default()
    };
    let robots = Robots::new(b"User-agent: *\nDisallow: /private");
    follow(
        &Link { url: &url(address), names: &[text.to_owned()], guard: None, download, rel },
        &url("/").origin(),
        &scope,
        &robots,
    )
}

#[test]
fn links_are_skipped_with_a_reason() {
    for (addresses, reason) in [
        ("mailto:a@example.org javascript:void(0) blob:https://example.org/1", Skip::NotWeb),
        ("//other.fr/ http://example.org/ //example.org:81/", Skip::OtherOrigin),
        (&format!("/{}", "a".repeat(9000)), Skip::TooLong),
        ("/old/a", Skip::OutOfScope),
        ("/a.pdf", Skip::NotAPage("a PDF document")),
        ("/private/a", Skip::Robots),
        ("/a/b/a/b/a/b", Skip::Repeats),
        ("/logout /users/sign_out /Account/LogOff.aspx /d%C3%A9connexion /se-deconnecter /abmelden", Skip::LogsOut),
        ("/wp-login.php?action=logout /?logout /#/logout /session/destroy /doLogout.do /cerrar-sesion", Skip::LogsOut),
        ("/items/3/delete /?action=supprimer&id=2 /deleteUser /order/1/cancel /a?_wpnonce=1", Skip::Destructive),
    ] {
        addresses.split(' ').for_each(|address| assert_eq!(decide(address, "", false, ""), Err(reason), "{address}"));
    }
    for text in ["Log out", " Se\u{a0}déconnecter ", "DÉCONNEXION (Ada)", "Sign out of your account", "Salir", "Выйти"]
    {
        assert_eq!(decide("/x", text, false, ""), Err(Skip::LogsOut), "{text}");
    }
    for text in ["Delete", "Supprimer mon compte", "Se désabonner", "Konto löschen"] {
        assert_eq!(decide("/x", text, false, ""), Err(Skip::Destructive), "{text}");
    }
    assert_eq!(decide("/x", "", true, ""), Err(Skip::NotAPage("a download")));
    assert_eq!(decide("/x", "", false, "noopener NoFollow"), Err(Skip::NoFollow));
}

#[test]
fn pages_that_only_resemble_actions_are_followed() {
    for (address, text) in [
        ("/blog/outdoor", "Blog outdoor"),
        ("/catalog-outlet", "Design office"),
        ("/droit-a-la-deconnexion", "Le droit à la déconnexion"),
        ("/blog/remove-stains", "How to remove flour stains from an apron"),
        ("/help/how-to-delete-your-account", "How to delete your account"),
        ("/connexion", "Se connecter"),
        ("/list", "Annuler"),
        ("/2001/01/01/01", ""),
        ("/#/route", ""),
    ] {
        assert_eq!(decide(address, text, false, ""), Ok(url(address)));
    }
    assert_eq!(decide("https://prod.fr/a#top", "", false, ""), Ok(url("/a")));
}

/// How many of 300 addresses a crawl visits. `N` counts up, while `Y` and `M` go through the months.
fn visited(family: &str) -> usize {
    let addresses = (0..300).map(|n| {
        let (year, month) = ((2026 + n / 12).to_string(), (n % 12 + 1).to_string());
        url(&family.replace('N', &(1900 + n).to_string()).replace('Y', &year).replace('M', &month))
    });
    let mut counts = std::collections::HashMap::new();
    let within_cap = |address: &url::Url| {
        let shape = shape(address);
        let count = counts.entry(shape.template).and_modify(|count| *count += 1).or_insert(1);
        shape.cap.is_none_or(|cap| *count <= cap)
    };
    addresses.filter(within_cap).collect::<HashSet<_>>().len()
}

#[test]
fn endless_families_are_capped_and_articles_are_not() {
    for (families, expected) in [
        ("/events/Y/M /events/Y-M-01/ /e?month=N /e?d=Y-M /calendar?m=N /calendar/N /#/agenda/Y/M /e?id=4&year=N", 12),
        ("/list?page=N /list/page/N /shop?colour=cN&sort=M", 50),
        ("/article/N /?p=N /view?id=N&lang=fr /Y/M/post-N /Y/M/N /agenda/concert-N /index.php?page=aN /Y-M-01-aN", 300),
    ] {
        families.split(' ').for_each(|family| assert_eq!(visited(family), expected, "{family}"));
    }
    assert_eq!(shape(&url("/article/123")).template, "https://example.org/article/{n}");
    assert_eq!(shape(&url("/agenda/mars-2026?vue=a")).template, "https://example.org/agenda/{date}");
    assert_eq!(shape(&url("/shop?rye=1")), shape(&url("/shop?oat=1&sliced=1")));
}

#[test]
fn a_route_is_made_by_identifiers_and_never_by_words() {
    let route_of = |address: &str| a11yfarm_site::crawl::route(&url(address));
    for (addresses, route) in [
        (
            "/orders/7 /orders/2001/ /orders/ORD-17 /orders/V1StGXR8_Z5jdHi6B /orders/550e8400-e29b-41d4-a716-446655440000",
            "/orders/ID",
        ),
        ("/shop/48213-blue-lamp.html /shop/desk-p10482", "/shop/ID"),
        ("/users/4/posts/19/edit", "/users/ID/posts/ID/edit"),
        ("/questions/123/how-to-begin", "/questions/ID/SLUG"),
        ("/order?id=12", "/order?id=ID"),
        ("/orders/7?tab=notes", "/orders/ID with parameters"),
        ("/#/orders/7", "/#/orders/ID"),
    ] {
        addresses.split(' ').for_each(|address| assert_eq!(route_of(address).as_deref(), Some(route), "{address}"));
    }
    let others = "/docs/install /docs/01-intro /api/v2 /blog/review-of-2024 /auth/oauth2 /list/page/3 /list?page=3 \
                  /agenda/2026/03 /2026/03/14/first-post /?p=12 /index.php?id=12";
    others.split(' ').for_each(|address| assert_eq!(route_of(address), None, "{address}"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_followed_link_stays_on_the_origin(address in "(https?://|//|/)?(example.org|prod.fr|2026|[a-cé/@:?#.!%-]){0,8}", text in "\\PC{0,12}") {
        if let Ok(target) = url("/").join(&address) && let Ok(next) = decide(target.as_str(), &text, false, "") {
            prop_assert_eq!(next.origin(), url("/").origin());
            prop_assert!(shape(&next).template.starts_with("https://example.org/"));
        }
    }
}
