// Controls for the mouse that only repeat one beside them, which the keyboard reaches.

import { isControl, isTabbable, standsForHiddenField } from "./controls.js";
import { nameOf, statesOf } from "./name.js";
import { textOf } from "./text.js";
import { holds, lineage, shownBelow } from "./tree.js";
import { faultOfName, wordsOf } from "./words.js";

const FIELD =
  "input:not([type=checkbox], [type=radio], [type=button], [type=submit]), textarea, select, [role=combobox], [role=spinbutton]";
const PAGE_PARTS = "body, main, form, nav, header, footer, section, [role=main], [role=dialog], dialog";

/** The tab stops of the smallest wrapper that has any, and that wrapper. @param {Element} element */
function neighboursOf(element) {
  for (const wrapper of lineage(element).slice(1, 6)) {
    if (wrapper.matches(PAGE_PARTS)) break;
    const stops = /** @type {HTMLElement[]} */ (shownBelow(wrapper)).filter(
      (one) => isTabbable(one) && !holds(element, one),
    );
    if (stops.length > 0) return { wrapper, stops };
  }
  return null;
}

/** @param {Element} element */
export function repeatsNeighbour(element) {
  const found =
    isTabbable(/** @type {HTMLElement} */ (element)) || standsForHiddenField(element) ? null : neighboursOf(element);
  if (!found) return false;
  const { wrapper, stops } = found;
  const [words, shown] = [wordsOf(nameOf(element) || textOf(element)).join(" "), textOf(element)];
  // The arrow, the cross and the steppers of a field repeat what its keys do.
  if (stops.length === 1 && stops[0].matches(FIELD) && wordsOf(shown).join("").length <= 1) return true;
  const opensTheSame = (/** @type {Element} */ stop) =>
    ("expanded" in statesOf(element) && statesOf(stop).expanded === statesOf(element).expanded) ||
    (words !== "" && wordsOf(nameOf(stop)).join(" ") === words);
  if (stops.some(opensTheSame)) return true;
  // The picture and the "Read more" of a card lead where its one link does.
  const addresses = new Set(stops.map((stop) => stop.getAttribute("href")));
  const isCard =
    addresses.size === 1 &&
    !addresses.has(null) &&
    (wrapper.matches("article, li") || wrapper.querySelector("h2, h3, h4, h5, h6"));
  const isCue = element.matches("img, picture, [aria-hidden=true], :has(img)") || faultOfName(shown) === "vague";
  return Boolean(isCard) && isCue && !isControl(element);
}
