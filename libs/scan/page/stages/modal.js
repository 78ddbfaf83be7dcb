// Finds a dialog, and tells what is inside it and whether it is still open.

import { moveFocus } from "../act/move.js";
import { putAway } from "../act/restyle.js";
import { finishAnimations } from "../act/time.js";
import { DIALOG, declaredDialog, isTabbable, looksHarmful, looksLikeClosing, usableControls } from "../dom/controls.js";
import { fillsViewport } from "../dom/cover.js";
import { floats, styleOf } from "../dom/style.js";
import { active, below, childrenOf, holds, lineage, parentOf, shownBelow, within } from "../dom/tree.js";
import { isLaidOut, isSeen, surfaceOf } from "../dom/visibility.js";
import { elementAt, idOf } from "../elements.js";

const NAMED_AS_ONE = /modal|dialog|popup|popin|lightbox|overlay/i;

/** @type {Set<Element>} */
let seenBefore = new Set();

/** @param {Element} element */
const coversPage = (element) => {
  const { width, height } = element.getBoundingClientRect();
  return floats(element) && width * height > innerWidth * innerHeight * 0.8;
};

const candidates = () => {
  finishAnimations();
  return below(document).filter((one) => isLaidOut(one) && (one.matches(DIALOG) || floats(one)) && isSeen(one));
};

/** @param {Element} dialog */
const stopsIn = (dialog) => /** @type {HTMLElement[]} */ (shownBelow(dialog)).filter(isTabbable);

/** A backdrop is not the dialog, but what holds it. @param {Element} element @returns {Element} */
function panelOf(element) {
  const inner = childrenOf(element).filter((one) => isSeen(one) && one.textContent.trim());
  const holdsAll = inner.length === 1 && stopsIn(inner[0]).length === stopsIn(element).length;
  return fillsViewport(element) && holdsAll ? panelOf(inner[0]) : element;
}

/** @param {boolean} byLook Whether to take something that only looks like a dialog. */
export const detectDialog = (byLook) =>
  dialogAmong(
    candidates().filter((one) => !seenBefore.has(one)),
    byLook,
    seenBefore.has(document.documentElement),
  );

/** @param {HTMLElement[]} fresh What floats or is declared a dialog. @param {boolean} byLook @param {boolean} hasAppeared */
export function dialogAmong(fresh, byLook, hasAppeared) {
  const declared = fresh.findLast((one) => one.matches(DIALOG));
  if (declared || !byLook) return declared ? idOf(declared) : null;
  const hasBackdrop = fresh.some(coversPage);
  const looksLikeOne = (/** @type {HTMLElement} */ one) =>
    (one.innerText?.trim() || stopsIn(one).length > 0) &&
    !one.matches("[role=menu], [role=listbox], [role=tooltip], [role=status], [role=alert], nav, header") &&
    (NAMED_AS_ONE.test(`${one.id} ${one.className}`) ||
      one.matches("[aria-modal=true]") ||
      // Without a trigger, any fixed layout would pass for a backdrop.
      (hasAppeared && (hasBackdrop || styleOf(one).position === "fixed")));
  const found = fresh.find(looksLikeOne);
  return found ? idOf(panelOf(found)) : null;
}

/** Before a trigger is pressed: from now on, only what appears counts. */
export const expectDialog = () => void (seenBefore = new Set([document.documentElement, ...candidates()]));

/** Whether any part of it can be seen. @param {number} id */
export function isOpen(id) {
  const element = elementAt(id);
  finishAnimations(element);
  return element.isConnected && (isSeen(element) || below(element).some(isSeen));
}

/** The dialog itself, then its tab stops. @param {number} id */
export const partsOfDialog = (id) =>
  [declaredDialog(elementAt(id)) ?? elementAt(id), ...stopsIn(elementAt(id))].map(idOf);

/** Where focus is: "nowhere" is the browser's own interface, or a hidden guard about to send it back. @param {number} id */
export function focusPlace(id) {
  const [focused, dialog] = [active(), within(elementAt(id), DIALOG) ?? elementAt(id)];
  // A wrapper that holds the dialog and none of the page is part of it.
  const wraps =
    focused && holds(focused, dialog) && lineage(focused).some(floats) && !focused.querySelector("main, nav");
  if (wraps || holds(dialog, focused)) return "inside";
  return focused && surfaceOf(focused) ? "outside" : "nowhere";
}

/** @param {number} id */
export const focusInside = (id) => moveFocus(idOf(stopsIn(elementAt(id))[0] ?? elementAt(id)));

/** Controls that may close it, the likeliest first. @param {number} id */
export function closersOf(id) {
  const controls = usableControls(elementAt(id)).filter((one) => !looksHarmful(one));
  const buttons = controls.filter((one) => !one.matches("input:not([type=button], [type=submit]), select, textarea"));
  const named = buttons.filter(looksLikeClosing);
  // In a question, any answer closes the dialog. Requests are held back meanwhile.
  const others = buttons.filter((one) => !named.includes(one) && one.matches("button, [role=button], input"));
  return [...named, ...others.reverse()].slice(0, 4).map((one) => ({ id: idOf(one), isTabbable: isTabbable(one) }));
}

/** Whether it has a button that is never pressed, and so may close it for all we know. @param {number} id */
export const hasUntried = (id) => stopsIn(elementAt(id)).some(looksHarmful);

/** @param {number} id */
export const hasFocus = (id) =>
  holds(elementAt(id), active()) || (active() !== null && parentOf(elementAt(id)) === active());

/** With whatever appeared with it. @param {number} id */
export function removeDialog(id) {
  putAway(elementAt(id));
  candidates()
    .filter((one) => !seenBefore.has(one))
    .forEach(putAway);
}
