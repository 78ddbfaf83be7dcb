// Form fields, their labels and their groups.

import { BUTTONS, byRole } from "./controls.js";
import { once } from "./look.js";
import { attributeOf, everywhere, firstWordsOf } from "./markup.js";
import { nameOf } from "./name.js";
import { boxOf, styleOf, textBoxOf } from "./style.js";
import { textNodesIn, textOf } from "./text.js";
import { all, commonAncestor, groupBy, parentOf, referenced, within } from "./tree.js";
import { isExposed, isRendered, isSeen } from "./visibility.js";
import { ariaNameOf, eventualNameOf, referencedText, wordingOf } from "./wording.js";
import { tidy } from "./words.js";

export const TYPED_FIELDS =
  "textarea, input:not([type=hidden], [type=radio], [type=checkbox], [type=button], [type=submit], [type=reset], " +
  "[type=image], [type=file], [type=range], [type=color])";
export const FIELDS = `${TYPED_FIELDS}, select, input:is([type=radio], [type=checkbox], [type=file])`;

const [MIN_DRAWN_CHOICE_PX, MAX_DRAWN_CHOICE_PX] = [16, 56];
const SEARCHING = /^\W*(search|recherche[rz]?|chercher)\b/i;

export const GROUPS = "fieldset, [role=group], [role=radiogroup]";

/** @param {string} selector */
export const fieldsLike = (selector) => /** @type {HTMLInputElement[]} */ (all(selector).filter(isExposed));

/** Reading `labels` searches the whole document each time. */
const labelsByField = once(() =>
  Map.groupBy(/** @type {HTMLLabelElement[]} */ (all("label")), (label) => label.control),
);

/** @param {Element} field */
export const labelElementsOf = (field) => labelsByField().get(/** @type {HTMLElement} */ (field)) ?? [];

/** @param {HTMLElement} field @returns {Element[]} */
export const labelsOf = (field) =>
  field.hasAttribute("aria-labelledby") ? referenced(field, "aria-labelledby") : labelElementsOf(field);

/** The words that label a field. @param {HTMLElement} field */
export const labelTextOf = (field) =>
  tidy(field.ariaLabel) ||
  tidy(
    labelsOf(field)
      .map((label) => textOf(label) || label.textContent)
      .join(" "),
  );

/** Labels whose `for` names no field, each with the unlabelled field that it was meant for, if there is one. */
export const strayLabels = once(() =>
  (labelsByField().get(null) ?? [])
    .filter((label) => label.htmlFor && isExposed(label) && textOf(label) && referenced(label, "for").length === 0)
    .map((label) => {
      const beside = [label, label.nextElementSibling, label.previousElementSibling];
      const fields = beside.map((element) => (element?.matches(FIELDS) ? element : element?.querySelector(FIELDS)));
      const field = fields.find((field) => field instanceof HTMLElement && isExposed(field) && !labelTextOf(field));
      return { label, field };
    }),
);

/** @param {Element} field */
function isInNamedGroup(field) {
  let group = within(field, GROUPS);
  while (group && !nameOf(group)) group = within(parentOf(group), GROUPS);
  return Boolean(group);
}

/** Radio buttons or check boxes of one name that no named group holds, each set with the group around it, if any. */
export const choicesWithoutQuestion = once(() => {
  const radios = fieldsLike("input:is([type=radio], [type=checkbox])[name]:not([name=''], [role])");
  const sets = groupBy(radios, (radio) => radio.form ?? radio.getRootNode()).flatMap((some) =>
    groupBy(some, (radio) => radio.name),
  );
  return sets.flatMap((choices) => {
    const [first, last] = [choices[0], choices[choices.length - 1]];
    // A table's headers, or a question that each button refers to, do a legend's work.
    if (choices.length < 2 || within(first, "td")?.closest("table")?.querySelector("th")) return [];
    if (
      choices.every(
        (radio) => referenced(radio, "aria-labelledby").length > 1 || radio.hasAttribute("aria-describedby"),
      )
    )
      return [];
    if (choices.every(isInNamedGroup)) return [];
    // Boxes that select the rows of a list answer no question.
    if (first.type === "checkbox" && (within(first, "td") || !choices.every(labelTextOf))) return [];
    return { choices, group: within(commonAncestor(first, last), GROUPS) };
  });
});

export const NATIVE_FIELDS = `${FIELDS}, input:is([type=range], [type=color])`;
export const CHOICES = "[type=radio], [type=checkbox], [role=radio], [role=checkbox], [role=switch]";
/** For the RGAA, what shows a value is a field too, and so is what has a field's role. */
export const RGAA_FIELDS = `${NATIVE_FIELDS}, output, progress, meter, [contenteditable]:not([contenteditable=false]),
  ${byRole("progressbar slider spinbutton textbox listbox searchbox combobox checkbox radio switch")}`;

