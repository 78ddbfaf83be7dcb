//! The parts of a page that the scan could not see, as gaps.

use a11yfarm_browser::{Argument, Result};
use a11yfarm_proto::{Gap, GapKind};
use serde::Deserialize;

use super::context::{Context, Outcome};
use crate::{
    finding::Element,
    scene::{Frame, SCAN, Scene, calls},
};

/// What cannot be measured through a backdrop, though the markup behind it is read.
const NEED_SIGHT: [&str; 4] = [
    "advanced/text-contrast",
    "advanced/text-contrast-enhanced",
    "advanced/css-focus-visible",
    "advanced/focus-obscured",
];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Part {
    Feed,
    Long,
    Virtual,
    Unanswered,
    Popup,
    Hidden,
    Covered,
}

calls! {
    unseen_parts = "unseenParts"() -> Vec<Part>;
    count_closed = "countClosed"() -> u32;
}

fn gap_of(part: Part) -> Gap {
    let unseen = |message| GapKind::UnseenContent.because(message);
    match part {
        Part::Feed => unseen("The page keeps loading content as it is scrolled: only its first loads were scanned."),
        Part::Long => unseen("The page is too long to scroll through: what loads further down was not scanned."),
        Part::Virtual => unseen("A list keeps only the rows that are scrolled into view: the others were not scanned."),
        Part::Unanswered => unseen("Content that the page asked for as it was scrolled did not arrive in time."),
        Part::Popup => {
            unseen("The page was not scrolled, since that may close the menu or tooltip that the steps opened.")
        }
        Part::Hidden => GapKind::BehindDialog.because(
            "A modal dialog hides the page, so what is behind it was not scanned. Close it with a before step.",
        ),
        Part::Covered => GapKind::BehindDialog
            .because(
                "A dialog or a loading screen covers the page, so contrast and focus were not measured behind it. \
                 Close it, or wait for it, with a before step.",
            )
            .in_rules(NEED_SIGHT),
    }
}

pub async fn run(cx: &Context<'_>) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for frame in &cx.scene.frames {
        let gaps = cx.in_frame(frame, &mut outcome.gaps, of_frame(cx, frame)).await?;
        outcome.gaps.extend(gaps.into_iter().flatten());
    }
    Ok(outcome)
}

/// At the end of a scan: whether it missed something only by being early or short of time.
pub async fn was_unlucky(scene: &Scene<'_>, gaps: &[Gap]) -> Result<bool> {
    for frame in scene.frames.iter().filter(|_| !gaps.is_empty()) {
        let parts = frame.unseen_parts().await?;
        let was_covered = gaps.contains(&gap_of(Part::Covered).within(&frame.selector));
        let has_cleared = was_covered && !parts.contains(&Part::Covered);
        if has_cleared || parts.contains(&Part::Long) || parts.contains(&Part::Unanswered) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Nobody asked for what they hold, so that is no gap.
pub async fn count_closed(cx: &mut Context<'_>) -> Result<Outcome> {
    for frame in &cx.scene.frames {
        let closed = cx.in_frame(frame, &mut Vec::new(), frame.count_closed()).await?;
        cx.response.closed_widgets += closed.unwrap_or_default();
    }
    Ok(Outcome::default())
}

async fn of_frame(cx: &Context<'_>, frame: &Frame) -> Result<Vec<Gap>> {
    let gaps = frame.unseen_parts().await?.into_iter().map(|part| gap_of(part).within(&frame.selector));
    let mut gaps: Vec<_> =
        gaps.filter(|gap| gap.rules.is_empty() || NEED_SIGHT.iter().any(|id| cx.choice.runs(id))).collect();
    // axe-core alone does not enter them. Reading the whole tree is costly, so only custom elements prompt it.
    if !cx.choice.sees_whole_page && frame.has_custom_elements {
        let roots = frame.world.closed_shadow_roots(&frame.document().await?).await?;
        let roots = roots.iter().map(Argument::Handle).collect();
        for mut host in frame.world.call::<Vec<Element>>(SCAN, "describeHosts", roots).await? {
            frame.place(&mut host);
            let gap = GapKind::ClosedShadowRoot.because("What a closed shadow root holds was not scanned.");
            gaps.extend(host.in_scope.then(|| gap.within(&host.selector)));
        }
    }
    Ok(gaps)
}
