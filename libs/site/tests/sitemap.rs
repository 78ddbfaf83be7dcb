use std::io::Write;

use a11yfarm_site::{
    Error, Scope,
    sitemap::{Found, Limits, Walk},
};
use flate2::{Compression, write::GzEncoder};
use proptest::prelude::*;

use crate::{as_saved, assert_says, seeded, url};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn listing(root: &str, item: &str, locations: &[&str]) -> String {
    let items: String = locations.iter().map(|loc| format!("<{item}><loc>{loc}</loc></{item}>")).collect();
    format!("<{root}>{items}</{root}>")
}

fn urlset(locations: &[&str]) -> String {
    listing("urlset", "url", locations)
}

fn index(locations: &[&str]) -> String {
    listing("sitemapindex", "sitemap", locations)
}

/// The pages of one sitemap, which must be read in full.
fn read_within(bytes: &[u8], limits: Limits) -> Result<Vec<url::Url>, String> {
    let mut walk = Walk::new(url("/sitemap.xml"), limits, Scope::default());
    let address = walk.next().unwrap();
    walk.feed(&address, Ok(bytes));
    let Found { pages, mut failures, .. } = walk.finish().map_err(|error| error.to_string())?;
    failures.pop().map_or(Ok(pages), Err)
}

fn read(bytes: &[u8]) -> Result<Vec<url::Url>, String> {
    read_within(bytes, Limits::default())
}

/// Also gives the paths that were fetched.
fn walk(start: &str, limits: Limits, scope: Scope, site: &[(&str, String)]) -> (Result<Found, Error>, Vec<String>) {
    let (mut walk, mut fetched) = (Walk::new(url(start), limits, scope), Vec::new());
    while let Some(next) = walk.next() {
        let body = site.iter().find(|(address, _)| url(address) == next);
        walk.feed(&next, body.map(|(_, body)| body.as_bytes()).ok_or("HTTP 404"));
        fetched.push(next.path().to_owned());
    }
    (walk.finish(), fetched)
}

fn plain_walk(start: &str, site: &[(&str, String)]) -> (Result<Found, Error>, Vec<String>) {
    walk(start, Limits::default(), Scope::default(), site)
}

#[test]
fn every_form_gives_the_same_pages() {
    let expected = [url("/été?a=1&b=2"), url("/b")];
    for text in [
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<?xml-stylesheet href=\"s.xsl\"?><!-- x -->\n<urlset xmlns=\"n\">
         <url><loc>\n https://example.org/&#233;t&#xe9;?a=1&amp;b=2 </loc><xhtml:link rel=\"alternate\" href=\"/en\"/>
         <image:image><image:loc>/i</image:loc></image:image><image:loc>/j</image:loc></url>
         <url><lastmod>2026</lastmod><loc>b</loc></url></urlset>\n<script>cached()</script>",
        "<s:urlset><s:url><s:loc><![CDATA[/été?a=1&b=2]]></s:loc></s:url><s:url><s:loc>example.org/b</s:loc></s:url></s:urlset>",
        "<?xml version='1.0' encoding='utf-16'?><urlset><url><loc>/été?a=1&b=2</loc></url><url><loc>/b</loc></url></urlset>",
        "https://example.org/été?a=1&b=2\n\n https://example.org/b\n",
        "<rss><channel><link>/</link><image><link>/</link></image><item><link>/été?a=1&amp;b=2</link></item>
         <item><atom:link href=\"/x\"/><link>/b</link></item></channel></rss>",
        "<feed><link href=\"/\"/><entry><link rel=\"edit\" href=\"/e\"/><link href=\"/été?a=1&amp;b=2\"/></entry>
         <entry><link rel=\"alternate\" href=\"/b\"></link></entry></feed>",
    ] {
        for bytes in as_saved(text) {
            for packed in [gzip(&gzip(&bytes)), gzip(&bytes), bytes] {
                assert_eq!(read(&packed).unwrap(), expected, "{text}");
            }
        }
    }
    let latin = b"\n<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/\xe9</loc></url></urlset>";
    assert_eq!(read(latin).unwrap(), [url("/é")]);
}

#[test]
fn what_is_no_sitemap_is_named() {
    let packed = gzip(urlset(&["/a"]).as_bytes());
    for (bytes, cause) in [
        (&b"<!DOCTYPE html><p>Log in"[..], "HTML page"),
        (b"<html lang=fr><br></html>", "HTML page"),
        (b"<Error><Code>AccessDenied</Code></Error>", "<error>"),
        (b"Not found", "neither XML nor"),
        (b" \n", "empty"),
        (b"<urlset><url><loc>/a</loc></url>", "cut short"),
        (b"<urlset>\n<url></urlset>", "line 2"),
        (b"<!DOCTYPE u [<!ENTITY a \"b\">]><urlset><url><loc>&a;</loc></url></urlset>", "entities"),
        (&packed[..20], "gzip"),
        ("<urlset>".repeat(100).as_bytes(), "nest"),
    ] {
        assert_says(read(bytes).unwrap_err(), cause);
    }
}

