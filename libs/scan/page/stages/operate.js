// Lists a frame's controls, and watches what pressing one changes.

import { finishAnimations } from "../act/time.js";
import { lookOf } from "../dom/appearance.js";
import { forgetTree } from "../dom/axe.js";
import { CONTROLS, compositeOf, looksHarmful, looksLikeClosing, usableControls } from "../dom/controls.js";
import { fillsViewport } from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { exposureOf, isCustomElement, roleOf, statesOf } from "../dom/name.js";
import { below, holds, shownBelow, within } from "../dom/tree.js";
import { hitAt, isPainted, isRendered } from "../dom/visibility.js";
import { describeControl, elementAt, follow, frameAt, idOf, inScope } from "../elements.js";

const OPENER = '[aria-expanded], [aria-haspopup]:not([aria-haspopup="false" i]), [role~="tab" i]';

/** @param {HTMLElement} element */
const isWorthPressing = (element) => {
  const leaves = element.matches('a[href]:not([href^="#"], [href^="javascript:" i], [href=""]), a[href^="#/"], area');
  const submits = element instanceof HTMLButtonElement && element.form && element.type !== "button";
  const isJump = element.matches(
    'a[href^="#"]:not([href="#"], [role], [aria-expanded], [data-toggle], [data-bs-toggle])',
  );
  const isBrowsers = element.matches(
    "input:not([type=button]), select, textarea, summary, [popovertarget], [commandfor]",
  );
  const hasState = element.matches("[aria-expanded], [aria-pressed], [aria-checked], [aria-selected]");
  const closes = !hasState && looksLikeClosing(element);
  const takesValue = /^(textbox|searchbox|slider|spinbutton|option)$/.test(roleOf(element) ?? "");
  return !(leaves || (submits && !hasState) || isJump || isBrowsers || closes || takesValue || looksHarmful(element));
};

/** The other tab, radio button or page number that is chosen in its group. @param {Element} element */
function chosenBeside(element) {
  const group = /^(tab|radio)$/.test(roleOf(element) ?? "") ? compositeOf(element) : within(element, "nav");
  const isChosen = (/** @type {Record<string, string>} */ { selected, checked, current }) =>
    selected === "true" || checked === "true" || (current !== undefined && current !== "false");
  const peers = group ? shownBelow(group).filter((one) => one !== element && roleOf(one) === roleOf(element)) : [];
  return peers.find((one) => isChosen(statesOf(one)) && isWorthPressing(/** @type {HTMLElement} */ (one)));
}

/** @param {HTMLElement} element */
const snapshot = (element) => {
  finishAnimations(element);
  const hasSize = (/** @type {HTMLElement} */ one) => one.offsetHeight > 1 && one.offsetWidth > 1;
  const isShown = (/** @type {HTMLElement} */ one) => isPainted(one) && hasSize(one) && !holds(element, one);
  const said = ["aria-label", "title", "aria-current", "aria-sort"].map((name) => element.getAttribute(name));
  const marks = [element, ...below(element)].map((one) => `${one.getAttribute("class")} ${one.getAttribute("style")}`);
  return {
    states: statesOf(element),
    words: [element.innerText?.replace(/[^\p{L}\p{N}]/gu, ""), said, element.querySelector("img")?.alt].join(),
    marks: marks.join().replace(/\bnull\b|\S*(focus|hover|ripple)\S*|\s/gi, ""),
    chosen: chosenBeside(element),
    shown: new Set(below(document).filter(isShown)),
  };
};

/** @typedef {ReturnType<typeof snapshot>} Snapshot */

/** Before the first press, then after each. @type {Snapshot[]} */
let history = [];

/** What one shows and the other does not. @param {Snapshot} one @param {Snapshot} other */
const toggled = (one, other) =>
  [...one.shown, ...other.shown].filter(
    (element) => one.shown.has(element) !== other.shown.has(element) && !within(element, "[role=tooltip], .tooltip"),
  );

/** @param {Element} element @param {string[]} selectors */
const isInOneOf = (element, selectors) => selectors.some((css) => within(element, css));

/** Those that the accessibility tree is asked about first. */
export const possibleControls = () =>
  inOneLook(() =>
    below(document)
      .filter(
        (one) => (one.matches(CONTROLS) || isCustomElement(one)) && exposureOf(one) === undefined && isRendered(one),
      )
      .map(idOf),
  );

/** @param {string[]} narrowedTo CSS selectors, or none for the whole frame. */
export function listControls(narrowedTo) {
  forgetTree();
  const isWanted = (/** @type {Element} */ one) =>
    (narrowedTo.length === 0 || isInOneOf(one, narrowedTo)) && inScope(one);
  return inOneLook(() =>
    usableControls()
      .filter(isWanted)
      .map((element) => ({
        element: { ...describeControl(element), id: follow(element) },
        // Two components may look alike and work apart.
        look: [lookOf(element), element.className].join(),
        isWorthPressing: isWorthPressing(element),
        isOpener: element.matches(OPENER),
        isCustom: isCustomElement(element),
      })),
  );
}

/** @param {number} index @param {string[]} narrowedTo */
export const takesFrame = (index, narrowedTo) => isInOneOf(frameAt(index), narrowedTo);

/** @param {number} id */
export const beginPresses = (id) => void (history = [snapshot(elementAt(id))]);

/** Whether the press has changed anything yet, and whether the control has said so. @param {number} id @param {number} press */
export function lookAfterPress(id, press) {
  const [previous, now] = [history[press - 1], (history[press] = snapshot(elementAt(id)))];
  const isStated = JSON.stringify(previous.states) !== JSON.stringify(now.states);
  const hasChanged =
    isStated || previous.marks !== now.marks || previous.words !== now.words || toggled(previous, now).length > 0;
  const isRestored =
    history[0].chosen === now.chosen &&
    JSON.stringify(history[0].states) === JSON.stringify(now.states) &&
    toggled(history[0], now).length === 0;
  return { isStated, hasChanged, isRestored, hasState: Object.keys(now.states).some((name) => name !== "haspopup") };
}

/** The tab, radio button or page number that was chosen before the presses, if it no longer is. */
export function displacedChoice() {
  const [{ chosen }, now] = [history[0], history[history.length - 1]];
  return chosen && chosen !== now.chosen ? follow(chosen) : null;
}

/** Where to click to be rid of a layer that the presses have left over the page, if there is one. */
export function leftoverLayer() {
  const corner = { x: 2, y: innerHeight - 2 };
  const hit = hitAt(corner.x, corner.y);
  const isNew =
    hit && !history[0].shown.has(/** @type {HTMLElement} */ (hit)) && fillsViewport(hit) && !hit.matches("html, body");
  return isNew ? corner : null;
}

/** @param {boolean} wasHeld @returns {import("../finding.js").Press} */
export function lastPress(wasHeld) {
  const [before, pressed, again = pressed] = history;
  return {
    before,
    pressed,
    again,
    changed: toggled(before, pressed),
    undone: new Set(toggled(pressed, again)),
    wasHeld,
  };
}
