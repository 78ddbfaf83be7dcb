import { BUTTONS, CONTROLS, LINKS } from "#dom/controls.js";
import { RGAA_FIELDS } from "#dom/fields.js";
import { attributeOf, ownTextOf } from "#dom/markup.js";
import { HEADINGS } from "#dom/text.js";
import { all, isTopDocument, parentOf, referenced, within } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** What `remediate` writes where a person must find the words. */
const PLACEHOLDER = /\[(TODO:|À COMPLÉTER\s?:)\s[^\]]+\]/;
const NAMING_ATTRIBUTES = ["aria-label", "alt", "title", "placeholder", "label", "value"];
const NAMED_BY_CONTENT = `${CONTROLS}, ${HEADINGS}, label, legend, caption, figcaption, th, dt, [role$=header], svg`;
const KINDS = [
  ["link", LINKS],
  ["button", BUTTONS],
  ["field", RGAA_FIELDS],
  ["image", "img, svg, canvas, object, embed, [role=img]"],
  ["frame", "iframe, frame"],
  ["heading", HEADINGS],
];

/** @param {Element} element @param {string} text @param {number} confidence */
function unfinished(element, text, confidence) {
  const [key] = KINDS.find(([, selector]) => element.matches(selector)) ?? ["other"];
  return failed(element, key, confidence, { text: excerpt(text) });
}

/** What takes its name or its description from this element's text. @param {Element} holder */
function namedBy(holder) {
  const referrer = all("[aria-labelledby], [aria-describedby]").find((one) =>
    [...referenced(one, "aria-labelledby"), ...referenced(one, "aria-describedby")].some((it) => it.contains(holder)),
  );
  if (referrer) return referrer;
  if (holder.localName !== "title" && !isExposed(holder)) return null;
  const named = within(holder, NAMED_BY_CONTENT);
  return (named instanceof HTMLLabelElement && named.control) || named;
}

/** @type {Check} */
export default function* () {
  const [title] = document.title.match(PLACEHOLDER) ?? [];
  if (title && isTopDocument()) yield failed(document.documentElement, "title", 0.95, { text: excerpt(title) });

  for (const element of all(NAMING_ATTRIBUTES.map((name) => `[${name}*="["]`).join())) {
    // The value of a field is the user's.
    const names = NAMING_ATTRIBUTES.filter((name) => name !== "value" || element.matches(`input:is(${BUTTONS})`));
    const [text] = names.flatMap((name) => attributeOf(element, name).match(PLACEHOLDER) ?? []);
    // An area has no box of its own.
    const drawn = element.matches("area, optgroup") ? parentOf(element) : element;
    if (text && drawn && isExposed(drawn)) yield unfinished(element, text, 0.95);
  }

  for (const holder of all("body *")) {
    const [text] = (holder.matches("svg title") ? holder.textContent : ownTextOf(holder)).match(PLACEHOLDER) ?? [];
    const named = text && !within(holder, "code, pre, samp, textarea, [contenteditable]") && namedBy(holder);
    // Text on screen may be somebody's own note.
    if (named && isExposed(named)) yield unfinished(named, text, 0.85);
  }
}
