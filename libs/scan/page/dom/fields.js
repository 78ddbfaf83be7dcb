// Form fields, their labels and their groups.

import { once } from "./look.js";
import { nameOf } from "./name.js";
import { textOf } from "./text.js";
import { all, commonAncestor, groupBy, parentOf, referenced, within } from "./tree.js";
import { isExposed } from "./visibility.js";
import { tidy } from "./words.js";

export const TYPED_FIELDS =
  "textarea, input:not([type=hidden], [type=radio], [type=checkbox], [type=button], [type=submit], [type=reset], " +
  "[type=image], [type=file], [type=range], [type=color])";
export const FIELDS = `${TYPED_FIELDS}, select, input:is([type=radio], [type=checkbox], [type=file])`;

export const GROUPS = "fieldset, [role=group], [role=radiogroup]";

/** @param {string} selector */
export const fieldsLike = (selector) => /** @type {HTMLInputElement[]} */ (all(selector).filter(isExposed));

/** Reading `labels` searches the whole document each time. */
const labelsByField = once(() =>
  Map.groupBy(/** @type {HTMLLabelElement[]} */ (all("label")), (label) => label.control),
);

/** @param {HTMLElement} field @returns {Element[]} */
export const labelsOf = (field) =>
  (field.hasAttribute("aria-labelledby") && referenced(field, "aria-labelledby")) || (labelsByField().get(field) ?? []);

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
