//! Tells whether a sample of text is in the language that its element declares.

use serde_json::json;
use whatlang::{Detector, Lang};

use crate::finding::{Finding, Prose};

const MIN_CONFIRMING_CHARACTERS: usize = 150;

/// Tags of the languages that the library knows, with its codes. Those in one group are too close to tell apart.
const GROUPS: &[&[(&str, &str)]] = &[
    &[("en", "eng")],
    &[("fr", "fra")],
    &[("de", "deu")],
    &[("it", "ita")],
    &[("es", "spa"), ("ca", "cat")],
    &[("pt", "por")],
    &[("nl", "nld"), ("af", "afr")],
    &[("da", "dan"), ("nb", "nob"), ("no", "nob"), ("nn", "nob"), ("sv", "swe")],
    &[("fi", "fin"), ("et", "est")],
    &[("pl", "pol")],
    &[("cs", "ces"), ("sk", "slk")],
    &[("hr", "hrv"), ("sl", "slv"), ("bs", "hrv")],
    &[("hu", "hun")],
    &[("ro", "ron")],
    &[("tr", "tur"), ("az", "aze")],
    &[("lt", "lit"), ("lv", "lav")],
    &[("vi", "vie")],
    &[("id", "ind"), ("ms", "ind")],
    &[("el", "ell")],
    &[("he", "heb"), ("yi", "yid")],
    &[("ar", "ara"), ("fa", "pes"), ("ur", "urd")],
    &[("ru", "rus"), ("uk", "ukr"), ("bg", "bul"), ("be", "bel"), ("mk", "mkd")],
    &[("zh", "cmn"), ("ja", "jpn")],
    &[("ko", "kor")],
    &[("hi", "hin"), ("mr", "mar"), ("ne", "nep")],
    &[("bn", "ben")],
    &[("ta", "tam")],
    &[("th", "tha")],
    &[("ka", "kat")],
    &[("hy", "hye")],
];

fn languages(group: &[(&str, &str)]) -> Vec<Lang> {
    group.iter().filter_map(|(_, code)| Lang::from_code(*code)).collect()
}

/// A finding without prose stays as it is. None if the text may well be in the declared language, or that language is
/// not one that we know.
pub fn judge(mut finding: Finding) -> Option<Finding> {
    let Some(Prose { sample, is_labels }) = finding.prose.take() else { return Some(finding) };
    let (sample, declared) = (&sample, finding.measured.get("declared")?.as_str()?.to_lowercase());
    // A script such as `ru-Latn` is not the one that the library expects.
    let mut subtags = declared.split('-');
    let (declared, has_script) = (subtags.next()?, subtags.any(|subtag| subtag == "latn" || subtag == "cyrl"));
    let own = languages(GROUPS.iter().find(|group| !has_script && group.iter().any(|(tag, _)| *tag == declared))?);
    let detected =
        Detector::with_allowlist(GROUPS.iter().flat_map(|group| languages(group)).collect()).detect_lang(sample)?;
    if own.contains(&detected) {
        return None;
    }
    // What matters is not which language it is, but how clearly that one beats the declared one.
    let margin = Detector::with_allowlist([&own[..], &[detected]].concat()).detect(sample)?.confidence();
    // Text without grammar, such as labels or names, beats it as clearly by chance, so no preset makes that definite.
    let confidence = match (margin, sample.chars().count()) {
        (1.0.., 200..) if !is_labels => 0.95,
        (1.0.., 60..) if !is_labels => 0.8,
        (0.6.., 100..) | (0.85.., 30..) if !is_labels => 0.6,
        _ => 0.4 * margin.min(1.0).sqrt(),
    };
    let tag = GROUPS.iter().copied().flatten().find(|(_, code)| *code == detected.code())?.0;
    Some(Finding { confidence, ..finding }.with(json!({ "detected": tag })))
}

/// Whether there is enough prose, and the detector is sure that it is in the very language declared.
pub fn confirms(declared: &str, prose: &str) -> bool {
    let tag = declared.split('-').next().unwrap_or_default().to_lowercase();
    let code = GROUPS.iter().copied().flatten().find(|(known, _)| *known == tag).map(|(_, code)| *code);
    let detected = Detector::with_allowlist(GROUPS.iter().flat_map(|group| languages(group)).collect()).detect(prose);
    prose.chars().count() >= MIN_CONFIRMING_CHARACTERS
        && detected.is_some_and(|detected| detected.is_reliable() && Some(detected.lang().code()) == code)
}
