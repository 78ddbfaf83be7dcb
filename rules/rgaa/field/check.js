import { NATIVE_FIELDS, RGAA_FIELDS, fieldFacts, hasLabelBeside, labelElementsOf } from "#dom/fields.js";
import { attributeOf, everywhere } from "#dom/markup.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { ariaNameOf, repeatsWords } from "#dom/wording.js";
import { allFail, cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const TELLS_REQUIRED = /\*|obligatoire|requi|mandatory/i;

/** The label of a repeated id reaches only the first field, yet RGAA 11.1 compares the attributes alone. @param {Element} field */
const hasTwinLabel = (field) =>
  field.id && everywhere("label[for]").some((label) => label.getAttribute("for") === field.id);

/** @type {Check} */
export default function* () {
  for (const field of everywhere(RGAA_FIELDS)) {
    const [labels, ariaName, facts] = [labelElementsOf(field), ariaNameOf(field), fieldFacts(field)];
    const doubt = (/** @type {string} */ key) => cantTell(field, key, facts);
    const showsLabel = labels.some(isSeen);
    if (labels.some(({ htmlFor }) => htmlFor) || ariaName || attributeOf(field, "title")) {
      if (!showsLabel && !field.hasAttribute("title") && isSeen(field)) yield doubt("label-unseen");
    } else if (field.matches(NATIVE_FIELDS) && isExposed(field) && !hasTwinLabel(field)) {
      yield failed(field, labels.length > 0 ? "field-only-wrapped" : "field-unlabelled", 1, facts);
    } else yield doubt("field-label-doubtful");
    if (showsLabel && isSeen(field) && !hasLabelBeside(field)) yield doubt("label-apart");
    if (ariaName && labels[0] && !repeatsWords(ariaName, labels[0].textContent)) yield doubt("field-misnamed");
    if (facts.required && !TELLS_REQUIRED.test(Object.values(facts).join())) yield doubt("required-untold");
  }
  yield* allFail(everywhere("optgroup:not([label])"), "optgroup-unlabelled");
}
