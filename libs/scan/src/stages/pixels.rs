//! The contrast of text with the pixels really drawn behind it: one screenshot with the text, one without.

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::GapKind;
use a11yfarm_rules::colour::{Rgb, contrast, hex};
use image::RgbImage;
use serde::Deserialize;
use serde_json::json;

use super::{
    context::{Context, Outcome, degraded},
    shots,
};
use crate::{
    axe::Undecided,
    finding::{CANT_TELL, Element, Finding},
    scene::{Scene, calls},
};

const ENHANCED: &str = "advanced/text-contrast-enhanced";
/// Text further from the first than this stays undecided, which bounds the size of the screenshots.
const MAX_HEIGHT: f64 = 8000.0;
const MAX_WIDTH: f64 = 4000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Text {
    colour: Rgb,
    alpha: f64,
    opacity: f64,
    size: f64,
    is_large: bool,
    has_shadow: bool,
    /// It may be a logotype or part of an inactive control, which need no contrast.
    may_be_exempt: bool,
    lines: Vec<Area>,
}

/// About one character.
struct Slice {
    /// Leaving aside the extreme pixels.
    best: f64,
    worst: f64,
    foreground: Rgb,
    background: Rgb,
}

struct Measured<'a> {
    node: &'a Undecided,
    text: Text,
    slices: Vec<Slice>,
}

calls! {
    find_texts = "findTexts"(paths: Vec<&[String]>) -> Vec<Option<Text>>;
    hide_texts = "hideTexts"() -> ();
    show_texts = "showTexts"() -> ();
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (mut outcome, is_enhanced) = (Outcome::default(), cx.choice.runs(ENHANCED));
    let (all, beyond) = measure(cx.scene, &cx.known.undecided).await?;
    for measured in all {
        let weak = measured.finding(false);
        let definite = weak.clone().filter(|finding| cx.choice.is_definite(finding.confidence));
        let finding = definite.or_else(|| measured.finding(true).filter(|_| is_enhanced)).or_else(|| weak.clone());
        // What pixels have settled, or say more about, is no longer axe-core's to leave for review.
        cx.response.issues.retain(|issue| {
            let is_settled = match issue.rule.as_str() {
                "color-contrast" => weak.is_some() || measured.passes(false),
                "color-contrast-enhanced" => finding.is_some() || measured.passes(true),
                _ => false,
            };
            !(is_settled && issue.is_needs_review && issue.selector == measured.node.target)
        });
        outcome.findings.extend(finding);
    }
    let why = format!("{beyond} texts lie more than {MAX_HEIGHT} px below the first");
    outcome.gaps.extend((beyond > 0).then(|| degraded(GapKind::BudgetReached, "contrast from pixels", &why)));
    Ok(outcome)
}

/// None if the pixels are not those of this text in its colour: it is hidden, covered or tinted.
fn slices(text: &Text, shown: &RgbImage, hidden: &RgbImage) -> Option<Vec<Slice>> {
    let (alpha, step) = (text.alpha * text.opacity, (text.size * 0.6).max(4.0));
    let (mut slices, mut fullest) = (Vec::new(), 0.0_f64);
    for line in &text.lines {
        let rows = line.y.max(0.0) as u32..(line.bottom() as u32).min(shown.height()).min(hidden.height());
        for left in (0..(line.width / step).ceil() as u32).map(|slice| line.x + f64::from(slice) * step) {
            let columns =
                left.max(0.0) as u32..((left + step).min(line.right()) as u32).min(shown.width()).min(hidden.width());
            let (mut inked, mut last) = (Vec::new(), ([-1.0; 3], 0.0));
            for (x, y) in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
                if shown[(x, y)] == hidden[(x, y)] {
                    continue;
                }
                let (drawn, behind) = (shown[(x, y)].0.map(f64::from), hidden[(x, y)].0.map(f64::from));
                let full: Rgb = std::array::from_fn(|at| behind[at] + (text.colour[at] - behind[at]) * alpha);
                let along = |to: Rgb| (0..3).map(|at| (to[at] - behind[at]) * (full[at] - behind[at])).sum::<f64>();
                // Near its background, rounding says more than the ink does.
                fullest = fullest.max(if along(full) > 300.0 { along(drawn) / along(full) } else { 1.0 });
                if last.0 != behind {
                    last = (behind, contrast(full, behind));
                }
                inked.push((last.1, full, behind));
            }
            if inked.len() >= 6 {
                inked.sort_by(|one, other| one.0.total_cmp(&other.0));
                let ((best, foreground, background), worst) = (inked[inked.len() * 9 / 10], inked[inked.len() / 10].0);
                slices.push(Slice { best, worst, foreground, background });
            }
        }
    }
    (!slices.is_empty() && (0.55..1.2).contains(&fullest)).then_some(slices)
}

