import { fieldsLike, labelTextOf } from "#dom/fields.js";
import { wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const NAVIGATES = /location(\.href)?\s*=[^=]|location\.(assign|replace)\(|\bopen\(/;
const SUBMITS = /\.(submit|requestSubmit)\(/;

/** @type {Check} */
export default function* () {
  for (const field of fieldsLike(
    "select[onchange], input[onchange], input:is([type=radio], [type=checkbox])[onclick]",
  )) {
    const script = `${field.getAttribute("onchange")};${field.getAttribute("onclick")}`;
    const key = NAVIGATES.test(script) ? "navigates" : SUBMITS.test(script) && "submits";
    if (!key || field.disabled) continue;
    // The criterion is met if the user is told beforehand, and a list that is only sorted anew keeps its context.
    const mayWarn =
      field.hasAttribute("aria-describedby") || wordsOf(`${labelTextOf(field)} ${field.title}`).length > 5;
    yield failed(field, key, mayWarn ? 0.45 : key === "navigates" ? 0.8 : 0.6);
  }
}