/** @param {Element} element */
export const isInForm = (element) => within(element, "form, [role=form], [form]") !== null;

/** Fields outside any form, or in one that has nothing to send it, may be sent by any button. */
export function formButtons() {
  const hasSender = (/** @type {Element} */ form) =>
    form.querySelector("button:not([type=button], [type=reset]), [type=submit], [type=image]");
  const isSelfContained = everywhere(RGAA_FIELDS).every(isInForm) && everywhere("form, [role=form]").every(hasSender);
  return isSelfContained ? everywhere(BUTTONS).filter(isInForm) : everywhere(BUTTONS);
}

/** @param {Element | null} group */
export function legendOf(group) {
  const legend = group?.matches("fieldset") ? group.querySelector(":scope > legend") : null;
  const isShown = (/** @type {Element} */ one) =>
    styleOf(one).display !== "none" && styleOf(one).visibility === styleOf(parentOf(one) ?? one).visibility;
  const own = legend && isShown(legend) ? wordingOf(legend) || tidy(legend.textContent) : "";
  return (group && ariaNameOf(group)) || own;
}

/** Whether a visible label, tied by `for`, touches its field on the side that the RGAA expects. @param {Element} field */
export function hasLabelBeside(field) {
  const label = labelElementsOf(field).find(({ htmlFor }) => htmlFor);
  if (!label || field.hasAttribute("aria-labelledby") || styleOf(label).direction !== "ltr") return false;
  const box = boxOf(field);
  const isNear = (/** @type {number} */ gap) => gap >= -2 && gap <= 20;
  const touches = (/** @type {DOMRect} */ text) => {
    const isLevel = text.top < box.bottom && text.bottom > box.top;
    if (field.matches(CHOICES)) return isLevel && isNear(text.left - box.right);
    const isAbove = Math.abs(text.left - box.left) <= 20 && isNear(box.top - text.bottom);
    return isAbove || (isLevel && isNear(box.left - text.right));
  };
  const texts = isSeen(label) ? textNodesIn(label).map(textBoxOf) : [];
  if (isSeen(field)) return texts.some(touches);
  const isStyledChoice =
    field.matches(CHOICES) && isRendered(field) && getComputedStyle(label, "::before").content !== "none";
  if (!isStyledChoice || texts.length === 0) return false;
  // Its label draws it in the room that the words leave on their left, or over the transparent field.
  const room = texts[0].left - boxOf(label).left;
  return (
    (room >= MIN_DRAWN_CHOICE_PX && room <= MAX_DRAWN_CHOICE_PX) ||
    (box.width >= MIN_DRAWN_CHOICE_PX && texts.some(touches))
  );
}

/** The one field of its form, where it has one, and that says that it searches. @param {Element} field */
export function isSearchField(field) {
  if (!field.matches("input:is([type=search i], [type=text i], :not([type])), [role=searchbox]")) return false;
  if ((field.closest("form")?.querySelectorAll(RGAA_FIELDS).length ?? 1) > 1) return false;
  const words = `${eventualNameOf(field)} ${attributeOf(field, "placeholder")}`;
  return within(field, "[type=search i], [role=searchbox], [role=search], search") !== null || SEARCHING.test(words);
}

/** @param {Element} field */
export const fieldFacts = (field) => ({
  // Without a label, the options of a list or a typed text would pass for its name.
  name: field.matches("select, textarea")
    ? labelTextOf(/** @type {HTMLElement} */ (field)) || attributeOf(field, "title")
    : eventualNameOf(field),
  type: field.getAttribute("type"),
  label: labelElementsOf(field).map(firstWordsOf).join(" | "),
  placeholder: attributeOf(field, "placeholder"),
  description: referencedText(field, "aria-describedby"),
  legend: legendOf(field.closest(GROUPS)),
  autocomplete: attributeOf(field, "autocomplete"),
  purpose:
    attributeOf(field, "autocomplete").replace(/^(on|off)$/i, "") ||
    (!field.matches(CHOICES) && attributeOf(field, "name")),
  required: field.matches("[required], [aria-required=true]"),
  hidden: !isRendered(field),
});

/** @param {Element} select */
export const optionFacts = (select) => ({
  name: labelTextOf(/** @type {HTMLElement} */ (select)),
  groups: [...select.querySelectorAll("optgroup")].map((group) => group.label).join(" | "),
  options: [...select.querySelectorAll("option, [role=option]")].slice(0, 40).map(firstWordsOf).join(" | "),
});
