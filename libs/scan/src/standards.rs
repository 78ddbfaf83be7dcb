//! Which of axe-core's rules each standard takes.

/// axe-core's tags for one of `contract::STANDARDS`.
pub fn tags(standard: &str, best_practices: bool) -> Vec<String> {
    let mut tags = match standard {
        "en301549" => vec!["EN-301-549".to_owned()],
        "ttv5" => vec!["TTv5".to_owned()],
        "rgaa4" => vec!["RGAAv4".to_owned()],
        // Since 2017, Section 508 includes WCAG 2.0 AA; axe-core's own tag covers only the older text.
        "section508" => [wcag("wcag2aa"), vec!["section508".to_owned()]].concat(),
        _ => wcag(standard),
    };
    tags.extend(best_practices.then(|| "best-practice".to_owned()));
    tags
}

/// A tag names only what one version added at one level, so a standard needs all those below it.
fn wcag(standard: &str) -> Vec<String> {
    let version = standard.trim_end_matches('a');
    let levels = 1..=standard.len() - version.len();
    let versions = ["wcag2", "wcag21", "wcag22"].into_iter().filter(|earlier| *earlier <= version);
    versions.flat_map(|version| levels.clone().map(move |level| format!("{version}{}", "a".repeat(level)))).collect()
}

#[cfg(test)]
mod tests {
    use super::tags;

    #[test]
    fn a_standard_includes_earlier_versions_and_lower_levels() {
        assert_eq!(tags("wcag2a", true), ["wcag2a", "best-practice"]);
        assert_eq!(tags("wcag21aa", false), ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]);
        assert_eq!(tags("wcag22aaa", false).len(), 9);
    }
}
