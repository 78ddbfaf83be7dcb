import { CHOICES, NATIVE_FIELDS, labelElementsOf } from "#dom/fields.js";
import { textOf } from "#dom/text.js";
import { all, below, lineage, referenced, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** Validation libraries write their messages as labels. */
const MESSAGES =
  "[role=alert], [role=status], [aria-live], [class*=error i], [id*=error i], [class*=invalid i], [class*=feedback i]";

/** @param {Element} label */
const hasWords = (label) => isExposed(label) && /[\p{L}\p{N}]/u.test(textOf(label));

/** @param {Element} element */
const isCustom = (element) => element.localName.includes("-") || element.shadowRoot !== null;

/** @param {string} attribute @returns {Element[]} */
const namedBy = (attribute) => all(`[${attribute}]`).flatMap((element) => referenced(element, attribute));

/** @type {Check} */
export default function* () {
  const descriptions = new Set([...namedBy("aria-describedby"), ...namedBy("aria-errormessage")]);
  const used = new Set([...namedBy("aria-labelledby"), ...descriptions]);
  const isMessage = (/** @type {Element} */ label) =>
    descriptions.has(label) || label.matches(MESSAGES) || within(label, "[role=alert]") !== null;

  for (const field of all(`${NATIVE_FIELDS}, output, progress, meter`)) {
    // ARIA gives the name, whatever the labels say.
    if (field.ariaLabel?.trim() || referenced(field, "aria-labelledby").length > 0) continue;
    const labels = labelElementsOf(field);
    const worded = labels.length > 1 && isExposed(field) ? labels.filter(hasWords) : [];
    if (worded.length < 2) continue;
    // A switch, or a button that picks a file, is drawn by a label of the unseen field.
    const isStyled = field.matches("[role=switch]") || (field.matches(`${CHOICES}, [type=file]`) && !isSeen(field));
    const isPlain = !isStyled && worded.filter((label) => !isMessage(label) && isSeen(label)).length > 1;
    const measured = { count: worded.length };
    const finding = isPlain ? failed(field, "several", 0.8, measured) : cantTell(field, "several-unsure", measured);
    yield { ...finding, related: worded };
  }

  for (const label of /** @type {HTMLLabelElement[]} */ (all("label"))) {
    if (label.control || !hasWords(label) || isMessage(label)) continue;
    const inside = below(label);
    if (within(label, "a[href], button, summary, [role=button], [role=option]")) continue;
    if ([...lineage(label), ...inside].some((element) => used.has(element)) || !isSeen(label)) continue;
    const target = label.htmlFor ? referenced(label, "for")[0] : undefined;
    // An id that nothing has is advanced/broken-reference's.
    if (label.htmlFor && !target) continue;
    // A component that wraps its slot in a label ties it to the field by script.
    if (!target && label.querySelector("slot")) continue;
    // A component may be form-associated, or copy its label.
    const custom = (target ? [target] : inside).find(isCustom);
    if (custom) yield cantTell(label, "custom", { tag: custom.localName });
    else if (!target) yield failed(label, "no-field", 0.75);
    else {
      const measured = { id: excerpt(label.htmlFor), tag: target.localName };
      yield { ...failed(label, "not-labelable", 0.85, measured), related: [target] };
    }
  }
}
