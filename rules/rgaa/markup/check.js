import { isMisnested } from "#dom/nesting.js";
import { all, groupBy, roots } from "#dom/tree.js";
import { allFail } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  // The `id` property of a form is its field of that name, if it has one.
  const idFacts = (/** @type {Element} */ element) => ({ id: element.getAttribute("id") });
  for (const root of roots()) {
    const twins = groupBy(root.querySelectorAll("[id]:not([id=''])"), (element) => idFacts(element).id);
    for (const [, ...later] of twins) yield* allFail(later, "id-repeated", idFacts);
  }
  const isMalformed = (/** @type {Element} */ element) => /^$|[ \t\n\f\r]/.test(idFacts(element).id ?? "");
  yield* allFail(all("[id]").filter(isMalformed), "id-malformed", idFacts);
  yield* allFail(all("body *").filter(isMisnested), "nesting-invalid", (element) => ({
    parent: element.parentElement?.localName,
  }));
}
