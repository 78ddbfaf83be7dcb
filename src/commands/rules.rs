//! `a11yfarm rules`.

use a11yfarm_browser::Pool;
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
    let mut text =
        "# Rules\n\nThis page is the output of `a11yfarm rules`. RGAA tests are related ones, not verdicts. The last \
        column says what a rule\nneeds beyond the default settings.\n"
            .to_owned();
    let axe = format!("axe-core {AXE_CORE_VERSION}");
    for (kind, title) in [("advanced", "Advanced Rules"), ("guided", "Guided tests"), ("axe-core", &axe)] {
        text += &format!("\n## {title}\n\n| Rule | Checks | WCAG | ACT | RGAA | Needs |\n|---|---|---|---|---|---|\n");
        for rule in rules.iter().filter(|rule| rule.kind == kind) {
            // axe-core's own wording stays in its package.
            let link = || {
                format!(
                    "[Deque University](https://dequeuniversity.com/rules/axe/{}/{})",
                    AXE_CORE_VERSION.rsplit_once('.').map_or("", |(minor, _)| minor),
                    rule.id
                )
            };
            let help = if kind == "axe-core" { link() } else { rule.help.replace('<', "&lt;").replace('|', "\\|") };
            let references =
                [rule.wcag.join(", "), rule.act_ids.join(", "), rule.rgaa_tests.join(", "), rule.needs.join(", ")];
            text += &format!("| `{}` | {help} | {} |\n", rule.id, references.join(" | "));
        }
    }
    text
}
