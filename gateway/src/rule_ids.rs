//! `rules` and `disableRules`. A rule that was asked for and did not run would pass for a clean page.

use a11yfarm_proto::{AnalyzeRequest, Failure, JobKind, Policy, Preset, Result};
use a11yfarm_rules::{Kind, Stage, rule, rules};

use crate::validate::ensure;

fn of_scans() -> impl Iterator<Item = &'static str> {
    rules().filter(|id| rule(id).is_none_or(|rule| rule.kind() != Kind::Audit))
}

pub fn is_rule(id: &str) -> bool {
    of_scans().any(|known| known == id)
}

fn known_id(field: &str, given: &str) -> Result<String> {
    let id = given.trim().to_lowercase();
    if is_rule(&id) {
        return Ok(id);
    }
    let id: String = id.chars().take(80).collect();
    let nearest = of_scans().min_by_key(|known| strsim::levenshtein(known.trim_start_matches("advanced/"), &id));
    let advice = format!("the nearest is {}, and `a11yfarm rules` lists them", nearest.unwrap_or_default());
    Err(Failure::invalid(field, format!("{id:?} is not a rule; {advice}")))
}

/// Refuses an unknown id, and puts the lists in their one normal form.
pub fn check(request: &mut AnalyzeRequest) -> Result<()> {
    for (field, ids) in [("rules", &mut request.rules), ("disableRules", &mut request.disable_rules)] {
        *ids = ids.iter().map(|id| known_id(field, id)).collect::<Result<_>>()?;
        ids.sort();
        ids.dedup();
    }
    Ok(())
}

/// For a request that the organisation's settings have completed.
pub fn check_they_run(request: &AnalyzeRequest, policy: &Policy, kind: JobKind, is_attached: bool) -> Result<()> {
    for id in &request.rules {
        ensure(request.keeps_rule(id), "rules", format!("{id} is also in disableRules"))?;
        let Some(own) = rule(id) else { continue };
        let tests: Vec<_> = own.stages.iter().filter_map(|stage| stage.guided_test()).collect();
        let is_explored = request.explore() && own.stages.contains(&Stage::Explore);
        let needs = match own.kind() {
            _ if own.stages == [Stage::Explore] && !is_explored => "explore".to_owned(),
            _ if own.stages == [Stage::Site] && kind == JobKind::Analyze => "a scan of several pages".to_owned(),
            Kind::Guided if !is_explored && !tests.iter().any(|test| request.has_test(*test)) => {
                format!("{} in igtTools", Vec::from_iter(tests.iter().map(ToString::to_string)).join(" or "))
            }
            Kind::Advanced if request.preset() == Preset::Disabled => "advancedRules other than disabled".to_owned(),
            _ if own.stages.contains(&Stage::Model) && policy.model.is_none() => "a model in the settings".to_owned(),
            _ if is_attached && own.stages.iter().any(|stage| stage.resizes()) => {
                "a window that can be resized: scan the page's address, and not an attached tab".to_owned()
            }
            _ => continue,
        };
        return Err(Failure::invalid("rules", format!("{id} needs {needs}")));
    }
    Ok(())
}
