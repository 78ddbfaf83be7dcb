use std::fs;

use a11yfarm_rgaa::{AuditType, Criterion, CriterionId, Official, catalogue, official};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value;

use crate::official_dir;

fn criteria() -> impl Iterator<Item = &'static Criterion> {
    catalogue().topics.iter().flat_map(|topic| &topic.criteria)
}

fn written(ids: &[CriterionId]) -> String {
    ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_criterion_and_test_is_there_in_both_languages() {
    assert_eq!(catalogue().topics.len(), 13);
    assert!(criteria().map(|criterion| criterion.id).eq(CriterionId::all()));
    assert_eq!(criteria().count(), 106);
    assert_eq!(criteria().flat_map(|criterion| &criterion.tests).count(), 258);
    for criterion in criteria() {
        assert_eq!(criterion.evidence.is_empty(), criterion.evidence_reason.is_none(), "{}", criterion.id);
        for text in criterion.tests.iter().map(|test| &test.text).chain([&criterion.title]) {
            assert!(!text.fr.is_empty() && !text.en.is_empty() && text.fr != text.en, "{}", criterion.id);
        }
    }
}

#[test]
fn audit_types_list_their_criteria_in_aras_order() {
    let fast = "1.1 3.1 4.1 4.10 5.3 5.7 6.1 6.2 7.1 7.3 8.3 8.4 8.5 9.1 10.3 10.6 10.7 11.1 11.2 11.5 11.6 11.9 11.10 \
                12.8 12.9";
    let added = "1.3 1.5 1.6 1.7 4.2 4.4 4.8 4.9 5.4 5.6 7.2 8.2 8.6 8.10 10.2 10.8 10.9 10.10 13.1 13.3 13.4 13.5 13.6 \
                 13.7 13.8";
    assert_eq!(written(&AuditType::Fast.criteria()), fast);
    assert_eq!(written(&AuditType::Complementary.criteria()), format!("{fast} {added}"));
    assert_eq!(AuditType::ALL.map(|audit_type| audit_type.criteria().len()), [106, 25, 50]);
}

#[test]
fn the_catalogue_has_the_official_numbering_names_and_wcag_references() {
    let Some(dir) = official_dir() else { return };
    let published: Value = serde_json::from_slice(&fs::read(dir.join("criteres.json")).unwrap()).unwrap();
    let official = Official::load(&dir).unwrap();
    let topics = published["topics"].as_array().unwrap();
    assert_eq!(topics.len(), catalogue().topics.len());
    for (ours, theirs) in catalogue().topics.iter().zip(topics) {
        assert_eq!((&theirs["number"], &theirs["topic"]), (&ours.number.into(), &ours.name.fr.as_str().into()));
        let criteria = theirs["criteria"].as_array().unwrap();
        assert_eq!(criteria.len(), ours.criteria.len());
        for (ours, theirs) in ours.criteria.iter().zip(criteria) {
            let references = theirs["criterium"]["references"].to_string();
            assert!(ours.wcag.iter().all(|number| references.contains(number)), "{}", ours.id);
            let theirs = official.criterion(ours.id).unwrap();
            let test_ids = theirs.tests.iter().map(|test| format!("{}.{}", ours.id, test.number));
            assert!(test_ids.eq(ours.tests.iter().map(|test| test.id.clone())), "{}", ours.id);
            for test in &theirs.tests {
                assert!(test.procedure.is_some(), "{}", ours.id);
                let text = format!("{} {}", theirs.title, test.statements.join(" "));
                assert!(!text.contains(['`', '\u{a0}']) && !text.contains("]("), "{text}");
            }
        }
    }
}

#[test]
fn only_the_pinned_files_are_installed_or_loaded() {
    let Some(source) = official_dir() else { return };
    let temp = tempfile::tempdir().unwrap();
    let dir = temp.path().join("rgaa");
    let files = official::FILES.map(|file| (file.name, fs::read(source.join(file.name)).unwrap()));
    let mut altered = files.clone();
    altered[2].1.push(b'\n');
    assert!(matches!(official::install(&dir, &altered), Err(official::Error::Checksum { .. })));
    assert!(matches!(official::install(&dir, &files[..2]), Err(official::Error::Missing(_))));
    assert!(matches!(Official::load(&dir), Err(official::Error::NotInstalled(_))));

    official::install(&dir, &files).unwrap();
    Official::load(&dir).unwrap();
    fs::write(dir.join("criteres.json"), "{}").unwrap();
    assert!(matches!(Official::load(&dir), Err(official::Error::Checksum { .. })));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_id_parses_exactly_when_the_catalogue_has_it(topic in 0..16u32, number in prop_oneof![0..16u32, 250..270u32]) {
        let text = format!("{topic}.{number}");
        let known = criteria().map(|criterion| criterion.id).find(|id| id.to_string() == text);
        prop_assert_eq!(text.parse::<CriterionId>().ok(), known);
    }
}
