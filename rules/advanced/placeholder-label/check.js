import { BUTTONS } from "#dom/controls.js";
import { FIELDS, TYPED_FIELDS, fieldsLike, labelTextOf, labelsOf, strayLabels } from "#dom/fields.js";
import { nameOf } from "#dom/name.js";
import { parentOf } from "#dom/tree.js";
import { isSeen } from "#dom/visibility.js";
import { excerpt, tidy } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  const meantToBeLabelled = new Set(strayLabels().map(({ field }) => field));
  for (const field of fieldsLike(TYPED_FIELDS)) {
    const placeholder = excerpt(tidy(field.placeholder));
    if (!placeholder || labelTextOf(field) || tidy(field.title) || meantToBeLabelled.has(field)) continue;
    if (labelsOf(field).length > 0 && nameOf(field) !== tidy(field.placeholder)) continue;
    // The button beside a lone field stays in view as its label, though nothing ties the two.
    const group = parentOf(field);
    const hasButton =
      group &&
      group.childElementCount < 6 &&
      group.querySelectorAll(FIELDS).length === 1 &&
      group.querySelector(BUTTONS);
    if (isSeen(field)) yield failed(field, "only", hasButton ? 0.6 : 0.9, { placeholder });
  }
}
