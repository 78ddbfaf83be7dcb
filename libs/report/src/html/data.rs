//! What `report.js` reads, in script elements that do not run.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use a11yfarm_proto::Impact;
use a11yfarm_rules::remediate;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use serde_json::json;

use super::{
    view::View,
    wording::{ALIKE, ELEMENT, FINDING, KNOWN, NEW_FINDING, PAGE, gap_name, impact_name, why_no_picture},
};
use crate::{
    Finding, Page,
    grouping::fault_key,
    report::{Fault, Group, GroupKey, Picture, Standing},
    words::{clip, colour_rule, legible, one_line, path, place_and_component, plain, surroundings, web_link},
};

/// Before base64. The file then stays under the 25 MB that mail takes, unless its findings alone are large.
const PICTURE_BYTES: usize = 12 << 20;
/// Past this many for a rule, an element has only its selector and its pages.
const MAX_DETAILED: usize = 2000;
const MAX_CHARACTERS: usize = 2000;

/// Page, x, y, width and height.
type Spot = [i64; 5];
/// By group and place in it.
type Spots = BTreeMap<(GroupKey, usize), Vec<Spot>>;

#[derive(Serialize)]
struct Element<'a> {
    selector: String,
    /// The rank of its component in its group.
    component: usize,
    pages: &'a [u32],
    #[serde(rename = "countedOn", skip_serializing_if = "BTreeMap::is_empty")]
    counted_on: &'a BTreeMap<u32, u32>,
    #[serde(flatten)]
    details: Option<Details>,
}

#[derive(Serialize)]
struct Details {
    fingerprint: String,
    /// Where it is written.
    places: Vec<String>,
    state: Option<String>,
    /// Those that reach that state, as JSON.
    steps: Option<String>,
    around: Option<String>,
    colour: Option<String>,
    source: String,
    summary: String,
    fix: Option<String>,
    waiver: Option<String>,
    spots: Vec<Spot>,
    /// The reason to give where it has no spot. None for what is fixed.
    #[serde(rename = "noPicture")]
    no_picture: Option<&'static str>,
}

