//! What snippets look like. `tests/clients/remediate.test.mjs` checks in a browser that they mend the page.

use a11yfarm_proto::Locale;
use a11yfarm_rules::remediate;

use crate::{fix, markup};

#[test]
fn words_that_a_person_must_supply_are_marked_in_their_language() {
    assert_eq!(fix("image-alt", "<img src=\"a.png\">", ""), "<img src=\"a.png\" alt=\"[TODO: describe the image]\">");
    let french = remediate("image-alt", "<img>", "", Locale::Fr).unwrap();
    assert_eq!(french.code_fix, "<img alt=\"[À COMPLÉTER : décrire l’image]\">");
    assert!(french.general_description.starts_with("L’image"));
}

#[test]
fn what_is_not_at_fault_is_kept_as_written() {
    let content = "Tom &amp; <B class='x'>Jerry</B><!-- note -->";
    assert_eq!(markup("heading-order", &format!("<h4>{content}</h4>"), ""), format!("<h3>{content}</h3>"));
}

#[test]
fn markup_that_cannot_be_mended_is_marked_as_still_to_do() {
    let mended = fix("th-has-data-cells", "<table class=\"prices\">", "");
    assert!(mended.starts_with("<!-- [TODO: Check that") && mended.ends_with("\n<table class=\"prices\">"), "{mended}");
}

#[test]
fn an_element_cut_to_its_opening_tag_stays_cut_unless_it_must_be_closed() {
    assert_eq!(fix("html-lang-valid", "<html lang=\"fr_fr\">", ""), "<html lang=\"fr-FR\">");
    assert_eq!(markup("listitem", "<li class=\"a\">", ""), "<ul><li class=\"a\"><!-- existing content --></li></ul>");
    assert!(fix("image-alt", "<img src=\"data:image/png;base6...\" ...>", "").contains("shortened this tag"));
}

#[test]
fn a_slip_is_corrected_to_what_was_meant() {
    for (rule, html, mended) in [
        ("aria-valid-attr", r#"<p aria-labeledby="a">"#, r#"<p aria-labelledby="a">"#),
        ("aria-valid-attr-value", r#"<p aria-expanded="yes">"#, r#"<p aria-expanded="true">"#),
        ("aria-roles", r#"<div role="navigaton">"#, r#"<div role="navigation">"#),
        (
            "autocomplete-valid",
            r#"<input autocomplete="billing zip">"#,
            r#"<input autocomplete="billing postal-code">"#,
        ),
        ("scope-attr-valid", r#"<td scope="column">A</td>"#, r#"<th scope="col">A</th>"#),
    ] {
        assert_eq!(markup(rule, html, ""), mended);
    }
}

#[test]
fn the_purpose_of_a_password_is_asked_for_and_not_guessed() {
    assert_eq!(
        markup("advanced/autocomplete-missing", r#"<input type="password">"#, ""),
        r#"<input type="password" autocomplete="[TODO: current-password or new-password]">"#
    );
}

#[test]
fn typed_lists_and_tables_become_real_ones() {
    assert_eq!(
        markup("advanced/list-markup", "<p>Steps:<br>1. <b>Mix</b><br>2. Bake</p>", ""),
        "<div><p>Steps:</p><ol><li><b>Mix</b></li><li>Bake</li></ol></div>"
    );
    assert_eq!(
        markup("advanced/table-markup", "<pre>Day  Opens at\n---  ---\nMon  9</pre>", ""),
        r#"<table><tr><th scope="col">Day</th><th scope="col">Opens at</th></tr><tr><td>Mon</td><td>9</td></tr></table>"#
    );
}

#[test]
fn a_placeholder_becomes_the_label_unless_it_is_an_example() {
    let label =
        |placeholder| markup("advanced/placeholder-label", &format!("<input id=a placeholder={placeholder}>"), "");
    assert!(label("City").starts_with("<label for=\"a\">City</label>"));
    assert!(label("me@example.org").starts_with("<label for=\"a\">[TODO: "));
}

#[test]
fn a_modal_becomes_a_native_dialog() {
    let mended = markup("focus-modal-moves-outside", "<div id=\"m\" role=\"dialog\"><h2>Sign in</h2></div>", "");
    assert!(mended.starts_with("<dialog id=\"m\" aria-labelledby=\"m-title\"><h2 id=\"m-title\">"), "{mended}");
    assert!(mended.contains("document.querySelector(\"#m\").showModal()"));
}
