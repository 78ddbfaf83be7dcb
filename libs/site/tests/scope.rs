use std::time::{Duration, UNIX_EPOCH};

use a11yfarm_site::{Pattern, Rewrite, Robots, Scope, not_a_page, page_key, retry_after};
use proptest::prelude::*;

use crate::{as_saved, assert_says, seeded, url};

#[test]
fn patterns_match_what_they_say() {
    for (pattern, matching, others) in [
        ("/blog", "/blog /blog/a/b /blog?p=2 /blog#top", "/blogs /fr/blog /Blog"),
        ("/blog/*", "/blog/ /blog/a/b", "/blog"),
        ("/blog/", "/blog/ /blog/a", "/blog"),
        ("/", "/ /?a=1", "/a"),
        ("*.php", "/a/b.php /b.php?x=1", "/b.phps /aphp"),
        ("?sort=", "/a?sort=up", "/asort=up"),
        ("example", "/an-example", "/"),
        ("/été", "/%C3%A9t%C3%A9", "/ete"),
        ("/#/admin", "/#/admin/users", "/#/home"),
        ("https://example.org/fr", "/fr/a", "http://example.org/fr //b.fr/fr"),
        ("example.org/fr/*", "/fr/a http://example.org/fr/", "//b.fr/example.org/fr/"),
        (r"re:^/(fr|en)/\d+$", "/fr/1", "/de/1 /fr/1/a"),
        ("re:^http:", "http://example.org/", "/"),
    ] {
        let parsed: Pattern = pattern.parse().unwrap();
        matching.split(' ').for_each(|path| assert!(parsed.matches(&url(path)), "{pattern} {path}"));
        others.split(' ').for_each(|path| assert!(!parsed.matches(&url(path)), "{pattern} {path}"));
    }
    for (pattern, cause) in [("", "empty"), ("re:(", "unclosed group"), ("^/a$", "put re: in front")] {
        assert_says(pattern.parse::<Pattern>().unwrap_err(), cause);
    }
}

#[test]
fn hosts_are_rewritten() {
    for (rule, from, to) in [
        ("a.fr=b.fr", "https://a.fr:8443/x?y#/z", "https://b.fr/x?y#/z"),
        ("https://A.fr/ = http://b.fr:81", "http://a.fr/x", "http://b.fr:81/x"),
        ("a.fr=b.fr", "https://www.a.fr/", "https://www.a.fr/"),
        ("a.fr:81=b.fr", "https://a.fr/", "https://a.fr/"),
        ("localhost:3000", "https://me:secret@a.fr//x", "http://localhost:3000//x"),
    ] {
        let scope = Scope { rewrite: vec![rule.parse().unwrap()], ..Scope::default() };
        assert_eq!(scope.rewritten(&url(from)).as_str(), to);
    }
    for rule in ["", "a.fr=", "=b.fr", "a.fr=b.fr/path", "ftp://b.fr"] {
        assert_says(rule.parse::<Rewrite>().unwrap_err(), "FROM=TO");
    }
}

#[test]
fn each_line_is_one_page_and_no_two_lines_are() {
    let pages = [
        "/ /index.html /#top /#/ /#! /? https://EXAMPLE.org:443 /?utm_source=a&fbclid=b /;jsessionid=1 /?PHPSESSID=1",
        "/é~ /%c3%a9%7E",
        "/?a=1&b=2 /?b=2&a=1&gclid=x",
    ];
    let alone = "/#/a /#/b /#!a /a /a/ /A /a/b /a%2Fb /myindex.html /my /?sid=1 /?ref=1 /?a=1&a=2 /?a=2&a=1 \
                 /?a=1%26b=2 http://example.org/ //www.example.org/ //example.org:81/";
    let mut seen = std::collections::HashSet::new();
    for line in pages.into_iter().chain(alone.split(' ')) {
        let keys: Vec<_> = line.split(' ').map(|address| page_key(&url(address))).collect();
        assert!(keys.iter().all(|key| *key == keys[0]), "{keys:?}");
        assert!(seen.insert(keys[0].clone()), "{line}");
    }
}

#[test]
fn files_are_told_from_pages() {
    for file in ["/a.PDF?v=2", "/a.tar.gz", "/a.docx;jsessionid=1", "/a.mp4", "/dist/a.js"] {
        assert!(not_a_page(&url(file)).is_some(), "{file}");
    }
    for page in ["/", "/a.html", "/a.php?f=a.pdf", "/a.pdf/", "/v1.2", "/topics/node.js", "/wiki/File:A.png", "//a.zip"]
    {
        assert_eq!(not_a_page(&url(page)), None, "{page}");
    }
}

#[test]
fn robots_rules_for_our_agent() {
    let text = "User-agent: *\nDisallow: /\n\nUser-Agent: A11yFarm\nDisallow: /private\nAllow: /private/open\n\
                Disallow: /*.php$\nDisallow: /%c3%a9\nCrawl-delay: 1.5\nSitemap: https://example.org/s.xml\n";
    for bytes in as_saved(text) {
        let robots = Robots::new(&bytes);
        let allowed = ["/", "/private/open/a", "/a.php?x", "/private", "/%70rivate", "/a.php#top", "/é"];
        assert_eq!(allowed.map(|path| robots.allows(&url(path))), [true, true, true, false, false, false, false]);
        assert_eq!(robots.sitemaps(), ["https://example.org/s.xml"]);
    }
    assert!(Robots::new(b"<html>Not found</html>").allows(&url("/a")));
    let huge_rule = format!("User-agent: *\nDisallow: /{}$\nDisallow: /b\nCrawl-delay: inf", "a*".repeat(2000));
    let robots = Robots::new(huge_rule.as_bytes());
    assert!(!robots.allows(&url("/b")));
}

#[test]
fn retry_after_in_seconds_or_as_a_date() {
    let now = UNIX_EPOCH + Duration::from_secs(60);
    for (header, seconds) in [
        (" 120 ", Some(120)),
        ("Thu, 01 Jan 1970 00:01:30 GMT", Some(30)),
        ("Thu, 01 Jan 1970 00:00:00 GMT", Some(0)),
        ("99999999999999999999999", Some(u32::MAX.into())),
        ("-1", None),
        ("soon", None),
    ] {
        assert_eq!(retry_after(header, now), seconds.map(Duration::from_secs), "{header}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_key_is_its_own_key(path in "/x(%[0-9a-fA-F]{0,2}|[a-cé/?&=#!]|utm_a){0,10}") {
        let key = page_key(&url(&path));
        prop_assert_eq!(page_key(&url(&key)), key);
    }

    #[test]
    fn a_path_matches_itself_as_a_pattern(path in "/[a-z][a-zé.+(\\[-]{0,10}") {
        prop_assert!(path.parse::<Pattern>().unwrap().matches(&url(&path)));
    }
}