#[test]
fn a_sitemap_past_the_limit_is_refused_without_unpacking_it() {
    // 4 GB once unpacked.
    assert_says(read(&gzip(&vec![b' '; 1 << 20]).repeat(4096)).unwrap_err(), "limit of 50 MB");
    let text = urlset(&["/a"]);
    let within = |max_bytes| read_within(text.as_bytes(), Limits { max_bytes, ..Limits::default() }).is_ok();
    assert!(within(text.len()) && !within(text.len() - 1));
}

#[test]
fn an_index_that_lists_itself_gives_each_page_once() {
    let (found, fetched) = plain_walk(
        "/",
        &[
            ("/robots.txt", "User-agent: *\nDisallow:\nSITEMAP: https://example.org/index\nSitemap: /one".into()),
            ("/index", index(&["/index", "/one", "/two"])),
            ("/one", urlset(&["/a", "/b", "/guide.PDF", "/guide.PDF"])),
            ("/two", urlset(&["/b#top", "/c", "/a?utm_source=x"])),
        ],
    );
    let found = found.unwrap();
    assert_eq!(fetched, ["/robots.txt", "/index", "/one", "/two"]);
    assert_eq!(found.pages, ["/a", "/b", "/c"].map(url));
    assert_eq!(found.skipped, [(url("/guide.PDF"), "a PDF document")]);
    assert!(found.failures.is_empty() && found.notices.is_empty() && !found.capped);
}

#[test]
fn without_a_lead_from_robots_the_usual_place_is_tried() {
    for (robots, failures) in [(None, 0), (Some("User-agent: *"), 0), (Some("Sitemap: /gone.xml"), 1)] {
        let mut site = vec![("/sitemap.xml", urlset(&["/a"]))];
        site.extend(robots.map(|text| ("/robots.txt", text.to_owned())));
        let found = plain_walk("/", &site).0.unwrap();
        assert_eq!((found.pages, found.failures.len()), (vec![url("/a")], failures));
    }
}

#[test]
fn failures_are_reported_and_no_page_is_an_error() {
    let site =
        [("/i", index(&["/gone", "/one"])), ("/one", urlset(&["/a", "ftp://example.org/x"])), ("/0", urlset(&[]))];
    let failures = plain_walk("/i", &site).0.unwrap().failures;
    assert_eq!(failures[0], "https://example.org/gone: HTTP 404");
    assert_says(&failures[1], "ftp://example.org/x");
    assert_says(plain_walk("/0", &site).0.unwrap_err(), "lists none");
    assert_says(plain_walk("/", &site).0.unwrap_err(), "/sitemap.xml: HTTP 404");
}

#[test]
fn nesting_stops_at_five() {
    let names = ["/1", "/2", "/3", "/4", "/5", "/6"];
    let mut site: Vec<_> = names.windows(2).map(|pair| (pair[0], index(&[pair[1]]))).collect();
    site.push(("/6", urlset(&["/a"])));
    assert_eq!(plain_walk("/2", &site).0.unwrap().pages, [url("/a")]);
    assert_says(plain_walk("/1", &site).0.unwrap_err(), "deeper than the limit of 5");
}

#[test]
fn hosts_are_rewritten_and_pages_filtered_before_the_cap() {
    let site = [
        ("/i", index(&["https://prod.fr/one", "https://prod.fr/i"])),
        (
            "/one",
            urlset(&["https://prod.fr/en/a", "https://prod.fr/fr/a", "https://prod.fr/fr/b", "https://prod.fr/fr/a"]),
        ),
    ];
    let scope = Scope {
        include: vec!["/fr".parse().unwrap()],
        rewrite: vec!["example.org".parse().unwrap()],
        ..Scope::default()
    };
    let capped = |max_pages| walk("/i", Limits { max_pages, ..Limits::default() }, scope.clone(), &site).0.unwrap();
    assert_eq!((capped(2).pages, capped(2).capped), (vec![url("/fr/a"), url("/fr/b")], false));
    assert_eq!((capped(1).pages, capped(1).capped), (vec![url("/fr/a")], true));
    assert_says(capped(1).notices.join("\n"), "limit of 1 pages");
    assert_says(plain_walk("/one", &site).0.unwrap_err(), "--rewrite https://example.org");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_cut_sitemap_never_passes_for_a_whole_one(paths in prop::collection::btree_set("/[a-zé&;']{1,8}", 1..5), cut: prop::sample::Index) {
        let escaped: Vec<_> = paths.iter().map(quick_xml::escape::escape).collect();
        let text = urlset(&escaped.iter().map(|path| &**path).collect::<Vec<_>>());
        prop_assert_eq!(read(text.as_bytes()).unwrap(), paths.iter().map(|path| url(path)).collect::<Vec<_>>());
        prop_assert!(read(&text.as_bytes()[..cut.index(text.len())]).is_err());
    }

    #[test]
    fn any_web_of_indexes_ends_with_no_sitemap_fetched_twice(links in prop::collection::vec(prop::collection::vec("/[0-4]", 0..4), 5)) {
        let children = links.iter().map(|children| index(&children.iter().map(String::as_str).collect::<Vec<_>>()));
        let site: Vec<_> = ["/0", "/1", "/2", "/3", "/4"].into_iter().zip(children).collect();
        let (_, fetched) = plain_walk("/0", &site);
        prop_assert_eq!(fetched.iter().collect::<std::collections::HashSet<_>>().len(), fetched.len());
        prop_assert!(links[0].iter().all(|child| fetched.contains(child)));
    }
}