impl Measured<'_> {
    fn expected(&self, is_enhanced: bool) -> f64 {
        [3.0, 4.5, 7.0][usize::from(is_enhanced) + usize::from(!self.text.is_large)]
    }

    fn passes(&self, is_enhanced: bool) -> bool {
        self.slices.iter().all(|slice| slice.worst >= self.expected(is_enhanced))
    }

    /// A character fails only if even its best pixels do.
    fn finding(&self, is_enhanced: bool) -> Option<Finding> {
        let expected = self.expected(is_enhanced);
        let mut weak: Vec<_> = self.slices.iter().filter(|slice| slice.best < expected).collect();
        weak.sort_by(|one, other| one.best.total_cmp(&other.best));
        let (typical, share) = (weak.get(weak.len() / 2)?, weak.len() as f64 / self.slices.len() as f64);
        let mut confidence = match share {
            0.5.. => 0.95,
            0.2.. if weak.len() > 1 => 0.8,
            _ if weak.len() > 2 => 0.6,
            _ => 0.4,
        };
        // A shadow may outline the letters, and a faded group is blended with more than its background.
        for is_doubtful in [typical.best > expected * 0.97, self.text.has_shadow, self.text.opacity < 1.0] {
            confidence -= if is_doubtful { 0.15 } else { 0.0 };
        }
        let confidence = if self.text.may_be_exempt { f64::min(confidence, CANT_TELL) } else { confidence };
        let rule = if is_enhanced { ENHANCED } else { "advanced/text-contrast" };
        let element = Element::at(self.node.target.clone(), self.node.html.clone());
        Some(Finding::new(rule, "weak", confidence, &element).with(json!({
            "ratio": (typical.best * 100.0).floor() / 100.0,
            "expected": expected.to_string(),
            "share": (share * 100.0).round() as u32,
            "foreground": hex(typical.foreground),
            "background": hex(typical.background),
        })))
    }
}

/// Those of the nodes that pixels can decide, and how many lie beyond the screenshots.
async fn measure<'a>(scene: &Scene<'_>, nodes: &'a [Undecided]) -> Result<(Vec<Measured<'a>>, usize)> {
    let viewport = scene.top().viewport().await?;
    let (mut texts, mut frames) = (Vec::new(), Vec::new());
    for (at, frame) in scene.frames.iter().enumerate() {
        let placed = nodes.iter().map(|node| (node, scene.frame_of(&node.target)));
        let (own, paths): (Vec<_>, Vec<_>) =
            placed.filter(|(_, (of, _))| *of == at).map(|(node, (_, path))| (node, path)).unzip();
        if own.is_empty() {
            continue;
        }
        let found = frame.find_texts(paths).await?;
        let window = scene.window(at).await?;
        for (node, mut text) in own.into_iter().zip(found).filter_map(|(node, text)| Some((node, text?))) {
            text.lines.retain(|line| at == 0 || Area { x: 0.0, y: 0.0, ..window }.contains(line));
            text.lines.iter_mut().for_each(|line| *line = line.moved(window.x + viewport.x, window.y + viewport.y));
            text.lines.retain(|line| line.x >= 0.0 && line.y >= 0.0 && line.right() < MAX_WIDTH);
            texts.push((node, text));
        }
        frames.push(frame);
    }
    let lines = || texts.iter().flat_map(|(_, text)| &text.lines).copied();
    let Some(mut area) = lines().next().map(|first| lines().fold(first, Area::with)) else {
        return Ok(Default::default());
    };
    area.height = area.height.min(MAX_HEIGHT);
    let beyond = texts.iter().filter(|(_, text)| text.lines.iter().any(|line| line.y >= area.bottom())).count();

    let is_in_view = viewport.contains(&area);
    let area = if is_in_view { viewport } else { area };
    let shot = async || if is_in_view { scene.page.pixels().await } else { scene.page.picture(area, None).await };
    let shown = shot().await?;
    for frame in &frames {
        frame.hide_texts().await?;
    }
    let hidden = shot().await;
    for frame in &frames {
        frame.show_texts().await?;
    }
    let (nodes, mut texts): (Vec<_>, Vec<_>) = texts.into_iter().unzip();
    texts.iter_mut().flat_map(|text| &mut text.lines).for_each(|line| *line = line.moved(-area.x, -area.y));
    let measure = |shown: &_, hidden: &_| {
        texts.into_iter().map(|text| Some((slices(&text, shown, hidden)?, text))).collect::<Vec<_>>()
    };
    let measured = nodes.into_iter().zip(shots::compare([shown, hidden?], measure).await?);
    let measured = measured.filter_map(|(node, found)| found.map(|(slices, text)| Measured { node, text, slices }));
    Ok((measured.collect(), beyond))
}
