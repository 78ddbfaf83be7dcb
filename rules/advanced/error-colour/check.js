import { isReddish } from "#dom/colour.js";
import { labelTextOf } from "#dom/fields.js";
import { active } from "#dom/tree.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ attempt }) {
  if (!attempt || attempt.wasValidated || attempt.shown.length > 0) return;
  for (const { field, colours, hasNewMark } of attempt.fields) {
    if (!colours.some(isReddish) || hasNewMark) continue;
    // Red may be the colour of focus, and another button may only have marked the field.
    const isWrong = field.matches("[aria-invalid=true], :invalid");
    const isSure = isWrong || (field !== active() && (attempt.isSubmission || field.value === ""));
    yield failed(field, "colour", isSure ? 0.85 : 0.5, { label: excerpt(labelTextOf(field)) });
  }
}
