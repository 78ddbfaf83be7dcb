//! `a11yfarm rules`.

use a11yfarm_browser::Pool;
use a11yfarm_proto::Locale;
use a11yfarm_scan::{AXE_CORE_VERSION, ListedRule, list_rules};
use anyhow::Result;

use super::{Exit, output::print};
use crate::{settings::Settings, wiring::Callers};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Markdown,
    Json,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value = "markdown", ignore_case = true)]
    format: Format,
}

/// axe-core describes its rules only when it runs, so this needs the browser.
pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let pool = Pool::new(settings.launch_options()?, settings.network(Callers::ThisUser, None)?);
    let rules = async { anyhow::Ok(list_rules(&*pool.tab().await?).await?) }.await;
    pool.shut_down().await;
    print(&match arguments.format {
        Format::Json => serde_json::to_string_pretty(&rules?)?,
        Format::Markdown => markdown(&rules?),
    })?;
    Ok(Exit::Clean)
}

fn markdown(rules: &[ListedRule]) -> String {
    let mut text = "# Rules\n\nThis page is the output of `a11yfarm rules`. What a rule *needs* is beyond the default settings. \
                    [RGAA criteria](rgaa-criteria.md)\nsays which findings make a verdict, and what pre-audits check besides.\n"
        .to_owned();
    for (kind, title) in [("advanced", "Advanced Rules"), ("guided", "Guided tests")] {
        text += &format!("\n## {title}\n");
        text.extend(rules.iter().filter(|rule| rule.kind == kind).map(section));
    }
    text +=
        &format!("\n## axe-core {AXE_CORE_VERSION}\n\n| Rule | WCAG | ACT | RGAA | Needs |\n|---|---|---|---|---|\n");
    let minor = AXE_CORE_VERSION.rsplit_once('.').map_or("", |(minor, _)| minor);
    for rule in rules.iter().filter(|rule| rule.kind == "axe-core") {
        // axe-core's own wording stays in its package.
        let link = format!("[`{0}`](https://dequeuniversity.com/rules/axe/{minor}/{0})", rule.id);
        text += &format!("| {link} | {} |\n", references(rule).map(|(_, listed)| listed).join(" | "));
    }
    text
}

fn references(rule: &ListedRule) -> [(&str, String); 4] {
    [
        ("WCAG", rule.wcag.join(", ")),
        ("ACT", rule.act_ids.join(", ")),
        ("RGAA", rule.rgaa_tests.join(", ")),
        ("Needs", rule.needs.join(", ")),
    ]
}

/// Its heading gives the anchor that `helpUrl` names.
fn section(rule: &ListedRule) -> String {
    let given = references(rule).into_iter().filter(|(_, listed)| !listed.is_empty());
    let references: Vec<_> = given.map(|(name, listed)| format!("{name} {listed}.")).collect();
    let mut text = format!("\n### {}\n\n**{}.** {}\n", rule.id, rule.help, references.join(" "));
    if let Some(advice) = a11yfarm_rules::advice(&rule.id, Locale::En) {
        text += &format!("\n{} {}\n", advice.problem, advice.steps);
    }
    text.replace('<', "&lt;")
}
