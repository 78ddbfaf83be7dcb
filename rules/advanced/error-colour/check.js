import { isReddish } from "#dom/colour.js";
import { labelTextOf } from "#dom/fields.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ attempt }) {
  if (!attempt || attempt.wasValidated || attempt.shown.length > 0) return;
  for (const { field, colours, hasNewMark } of attempt.fields) {
    if (colours.some(isReddish) && !hasNewMark)
      yield failed(field, "colour", 0.85, { label: excerpt(labelTextOf(field)) });
  }
}
