// What a whole walk with Tab did not reach, and whether the keyboard has another way there.

import { expose } from "../act/move.js";
import { compositeOf, drivenBy, dropsFocus, isControl, standsForHiddenField, usableControls } from "../dom/controls.js";
import { inOneLook } from "../dom/look.js";
import { roleOf } from "../dom/name.js";
import { active, holds, lineage } from "../dom/tree.js";
import { surfaceOf } from "../dom/visibility.js";
import { elementAt, idOf, inScope } from "../elements.js";

/** Gives the test of whether a stop does the same as an element, or leads to it by keys that the browser provides. @param {Element[]} stops */
function reachedThrough(stops) {
  const around = new Set(stops.flatMap(lineage));
  const wholes = new Set(stops.filter((stop) => isControl(stop) || stop.hasAttribute("aria-activedescendant")));
  const driven = stops.flatMap(drivenBy);
  const valuesOf = (/** @type {string} */ name) => new Set(stops.map((stop) => stop.getAttribute(name)));
  const [names, addresses] = [valuesOf("name"), valuesOf("href")];
  return (/** @type {Element} */ element) => {
    if (dropsFocus(element)) return false;
    if (around.has(element) || lineage(element).some((one) => wholes.has(one))) return true;
    const composite = compositeOf(element);
    if (composite && driven.some((one) => holds(one, composite))) return true;
    if (element.matches('input[type="radio"][name]')) return names.has(element.getAttribute("name"));
    // A field may have another label, or a button that works it.
    if (standsForHiddenField(element)) return false;
    return (
      element.matches('[href]:not([href="#"], [href=""], [href^="javascript:"])') &&
      addresses.has(element.getAttribute("href"))
    );
  };
}

/** The stop from which arrow keys may lead to it. @param {Element} element @param {Element[]} stops */
function leaderOf(element, stops) {
  const composite = compositeOf(element);
  if (composite) return stops.find((stop) => holds(composite, stop));
  if (!element.hasAttribute("tabindex") || dropsFocus(element)) return undefined;
  const group = lineage(element).slice(1, 6).find((one) => stops.some((stop) => holds(one, stop)));
  const isPeer = (/** @type {Element} */ stop) => stop.hasAttribute("tabindex") && roleOf(stop) === roleOf(element);
  return group && stops.find((stop) => isPeer(stop) && holds(group, stop));
}

/** The controls that the mouse can reach, and a whole walk did not. @param {number[]} ids The walk's stops. */
export function unreachedControls(ids) {
  const stops = ids.map(elementAt).filter((stop) => stop.isConnected);
  const missed = inOneLook(() => {
    const isReached = reachedThrough(stops);
    const controls = usableControls().filter((one) => inScope(one) && !isReached(one));
    return controls.map((element) => ({ element, leader: leaderOf(element, stops) }));
  });
  // What a dialog covers is out of the mouse's reach too.
  return missed
    .filter(({ element }) => expose(surfaceOf(element) ?? element))
    .map(({ element, leader }) => ({ id: idOf(element), leader: leader ? idOf(leader) : null }));
}

let hasReacted = false;
const observer = new MutationObserver(() => (hasReacted = true));

/** Before an arrow key is pressed on this stop. @param {number} id */
export function watchArrows(id) {
  const stop = elementAt(id);
  hasReacted = false;
  const attributeFilter = ["aria-activedescendant", "aria-selected", "aria-checked", "aria-expanded"];
  observer.disconnect();
  observer.observe(compositeOf(stop) ?? stop, { subtree: true, attributeFilter });
}

/** Whether the key moved focus, or the widget's own mark. @param {number} id */
export const hasRoved = (id) => hasReacted || active() !== elementAt(id);
