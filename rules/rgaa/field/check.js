import { NATIVE_FIELDS, RGAA_FIELDS, fieldFacts, hasLabelBeside, labelElementsOf } from "#dom/fields.js";
import { attributeOf, everywhere } from "#dom/markup.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { ariaNameOf, repeatsWords } from "#dom/wording.js";
import { allCantTell, cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const TELLS_REQUIRED = /\*|obligatoire|requi|mandatory/i;

/** For a field that has none of the labels that RGAA 11.1 accepts. @param {Element} field */
function judgeUnlabelled(field) {
  // The label of a repeated id reaches only the first field, yet the test compares the attributes alone.
  const hasTwin = field.id && everywhere("label[for]").some((label) => label.getAttribute("for") === field.id);
  if (hasTwin || !field.matches(NATIVE_FIELDS) || !isExposed(field))
    return cantTell(field, "field-label-doubtful", fieldFacts(field));
  return failed(
    field,
    labelElementsOf(field).length > 0 ? "field-only-wrapped" : "field-unlabelled",
    1,
    fieldFacts(field),
  );
}

/** @type {Check} */
export default function* () {
  for (const field of everywhere(RGAA_FIELDS)) {
    const [labels, ariaName, facts] = [labelElementsOf(field), ariaNameOf(field), fieldFacts(field)];
    const isLabelled = labels.some(({ htmlFor }) => htmlFor) || ariaName || attributeOf(field, "title");
    if (!isLabelled) yield judgeUnlabelled(field);
    if (isSeen(field) && labels.some(isSeen)) {
      if (!hasLabelBeside(field)) yield cantTell(field, "label-apart", facts);
    } else if (isLabelled && !field.hasAttribute("title") && isSeen(field))
      yield cantTell(field, "label-unseen", facts);
    if (ariaName && labels[0] && !repeatsWords(ariaName, labels[0].textContent))
      yield cantTell(field, "field-misnamed", facts);
    if (facts.required && !TELLS_REQUIRED.test(Object.values(facts).join()))
      yield cantTell(field, "required-untold", facts);
  }
  yield* allCantTell(everywhere("optgroup:not([label])"), "optgroup-unlabelled");
}
