//! The RGAA verdicts on `fixtures/verdicts.toml`.

use std::collections::BTreeMap;

use a11yfarm_rgaa::judge::Plan;
use a11yfarm_rgaa::{CriterionId, Status};
use axum::response::Html;
use serde::Deserialize;

use crate::harness::*;

#[derive(Deserialize)]
struct Fixture {
    html: String,
    /// Whether the sample has a second page with the same markup.
    #[serde(default)]
    twice: bool,
    /// By Ara's short name for a status, the criteria that must have it.
    #[serde(flatten)]
    expected: BTreeMap<String, String>,
}

fn fixtures() -> BTreeMap<String, Fixture> {
    toml::from_str(include_str!("fixtures/verdicts.toml")).unwrap()
}

impl Fixture {
    fn expects(&self, id: CriterionId, status: Status) -> bool {
        self.expected
            .get(status.short())
            .is_some_and(|ids| ids.split_whitespace().any(|listed| listed == id.to_string()))
    }

    fn document(&self) -> String {
        let head =
            r#"<!doctype html><html lang="fr"><meta charset="utf-8"><title>Horaires de la piscine</title><body>"#;
        let drawing = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='90' height='90'%3E%3Ccircle r='80'/%3E%3C/svg%3E";
        let html = self.html.replace("PICTURE", drawing);
        if html.contains("<html") { html } else { format!("{head}{html}") }
    }
}

/// Six seconds of a tone, as a WAV file.
fn sound() -> Vec<u8> {
    let samples: Vec<u8> = (0..48_000).map(|at| if at % 20 < 10 { 200 } else { 56 }).collect();
    let words = [16, 0x0001_0001, 8000, 8000, 0x0008_0001].map(u32::to_le_bytes).concat();
    [b"RIFF", &48_036_u32.to_le_bytes()[..], b"WAVEfmt ", &words, b"data", &48_000_u32.to_le_bytes(), &samples].concat()
}

#[test]
fn each_criterion_has_a_fixture_for_every_status_that_it_can_take() {
    let (fixtures, mut missing) = (fixtures(), Vec::new());
    for id in CriterionId::all() {
        let statuses = Plan::statuses(id).into_iter().chain([Status::NotTested]);
        let lacking = statuses.filter(|status| !fixtures.values().any(|fixture| fixture.expects(id, *status)));
        missing.extend(lacking.map(|status| format!("{id} {}", status.short())));
    }
    assert_eq!(missing, Vec::<String>::new());
}

#[tokio::test]
async fn each_fixture_gets_its_verdicts() {
    let (app, fixtures, mut wrong) = (App::new(), Vec::from_iter(fixtures()), Vec::new());
    for some in fixtures.chunks(6) {
        // A site for each, or they would be compared as one sample.
        let (mut sites, mut urls, mut twins) = (Vec::new(), Vec::new(), Vec::new());
        for (_, fixture) in some {
            let site = Site::new().await;
            site.serve("/sound.wav", ([("content-type", "audio/wav")], sound()));
            urls.push(site.serve("/", Html(fixture.document())));
            twins.extend(fixture.twice.then(|| site.serve("/second.html", Html(fixture.document()))));
            site.page("/plan.html", "<h1>Plan du site</h1>");
            sites.push(site);
        }
        urls.append(&mut twins);
        let arguments: Vec<_> =
            ["audit", "--format", "json"].into_iter().chain(urls.iter().map(String::as_str)).collect();
        let report = app.run(&arguments).await.json();
        assert_eq!(report["pages"].as_array().unwrap().len(), urls.len(), "{}", report["unscanned"]);
        for ((name, fixture), page) in some.iter().zip(report["pages"].as_array().unwrap()) {
            for (id, verdict) in CriterionId::all().zip(page["criteria"].as_array().unwrap()) {
                let missed = Status::ALL
                    .into_iter()
                    .find(|status| fixture.expects(id, *status) && verdict["status"] != status.as_str());
                wrong.extend(missed.map(|status| {
                    format!("{name} {id}: not {status} but {}, {}", verdict["status"], verdict["reason"])
                }));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
