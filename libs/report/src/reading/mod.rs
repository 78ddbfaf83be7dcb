//! A page as a screen reader would meet it, a line for each thing that it would say.

mod words;

use a11yfarm_proto::{AnalyzeResponse, Locale, ReadNode, Reading};

use crate::words::{one_line, plain};

const MAX_CHARACTERS: usize = 2000;
/// Deeper nodes are indented no further.
const MAX_INDENT: usize = 12;

fn locale_of(response: &AnalyzeResponse) -> Locale {
    Locale::or_english(response.applied.as_ref().and_then(|applied| applied.locale.as_deref()))
}

/// What opens the reading, and each page of it.
pub fn caution(response: &AnalyzeResponse) -> String {
    let sentence = locale_of(response).pick(
        "Simulation d’un lecteur d’écran, d’après l’arbre d’accessibilité de Chromium : un vrai peut dire autrement. Le \
         texte entre guillemets vient de la page",
        "Simulation of a screen reader, from Chromium's accessibility tree: a real one may differ. Quoted text comes from \
         the page",
    );
    format!("{sentence} {}", one_line(&response.page_url, MAX_CHARACTERS))
}

/// Escaped, so that no text of the page can pass for a line of ours.
fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text, MAX_CHARACTERS).replace('\\', "\\\\").replace('"', "\\\""))
}

fn spoken(node: &ReadNode, locale: Locale) -> String {
    match node.role.as_str() {
        "StaticText" => return quoted(&node.name),
        "" => {
            return format!(
                "{} {}",
                locale.pick("rien n’est annoncé :", "nothing is said:"),
                quoted(&node.description)
            );
        }
        _ => {}
    }
    let name = match node.name.is_empty() {
        true if words::needs_name(node) => locale.pick(" sans nom", " with no name").to_owned(),
        true => String::new(),
        false => format!(" {}", quoted(&node.name)),
    };
    let mut parts = vec![format!("{}{name}", plain(words::role(&node.role, locale)))];
    let value = node.states.get("valuetext").filter(|text| !text.is_empty()).unwrap_or(&node.value);
    parts.extend((!value.is_empty()).then(|| format!("{} {}", locale.pick("valeur", "value"), quoted(value))));
    let states = node.states.iter().filter(|(name, _)| *name != "level" || node.role != "listitem");
    parts.extend(states.filter_map(|(name, value)| words::state(name, value, locale)).map(|state| plain(&state)));
    parts.extend((!node.description.is_empty()).then(|| format!("description {}", quoted(&node.description))));
    parts.join(", ")
}

/// Styles cut a paragraph's text into several nodes, which are said in one breath.
fn with_texts_joined(nodes: &[ReadNode]) -> Vec<ReadNode> {
    let (mut joined, mut paragraph, mut goes_on) = (Vec::<ReadNode>::new(), None, false);
    for node in nodes {
        paragraph = paragraph.filter(|depth| node.depth > *depth);
        let is_text = node.role == "StaticText" && paragraph.is_some();
        match joined.last_mut() {
            Some(last) if is_text && goes_on && node.depth >= last.depth => last.name += &format!(" {}", node.name),
            _ if paragraph.is_some() && words::is_silent(node) => continue,
            _ => joined.push(node.clone()),
        }
        goes_on = is_text;
        paragraph = paragraph.or((node.role == "paragraph").then_some(node.depth));
    }
    joined
}

fn reading_order(nodes: &[ReadNode], locale: Locale) -> Vec<String> {
    let (mut lines, mut outer) = (Vec::new(), Vec::<&ReadNode>::new());
    for node in nodes {
        outer.retain(|other| other.depth < node.depth);
        let repeats_value =
            node.role == "StaticText" && outer.last().is_some_and(|field| field.value.contains(&node.name));
        if !words::is_silent(node) && !repeats_value {
            lines.push(" ".repeat(outer.len().min(MAX_INDENT)) + &spoken(node, locale));
            outer.push(node);
        }
    }
    lines
}

/// All but the caution.
pub fn lines(response: &AnalyzeResponse) -> Vec<String> {
    let (locale, none) = (locale_of(response), Reading::default());
    let Reading { nodes, tab_order, announcements } = response.reading.as_ref().unwrap_or(&none);
    let mut lines: Vec<_> =
        response.messages.iter().map(|message| format!("note: {}", one_line(message, MAX_CHARACTERS))).collect();
    let mut section = |title: &str, body: Vec<String>| {
        lines.push(format!("## {title}"));
        lines.extend(body.is_empty().then(|| locale.pick("(rien)", "(nothing)").to_owned()));
        lines.extend(body);
    };
    let has_steps = response.applied.iter().flat_map(|applied| &applied.reached_by).any(|means| means != "credential");
    if has_steps || !announcements.is_empty() {
        let said = announcements.iter().map(|said| {
            let manner =
                if said.is_assertive { locale.pick("aussitôt", "assertive") } else { locale.pick("poli", "polite") };
            format!("before[{}], {manner}: {}", said.step, quoted(&said.text))
        });
        section(locale.pick("Annonces pendant les étapes", "Announced during the steps"), said.collect());
    }
    section(locale.pick("Ordre de lecture", "Reading order"), reading_order(&with_texts_joined(nodes), locale));
    let stops = tab_order.iter().zip(1..).map(|(stop, number)| format!("{number}. {}", spoken(stop, locale)));
    section(locale.pick("Ordre de tabulation", "Tab order"), stops.collect());
    lines
}
