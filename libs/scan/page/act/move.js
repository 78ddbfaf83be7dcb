// Moves focus and scrolls. The page is held before any of it.

import { active } from "../dom/tree.js";
import { exposedPoint, surfaceOf } from "../dom/visibility.js";
import { elementAt } from "../elements.js";
import { finishAnimations } from "./time.js";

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

/** @param {number} id */
export const moveFocus = (id) => elementAt(id).focus();

/** Without scrolling. Whether it took focus as it would from the keyboard. @param {number} id */
export async function showFocus(id) {
  const element = elementAt(id);
  element.focus({ preventScroll: true });
  await null;
  finishAnimations(element);
  return active() === element && element.matches(":focus-visible");
}

/** @param {number} [near] An element whose shadow root may then animate. */
export async function dropFocus(near) {
  active()?.blur();
  await null;
  finishAnimations(near === undefined ? undefined : elementAt(near));
}
