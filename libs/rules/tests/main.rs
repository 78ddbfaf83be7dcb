mod advice;
mod contrast;
mod input;
mod snippets;

use a11yfarm_proto::Locale;
use a11yfarm_rules::remediate;

const LANGUAGES: [Locale; 2] = [Locale::En, Locale::Fr];

fn fix(rule: &str, html: &str, details: &str) -> String {
    remediate(rule, html, details, Locale::En).unwrap().code_fix
}

/// The snippet without the comments that open it.
fn markup(rule: &str, html: &str, details: &str) -> String {
    fix(rule, html, details).lines().skip_while(|line| line.starts_with("<!--")).collect::<Vec<_>>().join("\n")
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(5);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
