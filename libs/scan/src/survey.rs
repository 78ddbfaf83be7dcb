//! Gathers what an RGAA pre-audit needs from a page. `libs/rgaa` judges it.

use a11yfarm_browser::{Result, Script};
use a11yfarm_proto::AnalyzeResponse;
use a11yfarm_rgaa::judge::{Finding, FrameSurvey, Keyboard, Observation, STAGES, TabStop, read_served};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use crate::{
    advanced::focus::Focus,
    frame::{Frame, Scene},
    guided::{keyboard, walk::Walk},
};

const LIBRARY: &str =
    concat!("(() => {", include_str!(concat!(env!("OUT_DIR"), "/survey.js")), "globalThis.surveyor = { survey } })()");
const SURVEYOR: Script = Script("surveyor");
const MAX_TREE_LINES: usize = 3000;

async fn run(scene: &Scene<'_>, frame: &Frame, stage: &str) -> Result<Value> {
    let (is_top, document) = (frame.parent.is_none(), frame.document().await?);
    let mut given = json!({ "isTop": is_top, "listeners": frame.world.listener_counts(&document).await? });
    if stage == "page" {
        given["closedShadowRoots"] = frame.world.closed_shadow_roots(&document).await?.into();
    }
    if is_top {
        given["headers"] = json!(scene.page.document().headers);
    }
    frame.call(SURVEYOR, "survey", json!([stage, given])).await
}

/// All that is measured before anything is focused or resized.
pub async fn as_loaded(scene: &Scene<'_>, observation: &mut Observation) -> Result<()> {
    let source = scene.page.source().await;
    // Megabytes of markup would hold up the lease's heartbeat.
    observation.served = spawn_blocking(move || source.as_deref().map(read_served)).await.ok().flatten();
    observation.players_created = scene.page.players_created();
    let mut frames = Vec::new();
    for frame in &scene.frames {
        frame.world.load(LIBRARY).await?;
        frames.push(FrameSurvey { selector: frame.selector.clone(), survey: run(scene, frame, "page").await? });
    }
    observation.frames = frames;
    observation.accessibility_tree = scene.top().world.accessibility_tree(MAX_TREE_LINES).await?;
    Ok(())
}

/// The stages at the page's first size, or those at other sizes.
pub async fn stages(scene: &Scene<'_>, resized: bool, observation: &mut Observation) -> Result<()> {
    for stage in
        STAGES.iter().filter(|stage| ((stage.width, stage.height) != a11yfarm_rgaa::judge::PAGE_VIEWPORT) == resized)
    {
        let held = scene.page.held();
        if resized {
            scene.resize(stage.width as i32, stage.height as i32).await?;
        }
        let survey = run(scene, scene.top(), stage.name).await?;
        scene.check_resized_freely(held)?;
        observation.stages.insert(stage.name.to_owned(), survey);
    }
    Ok(())
}

pub async fn tab_order(scene: &Scene<'_>, walk: &Walk, focus: &Focus) -> Result<Keyboard> {
    let mut elements = keyboard::elements(scene, walk).await?;
    let stops = walk.stops.iter().filter_map(|stop| {
        let (element, focus_visible) = (elements.remove(&stop.spot())?, focus.is_visible.get(&stop.spot()).copied());
        Some(TabStop {
            selector: element.selector,
            role: element.role.unwrap_or_default(),
            name: element.name,
            focus_visible,
        })
    });
    Ok(Keyboard { completed: walk.is_whole && !walk.has_escaped, stops: stops.collect() })
}

/// Completes the observation with what the response holds.
pub fn finish(observation: Observation, response: &AnalyzeResponse) -> Observation {
    let guided = response.guided_tests.values().flat_map(|test| &test.issues);
    let findings = response.issues.iter().chain(guided).map(|issue| Finding {
        rule: issue.rule.clone(),
        selector: issue.selector.clone(),
        html: issue.source.clone(),
        summary: issue.summary.clone(),
        needs_review: issue.is_needs_review,
        confidence: issue.confidence,
    });
    let applied = response.applied.clone().unwrap_or_default();
    Observation {
        url: response.page_url.clone(),
        title: response.title.clone(),
        settled: response.settled,
        narrowed: observation.narrowed
            || !applied.selector.is_empty()
            || !applied.exclude.is_empty()
            || response.omitted_issues > 0,
        unscanned_frames: response.unscanned_frames.iter().map(|frame| frame.selector.clone()).collect(),
        findings: findings.collect(),
        ..observation
    }
}
