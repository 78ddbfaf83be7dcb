import { NATIVE, clickability, compositeOf, dropsFocus, ignoresKeys, isControl, isTabbable } from "#dom/controls.js";
import { roleOf } from "#dom/name.js";
import { repeatsNeighbour } from "#dom/neighbours.js";
import { holds, within } from "#dom/tree.js";
import { cantTell, failed } from "#finding";
/** @import { Check, Finding } from "#finding" */

/** @param {HTMLElement} element @param {HTMLElement[]} stops @returns {Finding} */
function judge(element, stops) {
  if (dropsFocus(element)) return failed(element, "dropped", 0.95);
  if (isTabbable(element)) return failed(element, "skipped", 0.6);
  const key = element.matches(`${NATIVE}, [tabindex]`) ? "removed" : "mouse-only";
  const composite = compositeOf(element);
  const leader = composite && stops.find((stop) => holds(composite, stop));
  // A part of another kind may have a key of its own, as Delete closes a tab.
  if (leader) return failed(element, "no-arrows", roleOf(leader) === roleOf(element) ? 0.9 : 0.5);
  if (repeatsNeighbour(element) || (isControl(element) && within(element, '[aria-hidden="true"]')))
    return cantTell(element, key);
  if (!isControl(element)) return failed(element, "mouse-only", clickability(element));
  return failed(element, key, key === "removed" ? 0.8 : 0.92);
}

/** @type {Check} */
export default ({ controls, unreached }) => [
  ...unreached.map((element) => judge(element, controls)),
  ...controls.filter(ignoresKeys).map((control) => failed(control, "keyless", 0.9)),
];
