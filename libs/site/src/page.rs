//! When two addresses are one page, and when an address is no page at all.

use url::{Position, Url};

use crate::{address::hash_route, text::uniform_escapes};

/// The identity of a page, for de-duplication only: fetch the address itself.
///
/// Ignored: credentials, anchors, well-known tracking and session parameters, the order of differently named
/// parameters, the spelling of escapes, and a final `index.html`. Whatever a server may tell apart is kept: scheme,
/// `www.`, letter case, a final slash, any other parameter, and `#/route` or `#!route`.
pub fn page_key(url: &Url) -> String {
    let path = uniform_escapes(url.path());
    let path = regex!(r"(?i);jsessionid=[^/;]*|/\(S\([a-z0-9]{24}\)\)").replace_all(&path, "");
    let path = path.strip_suffix("index.html").filter(|folder| folder.ends_with('/')).unwrap_or(&path);
    let mut key = format!("{}://{}{path}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]);
    let parameters = parameters(url);
    if !parameters.is_empty() {
        key = format!("{key}?{}", parameters.join("&"));
    }
    match hash_route(url) {
        Some(route) => format!("{key}#{}", uniform_escapes(route)),
        None => key,
    }
}

/// Whether both are on one site, `www.` and an upgrade to https aside.
pub fn is_same_site(a: &Url, b: &Url) -> bool {
    let site = |url: &Url| (url.host_str().map(|host| host.trim_start_matches("www.").to_owned()), url.port());
    site(a) == site(b)
}

/// Whether a redirect from one to the other only tidies the address: its scheme, `www.`, letter case, a final slash,
/// an extension or its query.
pub fn is_same_place(a: &Url, b: &Url) -> bool {
    let place = |url: &Url| {
        let path = uniform_escapes(url.path()).to_lowercase();
        let path = regex!(r"(/(index|default))?(\.(html?|php|aspx?|jsp))?/?(;[^/]*)?$").replace(&path, "").into_owned();
        let route = hash_route(url).and_then(|route| route.split('?').next());
        (path, route.map(|route| route.trim_end_matches('/').to_owned()))
    };
    is_same_site(a, b) && place(a) == place(b)
}

/// The `name=value` pairs that may change what a page shows, sorted by name.
fn parameters(url: &Url) -> Vec<String> {
    let noise = regex!(concat!(
        r"(?i)^((utm|mtm|hsa)_\w+|pk_(campaign|kwd|keyword|source|medium|content|cid|vid)|at_(medium|campaign)|xtor",
        r"|gclid|gclsrc|gad_source|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|_ga|_gl",
        r"|mc_cid|mc_eid|_hsenc|_hsmi|mkt_tok|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid)(=|$)"
    ));
    let query = uniform_escapes(url.query().unwrap_or_default());
    let mut pairs: Vec<_> = query.split('&').filter(|pair| !pair.is_empty() && !noise.is_match(pair)).collect();
    pairs.sort_by_key(|pair| pair.split('=').next());
    pairs.into_iter().map(str::to_owned).collect()
}

const FILES: &[(&str, &str)] = &[
    ("a PDF document", "pdf"),
    ("an office document", "doc docx xls xlsx xlsm ppt pptx pps ppsx odt ods odp odg rtf epub"),
    ("a download", "zip gz tgz bz2 xz 7z rar tar zst exe msi dmg pkg deb rpm apk iso jar bin"),
    ("an image", "png jpg jpeg gif webp avif svg ico bmp tif tiff heic eps psd"),
    ("a sound or video file", "mp3 wav ogg oga opus flac m4a aac mp4 m4v webm ogv mov avi mkv wmv mpg mpeg m3u8"),
    ("a data file", "csv tsv json geojson xml rss atom txt ics vcf kml kmz gpx vtt srt webmanifest"),
    ("a style sheet, script or font", "css mjs wasm woff woff2 ttf otf eot"),
];

/// What the address is instead of a web page, going by its extension: "a PDF document", "a download"...
pub fn not_a_page(url: &Url) -> Option<&'static str> {
    let name = url.path().rsplit('/').next()?.split(';').next()?;
    let (stem, extension) = name.rsplit_once('.')?;
    let extension = extension.to_ascii_lowercase();
    // A wiki's page about a file, such as `File:Map.png`.
    if stem.contains(':') {
        return None;
    }
    // `/topics/node.js` is a page, so a script needs a second sign.
    if extension == "js" && regex!(r"\.min\.js$|/(js|scripts|assets|static|dist)/").is_match(url.path()) {
        return Some("a style sheet, script or font");
    }
    FILES.iter().find(|(_, known)| known.split(' ').any(|known| known == extension)).map(|(kind, _)| *kind)
}
