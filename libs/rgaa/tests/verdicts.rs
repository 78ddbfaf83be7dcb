use a11yfarm_rgaa::evidence::{self, Claim};
use a11yfarm_rgaa::{CriterionId, Evidence, Status, rate};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

#[test]
fn rates_round_as_in_ara() {
    let cases = [(23, 40), (46, 80), (1, 8), (0, 0), (7, 7)];
    assert_eq!(cases.map(|(compliant, applicable)| rate::percent(compliant, applicable)), [57, 57, 13, 0, 100]);
}

#[test]
fn a_verdict_needs_every_kind_of_evidence_and_other_statuses_none() {
    let claim = |status, evidence| Claim { page_id: 4, criterion: CriterionId::new(10, 7).unwrap(), status, evidence };
    let passing = [claim(Status::Compliant, &Evidence::ALL), claim(Status::NotApplicable, &[])];
    assert_eq!(evidence::check(passing), Ok(()));
    let failing = [claim(Status::Compliant, &[Evidence::Keyboard]), claim(Status::NotCompliant, &[])];
    let refusal = evidence::check(failing).unwrap_err();
    assert!(refusal.starts_with("Verdict refusé sur 2 critère(s)"), "{refusal}");
    assert!(refusal.contains("- 10.7 (page 4) : il manque rendu\n- 10.7 (page 4) : il manque clavier, rendu\n"));
}

#[test]
fn the_manual_lists_what_the_gate_demands() {
    let manual = include_str!("../../../docs/rgaa-evidence.md");
    for kind in Evidence::ALL.map(Some).into_iter().chain([None]) {
        let is_listed = |needs: &[Evidence]| kind.map_or(needs.is_empty(), |kind| needs.contains(&kind));
        let ids: Vec<_> =
            CriterionId::all().filter(|id| is_listed(&id.criterion().evidence)).map(String::from).collect();
        let name = kind.map_or("Source only".to_owned(), |kind| format!("`{kind}`"));
        let row = format!("| {name} | {} | {} |", ids.len(), ids.join(", "));
        assert!(manual.contains(&row), "{row}");
    }
}

fn stored() -> impl Strategy<Value = (CriterionId, Status)> {
    (select(CriterionId::all().collect::<Vec<_>>()), select(Status::ALL.to_vec()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn the_rate_follows_aras_definitions(results in prop::collection::vec(stored(), 0..300)) {
        let (mut applicable, mut compliant) = (0u32, 0u32);
        for id in CriterionId::all() {
            let has = |status| results.contains(&(id, status));
            applicable += u32::from(has(Status::Compliant) || has(Status::NotCompliant));
            compliant += u32::from(has(Status::Compliant) && !has(Status::NotCompliant) && !has(Status::NotTested));
        }
        let share = if applicable == 0 { 0.0 } else { f64::from(compliant) / f64::from(applicable) };
        prop_assert_eq!(f64::from(rate::of(results)), (share * 100.0 + 0.5).floor());
    }
}
