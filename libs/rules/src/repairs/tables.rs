//! Captions and header cells.

use super::names;
use crate::{
    draft::Draft,
    markup::{Element, Node},
    vocabulary::nearest,
};

pub fn scope(draft: &mut Draft) {
    let typed = draft.root.get("scope").unwrap_or_default().trim().to_lowercase();
    let scope = nearest(&typed, ["col", "row", "colgroup", "rowgroup"]).or(match typed.as_str() {
        "column" | "columns" | "colonne" | "vertical" => Some("col"),
        "line" | "ligne" | "horizontal" => Some("row"),
        _ => None,
    });
    match scope {
        Some(scope) => draft.root.set("scope", scope),
        None => draft.root.remove("scope"),
    }
    if scope.is_some() && draft.root.is("td") {
        draft.rename("th");
    }
}

pub fn real_caption(draft: &mut Draft) {
    let mut caption = Element::new("caption");
    let seen = std::cell::Cell::new(false);
    let first_row = draft.root.extract(&|child| child.is("tr") && !seen.replace(true)).pop();
    match first_row.as_ref().and_then(|row| row.elements().find(|cell| cell.is("td th"))) {
        Some(cell) => caption.children.clone_from(&cell.children),
        None => {
            caption = caption.saying(&draft.todo(("text of the first row", "texte de la première ligne")));
            draft.note(("Then remove the first row.", "Supprimez ensuite la première ligne."));
        }
    }
    draft.close();
    draft.root.children.insert(0, caption.into());
}

pub fn column_headers(draft: &mut Draft) {
    let is_table = draft.root.is("table");
    match draft.root.find(&|child| child.is("tr")) {
        Some(row) => {
            for cell in row.elements_mut().filter(|cell| cell.is("td") && !cell.is_empty()) {
                cell.rename("th");
                cell.set("scope", "col");
            }
        }
        None if is_table => {
            let header = Element::new("th").with("scope", "col").saying(&draft.todo(names::HEADER));
            draft.close();
            draft.root.children.insert(0, Node::from(Element::new("tr").holding(header)));
        }
        None => return,
    }
    draft.note((
        "The first row must name every column. Mark cells that name a row with th scope=\"row\".",
        "La première ligne doit nommer chaque colonne. Balisez les cellules qui nomment une ligne en th scope=\"row\".",
    ));
}

/// The finding is on the table, or on a header whose scope points away from its cells.
pub fn headers(draft: &mut Draft) {
    if matches!(&*draft.root.role(), "none" | "presentation") {
        draft.root.remove("role");
    } else if draft.root.is("table") {
        column_headers(draft);
    } else if draft.mentions(&["scope=\""]) {
        let is_row = draft.root.get("scope").is_some_and(|scope| scope.eq_ignore_ascii_case("row"));
        draft.root.set("scope", if is_row { "col" } else { "row" });
        draft.note(("Do the same for the headers that follow it.", "Faites de même pour les en-têtes qui le suivent."));
    } else {
        draft.note((
            "This header has no cell: add the missing cells, or remove it.",
            "Cet en-tête n’a aucune cellule : ajoutez les cellules manquantes, ou supprimez-le.",
        ));
    }
}

/// Keeps, in each `headers`, only the ids of other header cells of this table.
pub fn header_references(draft: &mut Draft) {
    let mut headers = Vec::new();
    draft.root.walk(&mut |cell| {
        if cell.is("th") || cell.role().ends_with("header") {
            headers.extend(cell.whole("id"));
        }
    });
    draft.root.walk(&mut |cell| {
        let ids = cell.get("headers").unwrap_or_default().split_whitespace();
        let kept: Vec<_> = ids.filter(|id| headers.iter().any(|it| it == id) && cell.get("id") != Some(id)).collect();
        match kept.join(" ").as_str() {
            "" => cell.remove("headers"),
            kept => cell.set("headers", kept),
        }
    });
}
