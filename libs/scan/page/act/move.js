// Moves focus and scrolls. The page is held before any of it.

import { active } from "../dom/tree.js";
import { exposedPoint, surfaceOf } from "../dom/visibility.js";
import { elementAt, namedAs } from "../elements.js";
import { bringNearTop } from "./scroll.js";
import { finishAnimations, pause } from "./time.js";

/** Scrolls only if it must. @param {Element} element */
export const expose = (element) => {
  const point = exposedPoint(element);
  if (!point) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return point ?? exposedPoint(element);
};

/** Where to press; null if it cannot be reached now. @param {number} id */
export function aim(id) {
  const surface = elementAt(id).isConnected ? surfaceOf(elementAt(id)) : null;
  return surface && expose(surface);
}

/** For its picture, which is to show what follows it too. @param {string[]} path */
export function bringIntoView(path) {
  const element = namedAs(path);
  if (element) bringNearTop(surfaceOf(element) ?? element);
}

/** @param {number} id */
export const moveFocus = (id) => elementAt(id).focus();

/** @param {Element} [near] An element whose shadow root may then animate. */
export async function dropFocus(near) {
  active()?.blur();
  await null;
  finishAnimations(near);
}

/** Two traps that were both sprung would pull focus from each other for ever. A visitor never gets past the first. */
export async function endStruggle() {
  await pause(40);
  if (active()) dispatchEvent(new Event("a11yfarm-cancel"));
}

let endSteering = () => {};

/**
 * Makes the next press of Tab land on this element, or nowhere. The page hears the real key, and no control on the way
 * is focused: a field would take that for a visit, and show its error.
 * @param {number | null} id
 */
export function steerTab(id) {
  const land = () => id !== null && elementAt(id).focus({ preventScroll: true });
  const steer = (/** @type {Event} */ event) => (event.preventDefault(), land());
  window.focus();
  addEventListener("keydown", steer);
  endSteering = () => {
    removeEventListener("keydown", steer);
    // The page may have kept the key to itself.
    if (!active() || id === null || !elementAt(id).matches(":focus-within")) land();
  };
}

export const landTab = () => endSteering();
