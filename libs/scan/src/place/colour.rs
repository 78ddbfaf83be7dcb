//! The CSS rule that sets the colour of a text whose contrast is too weak.

use std::collections::HashMap;

use a11yfarm_browser::{ColourSetting, Result, Styles};
use a11yfarm_proto::{ColorRule, Issue, Location};
use a11yfarm_source::{Declaration, Found, Verdict};

use super::written::{Written, read_map};
use crate::scene::{Frame, SCAN};

const RULES: [&str; 4] =
    ["color-contrast", "color-contrast-enhanced", "advanced/text-contrast", "advanced/text-contrast-enhanced"];
const MAX_EXPLAINED: usize = 100;
/// Texts times characters of CSS. A million take about 70 ms, and the user's own page is worth more of them.
const EFFORT_IF_LOCATED: usize = 30_000_000;
const EFFORT: usize = 6_000_000;
const MAX_SELECTOR_CHARACTERS: usize = 200;

pub async fn explain(frame: &Frame, issues: &mut [&mut Issue], written: Option<&Written<'_>>) -> Result<()> {
    let effort = if issues.iter().any(|issue| issue.location.is_some()) { EFFORT_IF_LOCATED } else { EFFORT };
    let weak = unlike_first(issues.iter_mut().map(|issue| &mut **issue).filter(|issue| RULES.contains(&&*issue.rule)));
    if weak.is_empty() {
        return Ok(());
    }
    let (styles, mut locations) = (frame.world.styles().await?, HashMap::new());
    let affordable = (effort / styles.characters().max(1)).clamp(1, MAX_EXPLAINED);
    for issue in weak.into_iter().take(affordable) {
        let selector = &issue.selector[frame.selector.len()..];
        let Some(element) = frame.world.handle(SCAN, "colouredElement", vec![selector.into()]).await? else { continue };
        let Some(setting) = styles.colour_of(&element).await? else { continue };
        if let (Some(written), false) = (written, locations.contains_key(&setting.place)) {
            locations.insert(setting.place.clone(), locate(frame, &styles, &setting, written).await?);
        }
        let importance = if setting.is_important { " !important" } else { "" };
        issue.color_rule = Some(ColorRule {
            location: locations.get(&setting.place).cloned().flatten(),
            selector: setting.selector.map(|selector| selector.chars().take(MAX_SELECTOR_CHARACTERS).collect()),
            declaration: format!("color: {:.200}{importance}", setting.value),
        });
    }
    Ok(())
}

/// One text of each look, then a second of each, and so on. The summary has the colours and the font.
fn unlike_first<'a>(issues: impl Iterator<Item = &'a mut Issue>) -> Vec<&'a mut Issue> {
    let (mut seen, mut ranked) = (HashMap::<String, usize>::new(), Vec::new());
    for issue in issues {
        let rank = seen.entry(issue.summary.clone()).or_default();
        *rank += 1;
        ranked.push((*rank, issue));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, issue)| issue).collect()
}

async fn locate(
    frame: &Frame,
    styles: &Styles<'_>,
    setting: &ColourSetting,
    written: &Written<'_>,
) -> Result<Option<Location>> {
    let (Some((id, line, column)), Some(selector)) = (setting.place.clone(), &setting.selector) else {
        return Ok(None);
    };
    let Some(sheet) = styles.sheet(&id).await? else { return Ok(None) };
    let map = match &sheet.map_url {
        Some(map_url) => read_map(frame, &sheet.url, map_url).await,
        None => None,
    };
    let original = map.as_ref().and_then(|map| map.original(line, column));
    if let Some(Verdict::Here(location)) = original.as_ref().map(|original| written.finder.judge_mapped(original, &[]))
    {
        return Ok(Some(location));
    }
    let declaration =
        Declaration { sheet: &sheet.text, line, column, selector, property: "color", value: &setting.value };
    if let Some(file) = written.sources.served_file(&sheet.url) {
        let in_source = original.and_then(|original| declaration.place_beside(&file, &original, &written.finder));
        return Ok(in_source.or_else(|| declaration.place_in(&file)));
    }
    let found = match &sheet.vite_id {
        Some(id) => written.finder.find(id, None),
        None if sheet.is_file => written.finder.find(&sheet.url, Some(&sheet.text)),
        None => return Ok(None),
    };
    Ok(if let Found::File(file) = found { declaration.place_in(&file) } else { None })
}
