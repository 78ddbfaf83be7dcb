//! What concerns the whole document: title, language, viewport and refresh.

use super::names;
use crate::{
    draft::Draft,
    markup::{Element, Node},
    vocabulary::{VOCABULARY, key_of},
};

const LANGUAGE: (&str, &str) = ("language code, such as en", "code de langue, comme fr");

/// The document's `head` or `body`, which is added if the snippet was cut before it.
fn part<'a>(draft: &'a mut Draft, name: &str) -> Option<&'a mut Element> {
    draft.close();
    if draft.root.is(name) {
        return Some(&mut draft.root);
    }
    if !draft.root.contains(&|child| child.is(name)) {
        let part = Element::new(name).holding(draft.existing_content());
        let children = &mut draft.root.children;
        children.retain(|node| !node.is_blank());
        children.insert(if name == "head" { 0 } else { children.len() }, part.into());
    }
    draft.root.find(&|child| child.is(name))
}

pub fn title(draft: &mut Draft) {
    let text = draft.todo(("subject of the page, then name of the site", "sujet de la page, puis nom du site"));
    if draft.root.is("title") {
        draft.close();
        draft.root.children = vec![Node::text(&text)];
    } else if let Some(head) = part(draft, "head") {
        head.extract(&|child| child.is("title"));
        head.children.push(Element::new("title").saying(&text).into());
    }
}

pub fn main_heading(draft: &mut Draft) {
    let heading = Element::new("h1").saying(&draft.todo(names::HEADING));
    if let Some(main) = draft.root.find(&is_main) {
        main.children.insert(0, heading.into());
    } else if let Some(body) = part(draft, "body") {
        body.children.insert(body.children.iter().position(is_content).unwrap_or(0), heading.into());
        draft.note(("Put it at the start of the main content.", "Placez-le au début du contenu principal."));
    }
}

fn is_main(element: &Element) -> bool {
    element.is("main") || element.role() == "main"
}

fn is_content(node: &Node) -> bool {
    match node {
        Node::Raw(html) => !html.trim().is_empty(),
        Node::Element(child) => {
            let is_skip_link = child.get("href").is_some_and(|href| href.starts_with('#'));
            !is_skip_link && !child.is("header nav footer script")
        }
    }
}

pub fn skip_link(draft: &mut Draft) {
    let text = draft.say(("Skip to content", "Aller au contenu"));
    if !draft.root.contains(&is_main) {
        main_landmark(draft);
    }
    let Some(main) = draft.root.find(&is_main) else { return };
    let id = main.whole("id").unwrap_or_else(|| "content".into());
    main.set("id", &id);
    main.set("tabindex", "-1");
    if draft.is_cut {
        draft.note((
            "If the page has a main already, give it this id.",
            "Si la page a déjà un main, donnez-lui cet id.",
        ));
    }
    if let Some(body) = part(draft, "body") {
        // A paragraph's margins keep it from crowding the next link.
        let link = Element::new("a").with("href", &format!("#{id}")).saying(text);
        body.children.insert(0, Element::new("p").holding(link).into());
    }
}

pub fn main_landmark(draft: &mut Draft) {
    let Some(body) = part(draft, "body") else { return };
    let start = body.children.iter().position(is_content).unwrap_or(0);
    let end = body.children.iter().rposition(is_content).map_or(0, |last| last + 1);
    let main = Element { children: body.children.drain(start..end).collect(), ..Element::new("main") };
    body.children.insert(start, main.into());
    draft.note((
        "Keep the site's header, navigation and footer outside main.",
        "Laissez l’en-tête, la navigation et le pied de page du site hors de main.",
    ));
}

pub fn missing_language(draft: &mut Draft) {
    match draft.root.whole("xml:lang") {
        Some(code) => draft.root.set("lang", &code),
        None => draft.ask("lang", LANGUAGE),
    }
}

pub fn invalid_language(draft: &mut Draft) {
    for name in ["lang", "xml:lang"] {
        let Some(typed) = draft.root.get(name).map(str::to_owned) else { continue };
        let mut parts = typed.trim().split(['-', '_', ' ', ',', ';', '.']);
        let first = parts.next().unwrap_or_default().to_lowercase();
        let known = VOCABULARY.languages.contains_key(&first).then_some(first.as_str());
        let region = parts.next().filter(|it| it.len() == 2 && it.chars().all(|letter| letter.is_ascii_alphabetic()));
        match (known.or_else(|| key_of(&VOCABULARY.languages, &first)), region) {
            (Some(code), Some(region)) => draft.root.set(name, &format!("{code}-{}", region.to_uppercase())),
            (Some(code), None) => draft.root.set(name, code),
            (None, _) => draft.ask(name, LANGUAGE),
        }
    }
}

pub fn same_language(draft: &mut Draft) {
    if let Some(code) = draft.root.whole("lang") {
        draft.root.set("xml:lang", &code);
    }
}

/// The finding quotes the declared language and the detected one, which is at `position`.
pub fn detected_language(draft: &mut Draft, position: usize) {
    let quoted = draft.quotations().nth(position);
    let is_code = |code: &&str| (2..=3).contains(&code.len()) && code.chars().all(|it| it.is_ascii_lowercase());
    let code = quoted.filter(is_code).map_or_else(|| draft.todo(LANGUAGE), str::to_owned);
    draft.root.set("lang", &code);
    if draft.root.has("xml:lang") {
        draft.root.set("xml:lang", &code);
    }
}

pub fn allow_zoom(draft: &mut Draft) {
    let content = draft.root.whole("content").unwrap_or_default().replace(" =", "=").replace("= ", "=");
    let mut settings: Vec<_> = content.split([',', ';', ' ']).filter(|setting| !setting.is_empty()).collect();
    settings.retain(|it| !["user-scalable", "maximum-scale"].iter().any(|name| it.to_lowercase().starts_with(name)));
    let content = if settings.is_empty() { "width=device-width, initial-scale=1".into() } else { settings.join(", ") };
    draft.root.set("content", &content);
}

/// A redirect happens at once. A reload becomes a link, which the user follows when ready.
pub fn refresh(draft: &mut Draft) {
    let content = draft.root.get("content").unwrap_or_default();
    let target = content.trim_start_matches(|it: char| it.is_ascii_digit() || ".,; \t".contains(it)).to_owned();
    if target.is_empty() {
        let link = Element::new("a").saying(draft.say(("Refresh this page", "Actualiser la page")));
        draft.root = link.with("href", &draft.todo(("address of this page", "adresse de cette page")));
        return draft.note((
            "Remove the meta element. If the content goes stale, offer this link in the body.",
            "Supprimez la balise meta. Si le contenu se périme, proposez ce lien dans le corps de la page.",
        ));
    }
    draft.root.set("content", &format!("0; {target}"));
}

pub fn any_orientation(draft: &mut Draft) {
    draft.note((
        "Delete the rotation from the orientation media query, or cancel it as here on the rotated element.",
        "Supprimez la rotation de la media query d’orientation, ou annulez-la comme ici sur l’élément pivoté.",
    ));
    draft.css("html, body { transform: none !important; rotate: none !important; }");
}
