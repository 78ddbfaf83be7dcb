//! Settles by pixels the contrast of the texts whose styles may mislead, each as it shows once scrolled to. That
//! confirms or refutes what axe-core says of them.

use std::collections::HashMap;

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::{GapKind, Locale};
use a11yfarm_rules::colour::hex;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{
    context::{Context, Outcome, degraded},
    ink::{Reading, Text},
    shots::{self, Part},
};
use crate::{
    act::Patience,
    axe::Contrast,
    finding::{CANT_TELL, Element, Finding},
    issues,
    scene::{Frame, Scene, calls},
};

const USUAL: &str = "advanced/text-contrast";
const ENHANCED: &str = "advanced/text-contrast-enhanced";
/// In one frame, each of three screenshots.
const MAX_VIEWS: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suspect {
    /// In its frame, if axe-core has failed it or left it for review.
    axe_path: Option<Vec<String>>,
    is_large: bool,
    /// Shared by the texts of one plain colour on another, for which one reading does.
    look: Option<String>,
}

enum Sight {
    /// No time or view was left for it.
    Pending,
    /// A bar is over it wherever it is scrolled.
    Covered,
    Moving,
    /// Nothing of it is drawn.
    Blank,
    Read(Reading),
}

calls! {
    find_suspect_texts = "findSuspectTexts"(by_axe: Contrast, is_enhanced: bool, shows_review: bool) -> Vec<Suspect>;
    scroll_to_text = "scrollToText"(number: usize, is_centred: bool) -> ();
    is_text_covered = "isTextCovered"(number: usize) -> bool;
    is_under_page_cover = "isUnderPageCover"(number: usize) -> bool;
    texts_in_view = "textsInView"(numbers: &[usize], area: Area, aimed_at: Option<usize>) -> Vec<Text>;
    state_of_texts = "stateOfTexts"(numbers: &[usize]) -> Vec<String>;
    repaint_texts = "repaintTexts"(numbers: &[usize], is_solid: bool) -> ();
    undo_repaint = "undoRepaint"() -> ();
    describe_texts = "describeTexts"(numbers: &[usize]) -> Vec<Element>;
}

impl Suspect {
    fn expected(&self, is_enhanced: bool) -> f64 {
        [3.0, 4.5, 7.0][usize::from(is_enhanced) + usize::from(!self.is_large)]
    }

    fn finding(&self, reading: &Reading, is_enhanced: bool) -> Option<Finding> {
        let expected = self.expected(is_enhanced);
        let weak = reading.weakness(expected)?;
        let rule = if is_enhanced { ENHANCED } else { USUAL };
        Some(Finding::new(rule, "weak", weak.confidence.unwrap_or(CANT_TELL), &Element::default()).with(json!({
            "ratio": (weak.ratio * 100.0).floor() / 100.0,
            "expected": expected.to_string(),
            "share": (weak.share * 100.0).round() as u32,
            "foreground": hex(weak.foreground),
            "background": hex(weak.background),
        })))
    }
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, mut outcome) = (cx.scene, Outcome::default());
    let mut has_scrolled = false;
    for (at, frame) in scene.frames.iter().enumerate() {
        let measure = async {
            let by_axe = cx
                .known
                .contrast
                .narrowed(|path| Some(scene.frame_of(path)).filter(|(of, _)| *of == at).map(|it| it.1));
            let suspects =
                frame.find_suspect_texts(by_axe, cx.choice.runs(ENHANCED), cx.request.needs_review()).await?;
            has_scrolled |= !suspects.is_empty();
            let sights = look_at_all(scene, at, &suspects, cx.soft_end).await?;
            Ok((suspects, sights))
        };
        if let Some((suspects, sights)) = cx.in_frame(frame, &mut outcome.gaps, measure).await? {
            outcome.add(judge(cx, at, &suspects, &sights).await?);
        }
    }
    if has_scrolled {
        scene.put_back().await?;
        // What scrolling back sets off must not pass for a reaction to focus.
        scene.top().rest(Patience::Scroll).await?;
    }
    Ok(outcome)
}

