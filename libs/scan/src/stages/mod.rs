//! What follows axe-core on a page: a table of stages, each of which gives findings and gaps. A stage that fails costs
//! a gap, never the page.

pub mod checks;
mod context;
mod dossier;
mod facts;
mod focus;
mod ink;
mod interactive;
pub mod inventory;
mod keyboard;
mod language;
pub mod modal;
mod model;
mod model_client;
mod obscured;
pub mod picture;
mod pixels;
pub mod reach;
mod record;
pub mod shots;
mod tree;
mod unseen;
pub mod walk;

use std::time::Duration;

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{Gap, GapKind, ViewKind};
use a11yfarm_rules::Stage;
use futures::{FutureExt, future::BoxFuture};
use tokio::time::{Instant, timeout_at};

use crate::{attached, explore::Depth, issues::add_gap, place::Placer};
use Extent::{Glimpse, Page, State};
pub use checks::rehearse;
pub use context::{Context, Extent, Known, Outcome, reason};
pub use focus::FocusMemory;
pub use model_client::ModelClient;
use record::Purpose::{Picture, Rules, Whole};
pub use record::{CAPTURE_FAILED, Purpose};
pub use unseen::was_unlucky;

struct Row {
    purpose: Purpose,
    from: Extent,
    /// Beyond having a rule to run.
    when: fn(&Context) -> bool,
    run: for<'a> fn(&'a mut Context<'_>) -> BoxFuture<'a, Result<Outcome>>,
}

const ALWAYS: fn(&Context) -> bool = |_| true;

/// What only reads comes first, then what scrolls and moves focus, then what presses, and last what resizes.
#[rustfmt::skip]
const STAGES: &[Row] = &[
    Row { purpose: Whole("what covers or extends the page", &[]), from: Page, when: ALWAYS, run: |cx| unseen::run(cx).boxed() },
    Row { purpose: Whole("its closed widgets", &[]), from: Page, when: |cx| Depth::of(cx.request, cx.policy).is_none(), run: |cx| unseen::count_closed(cx).boxed() },
    Row { purpose: Rules(Stage::Tree, "the accessibility tree"), from: Glimpse, when: ALWAYS, run: |cx| tree::run(cx).boxed() },
    Row { purpose: Rules(Stage::Source, "the page's source"), from: Page, when: ALWAYS, run: |cx| inventory::source(cx).boxed() },
    Row { purpose: Whole("the RGAA inventory", &[Gap::INVENTORY]), from: Glimpse, when: |cx| cx.policy.audit_type.is_some(), run: |cx| inventory::take(cx).boxed() },
    Row { purpose: Rules(Stage::Page, "the page as it loaded"), from: Glimpse, when: ALWAYS, run: |cx| checks::in_every_frame(cx, Stage::Page).boxed() },
    Row { purpose: Rules(Stage::Pixels, "contrast from pixels"), from: Glimpse, when: ALWAYS, run: |cx| pixels::run(cx).boxed() },
    Row { purpose: Rules(Stage::Model, "text alternatives"), from: Page, when: |cx| cx.policy.model.is_some(), run: |cx| model::run(cx).boxed() },
    Row { purpose: Rules(Stage::Focus, "visible focus"), from: State, when: ALWAYS, run: |cx| keyboard::visible_focus(cx).boxed() },
    Row { purpose: Picture, from: Page, when: picture::is_wanted, run: |cx| picture::run(cx).boxed() },
    Row { purpose: Rules(Stage::Restyled, "the page under other styles"), from: Page, when: ALWAYS, run: |cx| checks::in_every_frame(cx, Stage::Restyled).boxed() },
    // A dialog that is open from the start is tested before the keyboard can close it.
    Row { purpose: Rules(Stage::Modal, "modal"), from: Page, when: |cx| cx.request.modal_trigger_selector.is_empty(), run: |cx| modal::run(cx).boxed() },
    Row { purpose: Rules(Stage::Keyboard, "keyboard"), from: Page, when: ALWAYS, run: |cx| keyboard::run(cx).boxed() },
    Row { purpose: Picture, from: Page, when: dossier::is_wanted, run: |cx| dossier::focus_sheet(cx).boxed() },
    Row { purpose: Rules(Stage::Walk, "hidden focus"), from: Page, when: ALWAYS, run: |cx| obscured::run(cx).boxed() },
    Row { purpose: Rules(Stage::Modal, "modal"), from: Page, when: |cx| !cx.request.modal_trigger_selector.is_empty(), run: |cx| modal::run(cx).boxed() },
    Row { purpose: Rules(Stage::InteractiveElements, "interactive-elements"), from: Page, when: ALWAYS, run: |cx| interactive::run(cx).boxed() },
    Row { purpose: Picture, from: Page, when: picture::wants_the_rest, run: |cx| picture::take_the_rest(cx).boxed() },
    // 1280 by 1024 at 200%, a phone both ways, and 400%, which is what WCAG's 320 px stands for.
    Row { purpose: Rules(Stage::Zoomed, "the page at 640 px"), from: Page, when: ALWAYS, run: |cx| checks::resized(cx, Stage::Zoomed, 640, 512).boxed() },
    Row { purpose: Picture, from: Page, when: dossier::is_wanted, run: |cx| dossier::picture(cx, ViewKind::Zoomed).boxed() },
    Row { purpose: Rules(Stage::Landscape, "the page in landscape"), from: Page, when: ALWAYS, run: |cx| checks::resized(cx, Stage::Landscape, 740, 420).boxed() },
    Row { purpose: Rules(Stage::Portrait, "the page in portrait"), from: Page, when: ALWAYS, run: |cx| checks::resized(cx, Stage::Portrait, 420, 740).boxed() },
    Row { purpose: Rules(Stage::Narrow, "the page at 320 px"), from: Page, when: ALWAYS, run: |cx| checks::resized(cx, Stage::Narrow, 320, 1024).boxed() },
    // What those found is pictured at the size that the window was left at.
    Row { purpose: Picture, from: Page, when: picture::has_late_findings, run: |cx| picture::take_the_rest(cx).boxed() },
    Row { purpose: Picture, from: Page, when: dossier::is_wanted, run: |cx| dossier::picture(cx, ViewKind::Narrow).boxed() },
    Row { purpose: Picture, from: Page, when: dossier::is_wanted, run: |cx| dossier::restyled(cx).boxed() },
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
    for Row { purpose, from, when, run } in STAGES {
        cx.rules = purpose.stage().map(|stage| cx.choice.of_stage(stage)).unwrap_or_default();
        let test = purpose.stage().and_then(Stage::guided_test);
        let has_work = purpose.stage().is_none() || !cx.rules.is_empty();
        if cx.extent < *from || !has_work || test.is_some_and(|test| !cx.request.has_test(test)) || !when(cx) {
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
    Ok(())
}
