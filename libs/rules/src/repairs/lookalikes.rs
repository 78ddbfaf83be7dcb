//! Lists and tables that only look like one.

use std::sync::LazyLock;

use regex::Regex;

use super::names;
use crate::{
    draft::Draft,
    markup::{Element, Node},
};

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:\s|&nbsp;)*(?:[•·▪■●○◦‣►▶➤→✓✔]|(?:[-–*+]|(?<rank>[0-9]{1,2}|[a-z])[.)°/])(?:\s|&nbsp;))(?:\s|&nbsp;)*",
    )
    .expect("valid")
});
static GAP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s{2,}|\t").expect("valid"));
static COLUMNS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([1-9][0-9]?) colo?(?:umns|nnes)").expect("valid"));

pub fn list(draft: &mut Draft) {
    if draft.is_cut {
        let item =
            Element::new("li").saying(&draft.todo(("each line, without its mark", "chaque ligne, sans sa marque")));
        draft.close();
        draft.root.children.push(Element::new("ul").holding(item).into());
    } else {
        let mut open_list: Option<Element> = None;
        for mut line in lines(std::mem::take(&mut draft.root.children)) {
            if let Some(list) = list_for(&line.text()) {
                let mut is_first = true;
                line.edit_text(&mut |html| match !html.trim().is_empty() && std::mem::take(&mut is_first) {
                    true => MARK.replace(html, "").into_owned(),
                    false => html.into(),
                });
                line.rename("li");
                open_list.get_or_insert(list).children.push(line.into());
            } else {
                draft.root.children.extend(open_list.take().map(Node::from));
                draft.root.children.push(line.into());
            }
        }
        draft.root.children.extend(open_list.map(Node::from));
    }
    if draft.root.is("p") {
        draft.rename("div");
    }
}

/// Blocks as they are, and a paragraph for each run of text between them or between line breaks.
fn lines(nodes: Vec<Node>) -> Vec<Element> {
    let mut lines = vec![Element::new("p")];
    for node in nodes {
        match node {
            Node::Element(child) if child.is("br") => lines.push(Element::new("p")),
            Node::Element(child) if child.is_block() || child.is("tr tbody thead tfoot head body main") => {
                lines.extend([child, Element::new("p")]);
            }
            inline => lines.last_mut().expect("never empty").children.push(inline),
        }
    }
    lines.retain(|line| line.start.is_some() || !line.is_empty());
    lines
}

/// The empty list that a line with this mark would open.
fn list_for(line: &str) -> Option<Element> {
    Some(match MARK.captures(line)?.name("rank").map(|rank| rank.as_str()) {
        None => Element::new("ul"),
        Some("1") => Element::new("ol"),
        Some(rank) if rank.parse::<u8>().is_ok() => Element::new("ol").with("start", rank),
        Some(_) => Element::new("ol").with("type", "a"),
    })
}

pub fn table(draft: &mut Draft) {
    if draft.is_cut {
        let row = |words| vec![draft.todo(words)];
        draft.root = table_of(&[row(names::HEADER), row(("each value", "chaque valeur"))]);
    } else if draft.root.elements().count() < 3 {
        let text = draft.root.preformatted_text();
        // Rules drawn with dashes are not rows.
        let lines = text.lines().filter(|line| line.contains(char::is_alphanumeric));
        let rows: Vec<Vec<_>> = lines.map(|line| GAP.split(line.trim()).map(str::to_owned).collect()).collect();
        if rows.iter().any(|row| row.len() > 1) {
            draft.root = table_of(&rows);
            draft.note((
                "Check that the first row names the columns, and add any empty cells.",
                "Vérifiez que la première ligne nomme les colonnes, et ajoutez les éventuelles cellules vides.",
            ));
        }
    } else {
        table_roles(draft);
    }
}

fn table_of(rows: &[Vec<String>]) -> Element {
    rows.iter().enumerate().fold(Element::new("table"), |table, (index, cells)| {
        let cell = if index == 0 { Element::new("th").with("scope", "col") } else { Element::new("td") };
        table.holding(cells.iter().fold(Element::new("tr"), |row, text| row.holding(cell.clone().saying(text))))
    })
}

/// Roles leave the boxes, and so their CSS, as they are.
fn table_roles(draft: &mut Draft) {
    let root = &mut draft.root;
    if root.elements().any(|row| row.elements().count() < 2) {
        let Some(columns) = COLUMNS.captures(draft.details).and_then(|found| found[1].parse().ok()) else { return };
        let cells: Vec<_> = root.elements().cloned().map(Node::from).collect();
        let row = Element::new("div").with("style", "display: contents");
        root.children =
            cells.chunks(columns).map(|cells| Element { children: cells.to_vec(), ..row.clone() }.into()).collect();
    }
    root.set("role", "table");
    for (index, row) in root.elements_mut().enumerate() {
        row.set("role", "row");
        row.elements_mut().for_each(|cell| cell.set("role", if index == 0 { "columnheader" } else { "cell" }));
    }
}
