import { all, groupBy, roots } from "#dom/tree.js";
import { allFail } from "#finding";
/** @import { Check } from "#finding" */

const MISPLACED = `:is(ul, ol) > :is(div, span, a, p, ul, ol, br, hr, h1, h2, h3, h4, h5, h6, button, img),
  :is(a[href], button) :is(a[href], button, select, textarea, input:not([type=hidden])),
  :is(span, b, i, em, strong, small, label, button, h1, h2, h3, h4, h5, h6) > :is(div, p, ul, ol, table)`;

/** @type {Check} */
export default function* () {
  // The `id` property of a form is its field of that name, if it has one.
  const idFacts = (/** @type {Element} */ element) => ({ id: element.getAttribute("id") });
  for (const root of roots()) {
    const twins = groupBy(root.querySelectorAll("[id]:not([id=''])"), (element) => idFacts(element).id);
    for (const [, ...later] of twins) yield* allFail(later, "id-repeated", idFacts);
  }
  yield* allFail(all(MISPLACED), "nesting-invalid", (element) => ({ parent: element.parentElement?.localName }));
}