async fn look_at_all(scene: &Scene<'_>, at: usize, suspects: &[Suspect], deadline: Instant) -> Result<Vec<Sight>> {
    let mut sights: Vec<_> = suspects.iter().map(|_| Sight::Pending).collect();
    if suspects.is_empty() {
        return Ok(sights);
    }
    // The page's top first: what is fixed there may be drawn otherwise further down.
    scene.stay().await?;
    look(scene, at, &mut sights, None).await?;
    let mut views = 1;
    for next in 0..sights.len() {
        if !matches!(sights[next], Sight::Pending) {
            continue;
        }
        if let Some(reading) = reading_of_twin(suspects, &sights, next) {
            sights[next] = Sight::Read(reading.clone());
            continue;
        }
        if views >= MAX_VIEWS || Instant::now() > deadline {
            continue;
        }
        views += 1;
        // A screen may go once the page is scrolled, so the first such text is waited for.
        let is_cover_lasting = sights.iter().any(|sight| matches!(sight, Sight::Covered));
        if is_cover_lasting && scene.frames[at].is_under_page_cover(next).await? {
            sights[next] = Sight::Covered;
            continue;
        }
        for is_centred in [false, true] {
            let since = Instant::now();
            scene.frames[at].scroll_to_text(next, is_centred).await?;
            scene.react(at, since, Patience::Scroll).await?;
            look(scene, at, &mut sights, Some(next)).await?;
            if matches!(sights[next], Sight::Read(_) | Sight::Blank) {
                break;
            }
        }
        if matches!(sights[next], Sight::Pending) {
            let is_covered = scene.frames[at].is_text_covered(next).await?;
            sights[next] = if is_covered { Sight::Covered } else { Sight::Blank };
        }
    }
    Ok(sights)
}

fn reading_of_twin<'a>(suspects: &[Suspect], sights: &'a [Sight], number: usize) -> Option<&'a Reading> {
    let look = suspects[number].look.as_ref()?;
    suspects.iter().zip(sights).find_map(|(suspect, sight)| match sight {
        Sight::Read(reading) if suspect.look.as_ref() == Some(look) && reading.is_sure() => Some(reading),
        _ => None,
    })
}

/// Measures the pending texts that are in view, and the one that was scrolled to.
async fn look(scene: &Scene<'_>, at: usize, sights: &mut [Sight], aimed_at: Option<usize>) -> Result<()> {
    let frame = &scene.frames[at];
    let (window, Area { width, height, .. }) = (scene.window(at).await?, scene.top().viewport().await?);
    let shown = window.shared(Area { x: 0.0, y: 0.0, width, height }).moved(-window.x, -window.y);
    let is_wanted = |number: &usize| matches!(sights[*number], Sight::Pending) || aimed_at == Some(*number);
    let wanted: Vec<_> = (0..sights.len()).filter(is_wanted).collect();

    frame.freeze().await?;
    let mut texts = frame.texts_in_view(&wanted, shown, aimed_at).await?;
    let numbers: Vec<_> = texts.iter().map(|text| text.number).collect();
    let Some(all) = texts.iter().flat_map(|text| text.lines.iter().copied()).reduce(Area::joined) else {
        return frame.thaw().await;
    };
    let part = Part::around(scene, all.moved(window.x, window.y)).await?;
    let shot = shoot(frame, &part, at, &numbers).await;
    frame.thaw().await?;
    let (pictures, are_still) = shot?;

    for line in texts.iter_mut().flat_map(|text| &mut text.lines) {
        *line = part.within(line.moved(window.x, window.y));
    }
    let read = move |images: &_| Vec::from_iter(texts.iter().map(|text| text.read(images)));
    let readings = shots::compare(pictures, read).await?;
    for ((number, reading), is_still) in numbers.into_iter().zip(readings).zip(are_still) {
        sights[number] = match reading {
            _ if !is_still && aimed_at != Some(number) => Sight::Pending,
            _ if !is_still => Sight::Moving,
            Some(reading) => Sight::Read(reading),
            None => Sight::Blank,
        };
    }
    Ok(())
}

/// The three screenshots, and whether each text stayed as it was meanwhile.
async fn shoot(frame: &Frame, part: &Part<'_>, at: usize, numbers: &[usize]) -> Result<([Vec<u8>; 3], Vec<bool>)> {
    let before = frame.state_of_texts(numbers).await?;
    let shown = part.take(at).await?;
    frame.repaint_texts(numbers, false).await?;
    let bare = part.take(at).await;
    frame.repaint_texts(numbers, true).await?;
    let solid = part.take(at).await;
    frame.undo_repaint().await?;
    let after = frame.state_of_texts(numbers).await?;
    Ok(([shown, bare?, solid?], before.iter().zip(&after).map(|(one, other)| one == other).collect()))
}