pub fn write(view: &View, out: &mut dyn Write) -> io::Result<()> {
    let (report, locale) = (view.report, view.locale);
    let pictures = choose_pictures(view);
    let mut spots = find_spots(view, &pictures)?;

    let words = json!({
        "finding": FINDING.forms(locale),
        "element": ELEMENT.forms(locale),
        "page": PAGE.forms(locale),
        "newFinding": report.summary.baseline.map(|_| NEW_FINDING.forms(locale)),
        "known": KNOWN.forms(locale),
        "alike": ALIKE.forms(locale),
        "redirected": locale.pick("Redirigée", "Redirected"),
        "noted": locale.pick("Voir la remarque", "See the note"),
        "printed": locale.pick(
            "Cette impression liste chaque élément retenu par les filtres, avec une capture pour les premiers de chaque règle\u{a0}:",
            "This printout lists every element that the filters keep, with a picture for the first few of each rule:",
        ),
        "on": locale.pick("sur", "on"),
        "onPage": locale.pick("Sur", "On"),
        "clean": locale.pick("Aucune anomalie", "No findings"),
        "partly": locale.pick("Analyse partielle", "Partly scanned"),
        "noPage": locale.pick("Aucune page ne correspond.", "No page matches."),
        "impacts": BTreeMap::from(Impact::WORST_FIRST.map(|impact| (impact.name(), impact_name(impact, locale)))),
    });
    write!(out, r#"<script type="application/json" id="data">{{"words":{words},"pages":"#)?;
    let mut notes = vec![Vec::new(); report.pages.len()];
    for (note, places) in &report.notes {
        places.iter().for_each(|place| notes[*place as usize].push(note));
    }
    let pages = report.pages.iter().zip(notes).map(|(line, notes)| {
        Ok(json!({
            "label": plain(&report.short_label(line)),
            "title": one_line(line.title.as_deref().unwrap_or_default(), 200),
            "url": web_link(&line.url),
            "scanned": line.error.is_none(),
            "gaps": Vec::from_iter(line.gaps.iter().map(|(kind, message)| (gap_name(*kind, locale), view.message(message)))),
            "notes": Vec::from_iter(notes.into_iter().map(|note| view.message(note))),
            "isRedirected": line.redirect.is_some(),
        }))
    });
    write_list(out, pages)?;
    write!(out, r#","groups":["#)?;
    for (number, (standing, group)) in view.groups.iter().enumerate() {
        let key = GroupKey::new(*standing, &group.rule);
        let elements = in_order(group).map(|Listed { component, place, is_detailed }| {
            let fault = &group.faults[place];
            let issue: Finding = report.spool.get(fault.sample)?;
            let spots = spots.remove(&(key.clone(), place)).unwrap_or_default();
            let details = is_detailed.then(|| details(view, *standing, fault, &issue, spots));
            let selector = one_line(&path(&issue.selector), MAX_CHARACTERS);
            Ok(Element { selector, component, pages: &fault.pages, counted_on: &fault.counted_on, details })
        });
        write!(out, "{}", if number == 0 { "" } else { "," })?;
        write_list(out, elements)?;
    }
    writeln!(out, "]}}</script>")?;

    for (page, Picture { slot, width, height }) in pictures {
        let jpeg = BASE64_STANDARD.encode(report.pictures.bytes(slot)?);
        let size = format!(r#"data-width="{width}" data-height="{height}""#);
        writeln!(out, r#"<script type="text/plain" id="shot-{page}" {size}>{jpeg}</script>"#)?;
    }
    Ok(())
}

struct Listed {
    component: usize,
    /// In its group.
    place: usize,
    is_detailed: bool,
}

/// Component by component. The first element of each has its details before any repeat does.
fn in_order(group: &Group) -> impl Iterator<Item = Listed> {
    let components = group.components();
    let mut room = MAX_DETAILED.saturating_sub(components.len());
    let ranked = components
        .into_iter()
        .enumerate()
        .flat_map(|(component, it)| it.faults.into_iter().enumerate().map(move |fault| (component, fault)));
    ranked.map(move |(component, (rank, (place, _)))| {
        let is_detailed = if rank == 0 { component < MAX_DETAILED } else { room > 0 };
        room -= usize::from(rank > 0 && is_detailed);
        Listed { component, place, is_detailed }
    })
}

fn no_picture(view: &View, issue: &Finding) -> &'static str {
    let otherwise = match issue.rect {
        Some(_) => view
            .locale
            .pick("le rapport ne garde pas de capture de cette page", "the report keeps no picture of this page"),
        None => view.locale.pick("l’analyse n’en a pas pris", "the scan took none of it"),
    };
    why_no_picture(issue.no_picture(), view.locale).unwrap_or(otherwise)
}

fn write_list(out: &mut dyn Write, items: impl Iterator<Item = io::Result<impl Serialize>>) -> io::Result<()> {
    write!(out, "[")?;
    for (place, item) in items.enumerate() {
        // With no `<`, nothing can end the script element or open a comment in it.
        let text = serde_json::to_string(&item?)?.replace('<', "\\u003c");
        writeln!(out, "{}{text}", if place == 0 { "" } else { "," })?;
    }
    write!(out, "]")
}

fn details(view: &View, standing: Standing, fault: &Fault, issue: &Finding, spots: Vec<Spot>) -> Details {
    let shown = |text: &str| clip(&legible(text), MAX_CHARACTERS);
    // A doubt gets no fix: the element may be right as it is. Nor does markup that is too long to show whole.
    let fix = (standing <= Standing::Known && issue.source.chars().count() <= MAX_CHARACTERS).then(|| {
        let details = format!("{}\n{}\n{}", issue.summary, issue.description, issue.help_text);
        remediate(&issue.rule, &issue.source, &details, view.locale).ok()
    });
    let first_place = issue.location.iter().map(place_and_component);
    Details {
        fingerprint: plain(&issue.fingerprint),
        places: first_place.chain(fault.written_in.iter().skip(1).cloned()).map(|place| plain(&place)).collect(),
        state: issue.state.as_ref().map(|state| plain(&state.name)),
        steps: issue.state.as_ref().map(|state| legible(&json!({ "before": state.before }).to_string())),
        around: issue.context.as_ref().and_then(|context| surroundings(context, view.locale)).as_deref().map(plain),
        colour: issue.color_rule.as_ref().map(|rule| plain(&colour_rule(rule))),
        source: shown(&issue.source),
        summary: if standing == Standing::Fixed { String::new() } else { shown(&issue.summary) },
        fix: fix.flatten().map(|fix| legible(&fix.code_fix)),
        waiver: issue.waiver.as_deref().map(shown),
        spots,
        no_picture: (standing != Standing::Fixed).then(|| no_picture(view, issue)),
    }
}

/// By page. The first elements of every rule get theirs first, then the worst pages.
fn choose_pictures(view: &View) -> BTreeMap<u32, Picture> {
    let report = view.report;
    let picture = |page: u32| Some((page, report.pages[page as usize].picture?));
    let mut wanted = BTreeSet::new();
    for (number, (_, group)) in view.groups.iter().enumerate().filter(|(_, it)| it.0 != Standing::Fixed) {
        for (rank, component) in group.components().into_iter().take(MAX_DETAILED).enumerate() {
            let page = component.first().pages.iter().find(|page| picture(**page).is_some());
            wanted.extend(page.map(|page| (rank, number, *page)));
        }
    }
    let worst = report.worst_pages().into_iter().map(|page| page as u32);
    let (mut chosen, mut room) = (BTreeMap::new(), PICTURE_BYTES);
    for (page, picture) in wanted.into_iter().map(|(.., page)| page).chain(worst).filter_map(picture) {
        if picture.slot.length <= room && chosen.insert(page, picture).is_none() {
            room -= picture.slot.length;
        }
    }
    chosen
}

fn find_spots(view: &View, pictures: &BTreeMap<u32, Picture>) -> io::Result<Spots> {
    let (report, mut spots) = (view.report, Spots::new());
    for (&number, picture) in pictures {
        let page: Page = report.spool.get(report.pages[number as usize].slot)?;
        for issue in &page.data {
            let Some(rect) = issue.rect else { continue };
            let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|it| it.round() as i64);
            let shows = |start: i64, length: i64, limit: u32| start < limit.into() && start.saturating_add(length) > 0;
            let key = GroupKey::new(Standing::of(issue), issue);
            let place = report.groups.get(&key).and_then(|group| group.places.get(&fault_key(issue)));
            if let Some(&place) = place.filter(|_| shows(x, width, picture.width) && shows(y, height, picture.height)) {
                spots.entry((key, place)).or_default().push([number.into(), x, y, width, height]);
            }
        }
    }
    Ok(spots)
}
