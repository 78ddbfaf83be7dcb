use std::sync::atomic::{AtomicUsize, Ordering};

use a11yfarm_ara::batch::{self, Batch, Entry, Hooks};
use a11yfarm_ara::{Error, Item, Result};
use a11yfarm_rgaa::{AuditType, CriterionId, Status};
use async_trait::async_trait;
use serde_json::json;

use crate::stand_in::{Ara, NoHooks, results};

const TOOL: &str = "update_audit_results";

/// Runs before each write, with its number from 0.
struct Before<F>(AtomicUsize, F);

#[async_trait]
impl<F: Fn(usize) -> Result<()> + Send + Sync> Hooks for Before<F> {
    async fn before_write(&self) -> Result<()> {
        self.1(self.0.fetch_add(1, Ordering::Relaxed))
    }

    async fn progress(&self, done: usize, total: usize) {
        assert!(done <= total);
    }
}

fn compliant(id: &str, page: u64) -> Batch {
    Batch::new(id.parse().unwrap(), CriterionId::all().map(|c| Entry::new(page, c, Status::Compliant)).collect(), 20)
}

#[tokio::test]
async fn halving_saves_all_but_the_result_that_ara_always_refuses() {
    let ara = Ara::start();
    let (id, pages) = ara.audit("FULL");
    ara.js("ara.switches.refuseBatchesOver(6)");
    ara.js(&format!("ara.switches.refuseResult({{ pageId: {}, topic: 10, criterium: 7 }})", pages[1]));
    let answer =
        ara.call(TOOL, json!({ "uniqueId": id, "results": results(AuditType::Full, &pages, "COMPLIANT") })).await;
    assert!(answer["message"].as_str().unwrap().starts_with("ATTENTION"));
    assert_eq!((answer["echecs"].as_array().unwrap().len(), &answer["echecs"][0]["critere"]), (1, &json!("10.7")));
    assert_eq!(answer["requetes"], ara.js("ara.requests.filter((r) => r.route === WRITE_RESULTS).length"));
    assert_eq!(ara.stored(&id).len(), 211);
}

#[tokio::test]
async fn nothing_is_written_when_one_result_is_at_fault() {
    let ara = Ara::start();
    let ((id, [page, _]), (_, [foreign, _])) = (ara.audit("FAST"), ara.audit("FAST"));
    for (fault, expected) in [
        (json!({ "topic": 10, "criterium": 7 }), "Verdict refusé sur 1 critère(s)"),
        (json!({ "pageId": foreign }), "does not belong to this audit"),
        (json!({ "compliantComment": "é".repeat(256_000) }), "512000"),
        (json!({ "criterium": 10 }), "`results[1]`"),
        (json!({ "topic": 1.5 }), "`results[1].topic`"),
    ] {
        let good = json!({ "pageId": page, "topic": 1.0, "criterium": 1, "status": "COMPLIANT", "unknown": 1 });
        let mut bad = good.clone();
        bad.as_object_mut().unwrap().extend(fault.as_object().unwrap().clone());
        let error = ara.refusal(TOOL, json!({ "uniqueId": id, "results": [good, bad] })).await;
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(ara.js("ara.requests.filter((r) => r.method !== 'GET').length"), 0);
}

#[tokio::test]
async fn a_refusal_an_outage_and_a_lost_lease_each_stop_with_the_count_saved() {
    let ara = Ara::start();
    let (id, [page, _]) = ara.audit("FULL");
    let batch = compliant(&id, page);

    let lease = Before(0.into(), |n| if n < 2 { Ok(()) } else { Err(Error::unavailable("lease lost")) });
    let outcome = batch::write(&ara.client, &batch, &lease).await;
    assert_eq!((outcome.interrupted, outcome.saved, ara.stored(&id).len()), (true, 40, 40));

    ara.js("ara.switches.refuseAfterSaved(20)");
    let error = batch::write(&ara.client, &batch, &NoHooks).await.answer(&batch.edit_id).unwrap_err();
    assert!(error.to_string().starts_with(&format!("Ara API error: 400 PATCH /audits/{id}/results\n")), "{error}");
    assert!(error.to_string().contains("20 of 106 results were saved") && !format!("{error:?}").contains(&id));

    ara.js("ara.switches.reset()");
    let outage = Before(0.into(), |n| {
        if n == 1 {
            ara.js("ara.switches.down(503)");
        }
        Ok(())
    });
    let outcome = batch::write(&ara.client, &batch, &outage).await;
    // After the failed write, the items must be read again, and that fails too.
    assert_eq!((outcome.saved, outcome.requests, outcome.stopped.is_some()), (20, 2, true));
}

#[tokio::test]
async fn items_are_kept_through_lost_answers_and_stale_ids_until_cleared() {
    let ara = Ara::start();
    let (id, [page, _]) = ara.audit("FAST");
    let kept = Entry::new(page, CriterionId::new(1, 1).unwrap(), Status::NotCompliant);
    let item = Item { title: Some("<img>\0".into()), quick_win: Some(true), ..Item::default() };
    let filled = Entry { items: Some(vec![item]), ..kept.clone() };
    let other = Entry::new(page, CriterionId::new(8, 3).unwrap(), Status::Compliant);
    let batch = |entries: &[&Entry]| Batch::new(id.parse().unwrap(), entries.iter().copied().cloned().collect(), 20);
    let items = || ara.stored(&id)[0]["notCompliantItems"].clone();

    ara.js("ara.switches.drop(WRITE_RESULTS, { when: 'after' })");
    assert_eq!(batch::write(&ara.client, &batch(&[&filled, &other, &kept]), &NoHooks).await.saved, 2);
    let first = items();
    assert_eq!((first.as_array().unwrap().len(), &first[0]["title"]), (1, &json!("<img>")));
    batch::write(&ara.client, &batch(&[&kept]), &NoHooks).await;
    assert_eq!(items(), first);

    let late = json!({ "pageId": page, "topic": 1, "criterium": 1, "status": "NOT_COMPLIANT", "notCompliantItems": [{ "title": "late" }] });
    let late_write = Before(0.into(), |n| {
        if n == 0 {
            ara.js(&format!("ara.call('PATCH', '/audits/{id}/results', {{ body: {{ data: [{late}] }} }})"));
        }
        Ok(())
    });
    assert_eq!(batch::write(&ara.client, &batch(&[&kept]), &late_write).await.saved, 1);
    assert_eq!(items()[0]["title"], "late");

    // The first answer is lost, so the item is already gone when the write is made again.
    ara.js("ara.switches.drop(WRITE_RESULTS, { when: 'after' })");
    let outcome = batch::write(&ara.client, &batch(&[&Entry { items: Some(vec![]), ..kept }, &other]), &NoHooks).await;
    assert_eq!((items(), outcome.replaced[0].item.title.as_deref()), (json!([]), Some("late")));
}
