//! Sets worked out from the findings, the keyboard walk, the accessibility tree and other sets.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;

use crate::judge::{
    Finding, Item, Observation,
    sets::{Set, Sets, fact, is_sure, item_of, note},
};

const TREE_LINES_PER_ITEM: usize = 40;

/// In axe-core's message, whatever its language: `12.0pt (16px), font weight: bold`.
static FONT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\(([\d.]+)px\)[^)]*?\b(normal|bold)\b").expect("valid"));

pub fn add(sets: &mut Sets, page: &Observation) {
    contrast(sets, page);
    keyboard(sets, page);
    tree(sets, &page.accessibility_tree);
    languages(sets);
    layout(sets, page);
    // Only a script opens a window or makes a player.
    let unscripted = sets.is_empty("scripts").then_some(0);
    if let Some(count) = page.players_created.or(unscripted) {
        sets.insert("players-created", Set::counted(count as usize));
    }
    if let Some(count) = page.windows_opened.or(unscripted) {
        let opened = (count > 0).then(|| whole_page(note([("windows", &count.to_string())])));
        sets.insert("windows-opened", opened.into_iter().collect());
    }
}

fn whole_page(item: Item) -> Item {
    Item { selector: vec!["html".into()], html: "<html>".into(), ..item }
}

/// The RGAA has a test for each size and weight of text.
fn contrast_set(finding: &Finding) -> &'static str {
    let font = FONT.captures(&finding.summary).filter(|_| is_sure(finding));
    match font.and_then(|font| Some((font[1].parse::<f64>().ok()?, &font[2] == "bold"))) {
        Some((..24.0, false)) => "contrast-small",
        Some((_, false)) => "contrast-large",
        Some((..18.5, true)) => "contrast-small-bold",
        // Bold text is large from 18.5 px for the RGAA, but only from 14 pt for axe-core.
        Some((18.67.., true)) => "contrast-large-bold",
        _ => "contrast-unsure",
    }
}

fn contrast(sets: &mut Sets, page: &Observation) {
    let mut by_set: HashMap<_, Vec<_>> = HashMap::new();
    for finding in page.findings.iter().filter(|finding| finding.rule == "color-contrast") {
        by_set.entry(contrast_set(finding)).or_default().push(item_of(finding));
    }
    for (name, items) in by_set {
        sets.insert(name, items.into_iter().collect());
    }
}

fn keyboard(sets: &mut Sets, page: &Observation) {
    let Some(walk) = &page.keyboard else { return };
    let stops = walk.stops.iter().zip(1_usize..).map(|(stop, position)| {
        let focus = stop.focus_visible.map_or("", |is_visible| if is_visible { "visible" } else { "invisible" });
        let facts =
            [("position", &*position.to_string()), ("role", &stop.role), ("name", &stop.name), ("focus", focus)];
        Item { selector: stop.selector.clone(), ..note(facts) }
    });
    sets.insert("tab-order", stops.collect());
    sets.insert("walk-unfinished", Set::counted(usize::from(!walk.completed)));
    let unseen = sets.union(&["sure:focus-indicator-missing".into(), "sure:advanced/css-focus-visible".into()]);
    sets.insert("focus-unseen", unseen);
}

fn tree(sets: &mut Sets, tree: &str) {
    let lines: Vec<_> = tree.lines().collect();
    let parts = lines.chunks(TREE_LINES_PER_ITEM).map(|part| note([("tree", &part.join("\n"))]));
    sets.insert("accessibility-tree", parts.collect());
    // The glyph of an icon font is no name.
    let is_nameless = |line: &&&str| {
        let rest = line.trim_start().strip_prefix("button").filter(|rest| rest.is_empty() || rest.starts_with(' '));
        let name = rest.map(|rest| rest.trim_start().strip_prefix('"').and_then(|name| name.split('"').next()));
        name.is_some_and(|name| name.unwrap_or_default().chars().all(|c| c.is_whitespace() || is_private(c)))
    };
    sets.insert("tree-button-nameless", Set::counted(lines.iter().filter(is_nameless).count()));
}

fn is_private(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// A detected language is a guess, so these sets only ever raise a suspicion.
fn languages(sets: &mut Sets) {
    let mismatches = sets.items("rule:advanced/language-mismatch").iter().cloned();
    let (page, parts): (Vec<_>, Vec<_>) = mismatches.partition(|item| item.html.starts_with("<html"));
    sets.insert("page-language-mismatch", page.into_iter().collect());
    sets.insert("part-language-mismatch", parts.into_iter().collect());

    let detect = |item: &Item| whatlang::detect(fact(item, "text")).filter(whatlang::Info::is_reliable);
    let passages: Vec<_> =
        sets.items("passages").iter().filter_map(|item| Some((item, detect(item)?.lang()))).collect();
    let foreign = passages.iter().filter(|(item, language)| {
        let peers = || passages.iter().filter(|(other, _)| fact(other, "lang") == fact(item, "lang"));
        peers().filter(|(_, other)| other == language).count() * 2 <= peers().count()
    });
    let foreign = foreign.map(|(item, _)| (*item).clone()).collect();
    sets.insert("passage-foreign", foreign);
}

fn layout(sets: &mut Sets, page: &Observation) {
    if let Some(before) = sets.get("clipped") {
        let cut = sets.items("zoom-200/clipped").iter().filter(|item| !before.lists(item)).cloned().collect();
        sets.insert("zoom-cuts-text", cut);
    }
    let value = |stage: &str, name: &str| page.stages.get(stage)?.get("values")?.get(name)?.as_i64();
    if let (Some(portrait), Some(landscape)) = (value("portrait", "content"), value("landscape", "content")) {
        let shown = |stage| value(stage, "characters").map(|count| format!("{count} characters")).unwrap_or_default();
        let sizes = || whole_page(note([("portrait", &shown("portrait")), ("landscape", &shown("landscape"))]));
        sets.insert("orientation-differs", (portrait != landscape).then(sizes).into_iter().collect());
    }
}
