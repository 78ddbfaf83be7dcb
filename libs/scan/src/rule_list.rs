//! Every rule with its references: axe-core's as the embedded version describes them, then ours.

use a11yfarm_browser::{Page, Result};
use a11yfarm_rules::{Kind, Stage, act_ids_of_axe_rule, catalogue, success_criterion};
use serde::{Deserialize, Serialize};

use crate::{
    axe::Engine,
    scene::{self, SCAN},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedRule {
    pub id: String,
    /// axe-core, advanced or guided.
    pub kind: &'static str,
    pub help: String,
    pub wcag: Vec<String>,
    pub act_ids: Vec<String>,
    pub rgaa_tests: Vec<String>,
    /// What it takes beyond the default settings.
    pub needs: Vec<&'static str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AxeRule {
    rule_id: String,
    help: String,
    tags: Vec<String>,
    #[serde(default)]
    act_ids: Vec<String>,
}

fn listed(kind: &'static str, AxeRule { rule_id, help, tags, act_ids }: AxeRule) -> ListedRule {
    let needs = [
        ("best-practice", "bestPractices"),
        ("experimental", "experimentalRules"),
        ("wcag2aaa", "AAA"),
        ("wcag21aaa", "AAA"),
    ];
    ListedRule {
        wcag: tags.iter().filter_map(|tag| success_criterion(tag)).collect(),
        rgaa_tests: tags.iter().filter_map(|tag| Some(tag.strip_prefix("RGAA-")?.to_owned())).collect(),
        needs: needs.into_iter().filter(|(tag, _)| tags.iter().any(|own| own == tag)).map(|(_, need)| need).collect(),
        act_ids: [act_ids, act_ids_of_axe_rule(&rule_id)].concat(),
        id: rule_id,
        kind,
        help,
    }
}

pub async fn list_rules(page: &Page) -> Result<Vec<ListedRule>> {
    let world = page.world().await?;
    scene::load(&world, &Engine::load(None, None)?.source).await?;
    let of_axe: Vec<AxeRule> = world.call(SCAN, "axeRules", vec![]).await?;
    let of_axe = of_axe.into_iter().filter(|rule| rule.tags.iter().all(|tag| tag != "deprecated"));
    let ours = catalogue().iter().filter(|rule| rule.kind() != Kind::Audit).map(|rule| {
        let described = AxeRule {
            rule_id: rule.id.clone(),
            help: rule.help.en.clone(),
            tags: rule.tags(),
            act_ids: rule.act.clone(),
        };
        let mut entry = listed(if rule.kind() == Kind::Guided { "guided" } else { "advanced" }, described);
        let needs = [
            (rule.thorough, "thorough"),
            (rule.stages.contains(&Stage::Model), "a model"),
            (rule.stages == [Stage::Explore], "explore"),
            (rule.stages == [Stage::Site], "several pages"),
        ];
        entry.needs.extend(needs.into_iter().filter_map(|(applies, need)| applies.then_some(need)));
        entry
    });
    let mut rules: Vec<_> = of_axe.map(|rule| listed("axe-core", rule)).chain(ours).collect();
    rules.sort_by(|one, other| (one.kind, &one.id).cmp(&(other.kind, &other.id)));
    Ok(rules)
}
