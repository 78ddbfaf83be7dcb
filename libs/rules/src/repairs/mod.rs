//! Which repair each rule gets. A rule that has none, or a repair that finds nothing to change, leaves the draft as it
//! is, and `Draft::finish` then marks it as still to do.

mod attributes;
mod contrast;
mod forms;
mod keyboard;
mod lookalikes;
mod names;
mod page;
mod presentation;
mod roles;
mod structure;
mod tables;
mod wording;

use crate::draft::Draft;

pub fn repair(rule: &str, draft: &mut Draft) {
    match rule {
        "image-alt" => draft.ask("alt", names::IMAGE),
        "area-alt" => draft.ask("alt", names::DESTINATION),
        "input-image-alt" => draft.ask("alt", names::ACTION),
        "object-alt" => names::relabel(draft, names::CONTENT),
        "role-img-alt" | "svg-img-alt" => names::relabel(draft, names::IMAGE),
        "image-redundant-alt" | "advanced/image-decorative" => names::decorative_image(draft),
        "advanced/image-informative-has-alt" | "advanced/image-alt-mismatch" => names::informative_image(draft),
        "server-side-image-map" => names::image_map(draft),

        "link-name" => names::control(draft, names::DESTINATION),
        "button-name" | "aria-command-name" => names::control(draft, names::ACTION),
        "aria-tab-name" | "aria-tooltip-name" | "aria-treeitem-name" | "summary-name" => {
            names::control(draft, names::ITEM);
        }
        "input-button-name" => draft.ask("value", names::ACTION),
        "aria-input-field-name" | "aria-toggle-field-name" => names::relabel(draft, names::FIELD),
        "aria-meter-name" | "aria-progressbar-name" => {
            names::relabel(draft, ("name what is measured", "nommer ce qui est mesuré"));
        }
        "aria-dialog-name" => names::dialog(draft),
        "frame-title" | "frame-title-unique" => draft.ask("title", names::CONTENT),
        "advanced/link-new-window" => names::extend(draft, draft.say(("(new window)", "(nouvelle fenêtre)"))),
        "label-content-name-mismatch" => names::include_visible_text(draft),
        "aria-name-missing-incorrect"
        | "advanced/link-purpose"
        | "advanced/link-purpose-alone"
        | "advanced/button-purpose"
        | "advanced/frame-purpose" => names::unhelpful(draft),
        "identical-links-same-purpose" | "advanced/link-same-name" | "advanced/link-same-name-alone" => {
            names::namesake(draft)
        }

        "label" | "select-name" | "label-title-only" => forms::label(draft),
        "form-field-multiple-labels" => forms::single_label(draft),
        "advanced/placeholder-label" => forms::label_from_placeholder(draft),
        "advanced/label-purpose" => forms::better_label(draft),
        "advanced/radio-group" | "advanced/group-name" => forms::group(draft),
        "advanced/error-message" => forms::error_message(draft),
        "advanced/change-on-input" => forms::wait_for_button(draft),
        "advanced/paste-blocked" => draft.root.remove("onpaste"),
        "autocomplete-valid" => forms::autocomplete(draft),
        "advanced/autocomplete-missing" => forms::purpose(draft),

        "aria-allowed-attr" => attributes::not_allowed(draft),
        "aria-prohibited-attr" | "advanced/aria-prohibited" => attributes::prohibited(draft),
        "aria-conditional-attr" => attributes::conditional(draft),
        "aria-braille-equivalent" => attributes::braille(draft),
        "aria-valid-attr" => attributes::misspelt(draft),
        "aria-valid-attr-value" => attributes::invalid_value(draft),
        "advanced/broken-reference" => attributes::broken_reference(draft),
        "aria-required-attr" => attributes::required(draft),
        "aria-state-missing-incorrect" => attributes::state(draft),
        "aria-roledescription" => draft.root.remove("aria-roledescription"),
        "aria-hidden-body" => draft.root.remove("aria-hidden"),

        "aria-roles" | "aria-deprecated-role" => roles::invalid(draft),
        "aria-allowed-role" => roles::not_allowed(draft),
        "aria-text" => draft.root.remove("role"),
        "presentation-role-conflict" => roles::presentation_conflict(draft),
        "aria-required-children" => roles::required_children(draft),
        "aria-required-parent" => roles::required_parent(draft),
        "custom-dialog" => roles::dialog(draft),

        "accesskeys" => draft.root.remove("accesskey"),
        "tabindex" => keyboard::natural_order(draft),
        "keyboard-inaccessible" | "aria-role-missing" | "advanced/control-markup" => keyboard::native_control(draft),
        "focus-order-semantics" => keyboard::focusable_without_role(draft),
        "aria-hidden-focus" => keyboard::hidden_but_focusable(draft),
        "focus-on-hidden-item" => keyboard::hidden_tab_stop(draft),
        "nested-interactive" => keyboard::nested(draft),
        "scrollable-region-focusable" => keyboard::scrollable(draft),
        "frame-focusable-content" => keyboard::frame_in_tab_order(draft),
        "skip-link" | "advanced/link-target" => keyboard::skip_link_target(draft),
        "focus-indicator-missing" | "advanced/css-focus-visible" => keyboard::focus_ring(draft),
        "advanced/focus-obscured" => keyboard::focus_obscured(draft),
        "focus-changes-context" => keyboard::acts_on_focus(draft),
        "keyboard-trap" => keyboard::trap(draft),
        "focus-modal-none" | "focus-modal-moves-outside" | "modal-not-dismissible" | "focus-modal-not-restored" => {
            keyboard::native_dialog(draft);
        }

        "empty-heading" => names::visible_text(draft, names::HEADING),
        "advanced/heading-purpose" => names::reword(draft, names::HEADING),
        "heading-order" => structure::raise_heading(draft),
        "p-as-heading" | "advanced/heading-markup" => structure::real_heading(draft),
        "list" => structure::only_items(draft),
        "advanced/list-markup" => lookalikes::list(draft),
        "listitem" => structure::list_around(draft),
        "definition-list" => structure::pair_terms(draft),
        "dlitem" => structure::description_list_around(draft),
        "landmark-banner-is-top-level"
        | "landmark-complementary-is-top-level"
        | "landmark-contentinfo-is-top-level"
        | "landmark-main-is-top-level" => structure::demote_landmark(draft),
        "landmark-no-duplicate-banner" | "landmark-no-duplicate-contentinfo" | "landmark-no-duplicate-main" => {
            structure::landmark_to_region(draft)
        }
        "landmark-unique" => names::relabel(draft, names::REGION),
        "region" => structure::into_landmark(draft),
        "duplicate-id" | "duplicate-id-active" | "duplicate-id-aria" => structure::unique_id(draft),

        "empty-table-header" => names::visible_text(draft, names::HEADER),
        "scope-attr-valid" => tables::scope(draft),
        "table-duplicate-name" => draft.root.remove("summary"),
        "table-fake-caption" => tables::real_caption(draft),
        "td-has-header" => tables::column_headers(draft),
        "advanced/table-headers" => tables::headers(draft),
        "advanced/table-markup" => lookalikes::table(draft),
        "td-headers-attr" => tables::header_references(draft),

        "document-title" | "advanced/page-title" => page::title(draft),
        "page-has-heading-one" | "advanced/bypass-heading" => page::main_heading(draft),
        "landmark-one-main" | "advanced/bypass-landmark" => page::main_landmark(draft),
        "bypass" | "advanced/bypass-blocks" | "advanced/bypass-link" => page::skip_link(draft),
        "html-has-lang" => page::missing_language(draft),
        "html-lang-valid" | "valid-lang" => page::invalid_language(draft),
        "html-xml-lang-mismatch" => page::same_language(draft),
        "advanced/language-mismatch" => page::detected_language(draft, 1),
        "advanced/language-change" => page::detected_language(draft, 0),
        "advanced/text-direction" => draft.root.set("dir", "rtl"),
        "meta-viewport" | "meta-viewport-large" => page::allow_zoom(draft),
        "meta-refresh" | "meta-refresh-no-exceptions" => page::refresh(draft),
        "css-orientation-lock" => page::any_orientation(draft),

        "color-contrast" => contrast::on_plain_ground(draft, contrast::MINIMUM),
        "color-contrast-enhanced" => contrast::on_plain_ground(draft, contrast::ENHANCED),
        "advanced/text-contrast" => contrast::on_uneven_ground(draft, contrast::MINIMUM),
        "advanced/text-contrast-enhanced" => contrast::on_uneven_ground(draft, contrast::ENHANCED),
        "contrast-link-infocus-4.5-1" => contrast::on_focus(draft),
        "advanced/field-contrast" => contrast::border(draft),
        "link-in-text-block" => draft.root.set_style("text-decoration", "underline"),
        "avoid-inline-spacing" => presentation::overridable_spacing(draft),
        "target-size" => presentation::larger_target(draft),
        "blink" => presentation::still(draft, "span"),
        "marquee" => presentation::still(draft, "div"),
        "advanced/endless-motion" => presentation::stop_motion(draft),
        "advanced/text-clipped-zoom" | "advanced/text-clipped-spacing" => presentation::growing_box(draft),
        "advanced/reflow" => presentation::narrower(draft),
        "advanced/text-viewport-size" => presentation::zoomable_text(draft),
        "advanced/text-justified" => draft.root.set_style("text-align", "start"),
        "advanced/character-art" => wording::plain_letters(draft),
        "advanced/css-content" => wording::out_of_css(draft),
        "advanced/spaced-letters" => wording::whole_words(draft),
        "advanced/sensory-instruction" => wording::name_the_thing(draft),
        "no-autoplay-audio" | "advanced/audio-autoplay" | "advanced/audio-autoplay-with-control" => {
            presentation::no_autoplay(draft)
        }
        "audio-caption" | "video-caption" => presentation::captions(draft),
        _ => {}
    }
}
