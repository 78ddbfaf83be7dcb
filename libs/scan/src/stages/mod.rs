//! What follows axe-core on a page: a table of stages, each of which gives findings and gaps. A stage that fails costs
//! a gap, never the page.

mod checks;
mod context;
mod facts;
mod focus;
mod ink;
mod interactive;
mod inventory;
mod keyboard;
mod language;
mod modal;
mod model;
mod model_client;
mod obscured;
mod picture;
mod pixels;
mod reach;
mod record;
mod shots;
mod tree;
mod unseen;
mod walk;

use std::time::Duration;

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{Gap, GapKind};
use a11yfarm_rules::Stage;
use futures::{FutureExt, future::BoxFuture};
use tokio::time::{Instant, timeout_at};

use crate::{attached, issues::add_gap, place::Placer};
pub use checks::rehearse;
pub use context::{Context, Known};
use context::{Outcome, reason};
pub use model_client::ModelClient;
use record::Purpose::{self, Picture, Rules, Whole};

struct Row {
    purpose: Purpose,
    /// Beyond having a rule to run.
    when: fn(&Context) -> bool,
    run: for<'a> fn(&'a mut Context<'_>) -> BoxFuture<'a, Result<Outcome>>,
}

const ALWAYS: fn(&Context) -> bool = |_| true;

/// What only reads comes first, then what scrolls and moves focus, then what presses, and last what resizes.
#[rustfmt::skip]
const STAGES: &[Row] = &[
    Row { purpose: Whole("what covers or extends the page", &[]), when: ALWAYS, run: |cx| unseen::run(cx).boxed() },
    Row { purpose: Rules(Stage::Tree, "the accessibility tree"), when: ALWAYS, run: |cx| tree::run(cx).boxed() },
    Row { purpose: Rules(Stage::Source, "the page's source"), when: ALWAYS, run: |cx| inventory::source(cx).boxed() },
    Row { purpose: Whole("the RGAA inventory", &[Gap::INVENTORY]), when: |cx| cx.policy.audit_type.is_some(), run: |cx| inventory::take(cx).boxed() },
    Row { purpose: Rules(Stage::Page, "the page as it loaded"), when: ALWAYS, run: |cx| checks::in_every_frame(cx, Stage::Page).boxed() },
    Row { purpose: Rules(Stage::Pixels, "contrast from pixels"), when: ALWAYS, run: |cx| pixels::run(cx).boxed() },
    Row { purpose: Rules(Stage::Model, "text alternatives"), when: |cx| cx.policy.model.is_some(), run: |cx| model::run(cx).boxed() },
    Row { purpose: Rules(Stage::Focus, "visible focus"), when: ALWAYS, run: |cx| keyboard::visible_focus(cx).boxed() },
    Row { purpose: Picture, when: picture::is_wanted, run: |cx| picture::run(cx).boxed() },
    Row { purpose: Rules(Stage::Restyled, "the page under other styles"), when: ALWAYS, run: |cx| checks::in_every_frame(cx, Stage::Restyled).boxed() },
    // A dialog that is open from the start is tested before the keyboard can close it.
    Row { purpose: Rules(Stage::Modal, "modal"), when: |cx| cx.request.modal_trigger_selector.is_empty(), run: |cx| modal::run(cx).boxed() },
    Row { purpose: Rules(Stage::Keyboard, "keyboard"), when: ALWAYS, run: |cx| keyboard::run(cx).boxed() },
    Row { purpose: Rules(Stage::Walk, "hidden focus"), when: ALWAYS, run: |cx| obscured::run(cx).boxed() },
    Row { purpose: Rules(Stage::Modal, "modal"), when: |cx| !cx.request.modal_trigger_selector.is_empty(), run: |cx| modal::run(cx).boxed() },
    Row { purpose: Rules(Stage::InteractiveElements, "interactive-elements"), when: ALWAYS, run: |cx| interactive::run(cx).boxed() },
    // 1280 by 1024 at 200%, a phone both ways, and 400%, which is what WCAG's 320 px stands for.
    Row { purpose: Rules(Stage::Zoomed, "the page at 640 px"), when: ALWAYS, run: |cx| checks::resized(cx, Stage::Zoomed, 640, 512).boxed() },
    Row { purpose: Rules(Stage::Landscape, "the page in landscape"), when: ALWAYS, run: |cx| checks::resized(cx, Stage::Landscape, 740, 420).boxed() },
    Row { purpose: Rules(Stage::Portrait, "the page in portrait"), when: ALWAYS, run: |cx| checks::resized(cx, Stage::Portrait, 420, 740).boxed() },
    Row { purpose: Rules(Stage::Narrow, "the page at 320 px"), when: ALWAYS, run: |cx| checks::resized(cx, Stage::Narrow, 320, 1024).boxed() },
];

/// Each stage has `limit`, and all must end by `deadline`. Only a crash is an error, so that the page is tried again.
pub async fn run(
    cx: &mut Context<'_>,
    placer: &mut Placer<'_>,
    limit: Duration,
    deadline: Instant,
    on_phase: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    placer.place_new(cx.response, deadline.min(Instant::now() + limit)).await?;
    for Row { purpose, when, run } in STAGES {
        cx.rules = purpose.stage().map(|stage| cx.choice.of_stage(stage)).unwrap_or_default();
        let test = purpose.stage().and_then(Stage::guided_test);
        let has_work = purpose.stage().is_none() || !cx.rules.is_empty();
        if !has_work || test.is_some_and(|test| !cx.request.has_test(test)) || !when(cx) {
            continue;
        }
        let in_attached_tab = purpose.stage().filter(|_| cx.scene.page.is_attached());
        if let Some(why) = in_attached_tab.and_then(|stage| attached::why_not(stage, &cx.rules, cx.request)) {
            let gap = GapKind::NotOperated.because(why).in_rules(cx.rules.iter().map(|rule| &rule.id));
            add_gap(cx.response, gap);
            continue;
        }
        match test {
            Some(test) => on_phase(&test.to_string()),
            None if purpose.stage() == Some(Stage::Page) => on_phase("advanced"),
            None => {}
        }
        let (now, end) = (Instant::now(), deadline.min(Instant::now() + limit));
        cx.soft_end = now + end.saturating_duration_since(now).mul_f64(0.75);
        match timeout_at(end, run(cx)).await {
            Ok(Ok(outcome)) => purpose.record(cx, outcome),
            Ok(Err(Error::Failed(failure))) if failure.code().is_crash() => return Err(failure.into()),
            Ok(Err(error)) => purpose.record_failure(cx, &reason(&error)),
            Err(_) => purpose.record_failure(cx, "it ran out of time"),
        }
        placer.place_new(cx.response, deadline.min(Instant::now() + limit)).await?;
    }
    // A tab that cannot be let go is only slower to leave.
    let _ = timeout_at(deadline.min(Instant::now() + limit), cx.scene.let_go()).await;
    Ok(())
}