fn refutation(sight: &Sight, expected: f64, locale: Locale) -> Option<String> {
    match sight {
        Sight::Read(reading) if reading.weakness(expected).is_none() => {
            let ratio = (reading.ratio() * 100.0).floor() / 100.0;
            let fr = format!("Mesuré sur la page affichée, le contraste est de {ratio}:1.");
            Some(locale.pick(fr, format!("Measured on the rendered page, the contrast is {ratio}:1.")))
        }
        Sight::Blank => {
            Some(locale.pick("Aucun pixel de ce texte n’est affiché.", "No pixel of this text is drawn.").to_owned())
        }
        _ => None,
    }
}

async fn judge(cx: &mut Context<'_>, at: usize, suspects: &[Suspect], sights: &[Sight]) -> Result<Outcome> {
    let (frame, mut outcome) = (&cx.scene.frames[at], Outcome::default());
    let mut by_axe = HashMap::<_, Vec<_>>::new();
    for (place, issue) in cx.response.issues.iter().enumerate() {
        if !issue.is_advanced && issue.rule.starts_with("color-contrast") {
            by_axe.entry(&issue.selector).or_default().push((place, issue));
        }
    }
    let (mut refuted, mut settled, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (suspect, sight)) in suspects.iter().zip(sights).enumerate() {
        let reading = if let Sight::Read(reading) = sight { Some(reading) } else { None };
        let weak = reading.and_then(|reading| suspect.finding(reading, false));
        let definite = weak.clone().filter(|finding| cx.choice.is_definite(finding.confidence));
        let enhanced = || suspect.finding(reading?, true).filter(|_| cx.choice.runs(ENHANCED));
        let mut finding = definite.or_else(enhanced).or_else(|| weak.clone());

        let path = suspect.axe_path.as_ref().map(|path| [&frame.selector[..], path].concat());
        for (place, issue) in path.as_ref().and_then(|path| by_axe.get(path)).into_iter().flatten() {
            let is_enhanced = issue.rule == "color-contrast-enhanced";
            let expected = suspect.expected(is_enhanced);
            if issue.is_needs_review {
                // What pixels have settled, or say more about, is no longer axe-core's to leave for review.
                let is_settled = reading.is_some_and(|it| it.passes(expected) || it.weakness(expected).is_some());
                settled.extend(is_settled.then_some(*place));
            } else if let Some(why) = refutation(sight, expected, cx.choice.locale) {
                refuted.push((*place, why));
            } else {
                finding.take_if(|own| !is_enhanced || own.rule == ENHANCED);
            }
        }
        if let Some(finding) = finding {
            numbers.push(number);
            outcome.findings.push(finding);
        }
    }
    issues::refute(cx.response, refuted, &settled, cx.request.needs_review());
    if !numbers.is_empty() {
        for (finding, element) in outcome.findings.iter_mut().zip(frame.describe_texts(&numbers).await?) {
            finding.element = element;
            frame.place(&mut finding.element);
        }
    }
    // A component may style the texts of one element through several slots.
    outcome.findings.sort_by_key(|finding| finding.element.id);
    outcome.findings.dedup_by_key(|finding| finding.element.id);

    let count = |is_kind: fn(&Sight) -> bool| sights.iter().filter(|sight| is_kind(sight)).count();
    let is_page_covered = cx.response.gaps.iter().any(|gap| gap.kind() == GapKind::BehindDialog);
    let covered = if is_page_covered { 0 } else { count(|sight| matches!(sight, Sight::Covered)) };
    for (kind, left, why) in [
        (GapKind::BudgetReached, count(|sight| matches!(sight, Sight::Pending)), "came after its limit"),
        (GapKind::BehindDialog, covered, "stay under a fixed bar"),
        (GapKind::Failed, count(|sight| matches!(sight, Sight::Moving)), "kept moving"),
    ] {
        let gap = degraded(kind, "contrast from pixels", &format!("{left} texts {why}, and were not measured"));
        outcome.gaps.extend((left > 0).then(|| gap.within(&frame.selector)));
    }
    Ok(outcome)
}
