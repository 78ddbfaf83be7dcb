use a11yfarm_site::secret::{masked, public_address};
use proptest::prelude::*;

use crate::{seeded, url};

#[test]
fn a_public_address_keeps_what_names_the_page_and_no_secret() {
    for (given, public) in [
        ("https://ada:sesame@example.org/a", "/a"),
        ("/a?lang=fr&token=1&id=12", "/a?lang=fr&id=12"),
        ("/a?X-Amz-Signature=ab12&email=ada%40example.org", "/a"),
        ("/a;jsessionid=0A1B2C?page=2", "/a?page=2"),
        ("/a#access_token=abc", "/a"),
        (
            "/a?next=%2Fdoc%3Ftoken%3Dabc&page_access_token=abc&pageToken=abc&to=%2Fb%3Fq%3D1",
            "/a?pageToken=abc&to=%2Fb%3Fq%3D1",
        ),
        ("/#/orders?sort=date&apiKey=abc", "/#/orders?sort=date"),
        ("/reset-password/Zx81kQp0Lm44vTq9Rb27", "/reset-password/%E2%80%A6"),
        (
            "/articles/2026-12-the-pool-opens-again?q=horaires&code=75001",
            "/articles/2026-12-the-pool-opens-again?q=horaires&code=75001",
        ),
    ] {
        assert_eq!(public_address(&url(given)), url(public).as_str());
    }
    assert_eq!(masked(r#"<a href="/f?id=2&amp;sig=abc">"#), r#"<a href="/f?id=2&amp;sig=…">"#);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_token_is_never_public(token in "[a-zA-Z0-9]{12,40}", lead in "[?#]|\\?a=1&|#/a\\?", tail in "(&[a-z]{1,5}=[a-z]{0,5}){0,3}") {
        let address = url(&format!("/a{lead}token={token}{tail}"));
        let public = public_address(&address);
        prop_assert!(!public.contains(&token) && !masked(address.as_str()).contains(&token));
        prop_assert_eq!(public_address(&url(&public)), public);
    }
}
