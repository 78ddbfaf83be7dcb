//! What changed between two audits.

use std::collections::BTreeMap;

use a11yfarm_rgaa::{CriterionId, Status, Whole, rate};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{bounded, results::count_by_status};
use crate::{Audit, Client, EditId, Page, Result};

const DEFAULT_LIMIT: usize = 200;
const MAX_LIMIT: usize = 2_000;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompareAudits {
    /// The earlier audit's editUniqueId, or its address in Ara.
    pub unique_id_before: EditId,
    /// The later audit's editUniqueId, or its address in Ara.
    pub unique_id_after: EditId,
    /// The most changed results to list; 200 by default. The counts always cover them all.
    #[schemars(extend("type" = "integer", "minimum" = 0, "maximum" = MAX_LIMIT))]
    pub limit: Option<Whole>,
}

struct Side {
    audit: Audit,
    results: BTreeMap<(CriterionId, u64), Status>,
}

impl Side {
    async fn read(client: &Client, id: &EditId) -> Result<Self> {
        let audit = client.audit(id).await?;
        let results = client.results(id).await?;
        Ok(Self { audit, results: results.iter().map(|r| ((r.criterion, r.page_id), r.status)).collect() })
    }

    /// Over all pages; none outside the audit's type. As in Ara, an untested transverse result does not count.
    fn status(&self, id: CriterionId) -> Option<Status> {
        let counted = (self.results.range((id, 0)..=(id, u64::MAX)))
            .filter(|((_, page), status)| !(self.audit.is_transverse(*page) && **status == Status::NotTested));
        let overall = Status::overall(counted.map(|(_, status)| *status)).unwrap_or(Status::NotTested);
        self.audit.audit_type.includes(id).then_some(overall)
    }

    fn summary(&self) -> Value {
        let [compliant, not_compliant, not_applicable, not_tested] =
            Status::ALL.map(|status| CriterionId::all().filter(|id| self.status(*id) == Some(status)).count());
        let applicable = compliant + not_compliant;
        let has_rate = not_tested == 0 && applicable > 0;
        let exact = (rate::exact(compliant, applicable) * 100.0).round() / 100.0;
        json!({
            "procedureName": self.audit.procedure_name,
            "taux": has_rate.then(|| rate::percent(compliant, applicable)),
            "tauxExact": has_rate.then_some(exact),
            "criteres": {
                "conformes": compliant,
                "nonConformes": not_compliant,
                "nonApplicables": not_applicable,
                "nonTestes": not_tested,
            },
            "resultats": count_by_status(self.results.values().copied(), Status::short),
        })
    }

    fn name<'a>(&self, page: &'a Page) -> &'a str {
        if self.audit.is_transverse(page.id) { "T" } else { &page.name }
    }
}

pub async fn compare_audits(client: &Client, args: CompareAudits) -> Result<Value> {
    let limit = bounded("limit", args.limit, 0, MAX_LIMIT)?.unwrap_or(DEFAULT_LIMIT);
    let sides = tokio::join!(Side::read(client, &args.unique_id_before), Side::read(client, &args.unique_id_after));
    let (before, after) = (sides.0?, sides.1?);

    let mut pairs = vec![(&before.audit.transverse_elements_page, &after.audit.transverse_elements_page)];
    let (mut only_before, mut only_after) = (Vec::new(), Vec::from_iter(&after.audit.pages));
    for page in &before.audit.pages {
        match only_after.iter().position(|other| other.name == page.name && other.url == page.url) {
            Some(position) => pairs.push((page, only_after.remove(position))),
            None => only_before.push(page),
        }
    }

    let (mut criteria, mut changes, mut transitions) = (Vec::new(), Vec::new(), BTreeMap::<_, usize>::new());
    for id in CriterionId::all() {
        let [was, is] = [&before, &after].map(|side| side.status(id).map_or("—", Status::short));
        if was != is {
            criteria.push(json!({ "critere": id, "avant": was, "apres": is }));
        }
        for (old, new) in &pairs {
            if let (Some(was), Some(is)) = (before.results.get(&(id, old.id)), after.results.get(&(id, new.id)))
                && was != is
            {
                let (was, is) = (was.short(), is.short());
                *transitions.entry(format!("{was}→{is}")).or_default() += 1;
                changes.push(json!({ "critere": id, "page": after.name(new), "avant": was, "apres": is }));
            }
        }
    }

    let names = |pages: &[&Page]| pages.iter().map(|page| page.name.clone()).collect::<Vec<_>>();
    let pages = pairs.iter().map(|(old, new)| json!({ "avant": before.name(old), "apres": after.name(new) }));
    Ok(json!({
        "avant": before.summary(),
        "apres": after.summary(),
        "pages": pages.collect::<Vec<_>>(),
        "pagesSansCorrespondance": { "avant": names(&only_before), "apres": names(&only_after) },
        "criteresChanges": criteria,
        "resultatsChanges": {
            "total": changes.len(),
            "parTransition": transitions,
            "liste": changes[..limit.min(changes.len())],
            "tronque": changes.len() > limit,
        },
    }))
}
