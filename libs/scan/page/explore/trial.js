// One act on a widget: what it changed, and whether that has been undone.

import { contextChanges, takeDestination } from "../act/stay.js";
import { finishAnimations } from "../act/time.js";
import { forgetTree } from "../dom/axe.js";
import { DIALOG, FOCUSABLE, clickability, compositeOf, drivenBy, isControl, isTabbable } from "../dom/controls.js";
import { fillsViewport, paints } from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { ownTextOf } from "../dom/markup.js";
import { roleOf, statesOf } from "../dom/name.js";
import { repeatsNeighbour } from "../dom/neighbours.js";
import { boxOf, floats, styleOf } from "../dom/style.js";
import { textOf } from "../dom/text.js";
import { ANY_CHANGE, active, commonAncestor, holds, lineage, pathOf, roots, shownBelow, within } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";
import { elementAt, follow, idOf, isExcluded } from "../elements.js";
import { dialogAmong } from "../stages/modal.js";
import { beginPresses, lookAfterPress } from "../stages/operate.js";
import { watchAttempt } from "./attempt.js";
import { appeared, gone, isContent, mayBeDoingOf, partsOf, reworded, sight } from "./sight.js";

const POPUP_ROLES = "[role=menu], [role=listbox], [role=tooltip]";
const TOOLTIPS = "[role=tooltip], .tooltip";
/** Past this many parts, what holds them all is scanned. */
const MAX_ROOTS = 40;
const WAITING =
  /^\W*(loading|please wait|chargement|patientez|wird geladen|cargando|error|erreur|failed|something went wrong)/i;
const SPINNERS =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=skeleton i], [class*=loading i]";

const route = () => `${location.pathname}${/^#[/!]./.test(location.hash) ? location.hash : ""}`;

/** What a theme or a text size that was switched would change. */
function theme() {
  const outermost = [document.documentElement, document.body].map(styleOf);
  // A framework may set its theme on a wrapper, whose colour the content inherits.
  const content = styleOf(document.querySelector("main, [role=main]") ?? document.body);
  const looks = outermost.map((style) => [style.color, style.backgroundColor, style.fontSize, style.filter]);
  return [looks, content.color].join();
}

/** @param {number} id @param {boolean} isHover */
function trialOf(id, isHover) {
  const [control, before] = [elementAt(id), sight()];
  return {
    id,
    control,
    isHover,
    before,
    start: {
      route: route(),
      theme: theme(),
      focused: active(),
      scrollY,
      attempts: contextChanges(),
      states: JSON.stringify(statesOf(control)),
    },
    displaced: shownBelow(compositeOf(control) ?? control).find(
      (one) => one !== control && one.matches("[role=tab][aria-selected=true]"),
    ),
    stops: new Set(/** @type {HTMLElement[]} */ (shownBelow(compositeOf(control) ?? control)).filter(isTabbable)),
    endWatch: watchAttempt(control, before),
    hasMutated: false,
    hadFocus: holds(control, active()),
    /** The outermost elements that appeared. @type {Element[]} */
    revealed: [],
    /** Those that were there, and have other words. @type {Element[]} */
    reworded: [],
  };
}

/** @typedef {ReturnType<typeof trialOf>} Trial */

/** The widgets that are open, outermost first. @type {Trial[]} */
const trials = [];
export const currentTrial = () => trials[trials.length - 1];

const observer = new MutationObserver((records) => {
  const trial = currentTrial();
  const counts = (/** @type {Node} */ node) =>
    !(node instanceof Element) || node === trial.control || mayBeDoingOf(node, trial.control);
  // Libraries mark what is pressed or focused, whether or not it does anything.
  const isMark = (/** @type {MutationRecord} */ { target, attributeName }) =>
    target === trial.control && !attributeName?.startsWith("aria-");
  if (trial) trial.hasMutated ||= records.some((record) => counts(record.target) && !isMark(record));
});

const noteFocus = () =>
  void (trials.length > 0 && (currentTrial().hadFocus ||= holds(currentTrial().control, active())));

/** Just before the act. @param {number} id @param {boolean} isHover @param {number} depth How many widgets are open. */
export function beginTrial(id, isHover, depth) {
  for (const ended of trials.splice(depth)) ended.endWatch();
  follow(elementAt(id));
  takeDestination();
  finishAnimations();
  if (!isHover) beginPresses(id);
  trials.push(inOneLook(() => trialOf(id, isHover)));
  for (const root of roots()) {
    observer.observe(root, ANY_CHANGE);
    root.addEventListener("focusin", noteFocus, true);
  }
}

/** The keys that should work it, or none if it is for the mouse or its widget's arrows to reach. @param {number} id */
export function keysFor(id) {
  const control = elementAt(id);
  forgetTree();
  if (!isTabbable(control) || control.matches(`input:not([type=button]), [role=tab], [role=treeitem]`)) return [];
  return roleOf(control) === "combobox" ? ["ArrowDown", "Enter", "Space"] : ["Enter", "Space"];
}

/** @param {Trial} trial @param {import("./sight.js").Sight} now */
function findRevealed({ control, before, isHover }, now) {
  const counts = (/** @type {Element} */ one) =>
    (mayBeDoingOf(one, control) || (isHover && floats(one) && textOf(one) !== "")) &&
    !isExcluded(one) &&
    (isHover || !(within(one, TOOLTIPS) || one.querySelector(":scope > [role=tooltip]")));
  const fresh = appeared(before, now).filter((one) => counts(one) && (isContent(one) || fillsViewport(one)));
  // A framework may show another tab in the elements of the last one.
  const panels =
    roleOf(control) === "tab" && statesOf(control).selected === "true"
      ? drivenBy(control).filter((one) => now.has(one))
      : [];
  const isInPanel = (/** @type {Element} */ one) => panels.some((panel) => holds(panel, one));
  const revealed = [...panels, ...fresh.filter((one) => !isInPanel(one))];
  return { revealed, reworded: reworded(before, now).filter((one) => counts(one) && !isInPanel(one)) };
}

/** The modal dialog among what appeared. A popover that leaves the page in reach is none. @param {HTMLElement[]} parts */
function modalAmong(parts) {
  const fresh = parts.filter((one) => (one.matches(DIALOG) || floats(one)) && isSeen(one));
  const hasBackdrop = fresh.some(
    (one) => styleOf(one).position === "fixed" && fillsViewport(one) && paints(styleOf(one)),
  );
  const isMenu =
    !fresh.some((one) => one.matches(DIALOG)) && parts.some((one) => one.matches(`${POPUP_ROLES}, nav`) && isSeen(one));
  const isModal = fresh.some((one) => one.matches(":modal, [aria-modal=true i]")) || (hasBackdrop && !isMenu);
  return isModal ? dialogAmong(fresh, true, true) : null;
}

/** What the act has done so far. */
export function lookAfterAct() {
  const trial = currentTrial();
  trial.control = elementAt(trial.id);
  finishAnimations(trial.control);
  if (!trial.isHover) lookAfterPress(trial.id, 1);
  forgetTree();
  return inOneLook(() => {
    const [{ control, before, start }, now] = [trial, sight()];
    const { revealed, reworded } = Object.assign(trial, findRevealed(trial, now));
    const parts = /** @type {HTMLElement[]} */ (partsOf(revealed));
    const modal = modalAmong(parts);
    // A drawer may darken the page behind it.
    const isRestyled = !trial.isHover && modal === null && theme() !== start.theme;
    const scanned = isRestyled ? [document.body] : [...revealed, ...reworded];
    const hasGrown = appeared(before, now).some((one) => mayBeDoingOf(one, control) && !within(one, TOOLTIPS));
    const hasRemoved = gone(before, now).some((one) => one === control || mayBeDoingOf(one, control));
    const hasMoved = route() !== start.route;
    const isEvident =
      scanned.length > 0 ||
      hasGrown ||
      hasRemoved ||
      hasMoved ||
      theme() !== start.theme ||
      JSON.stringify(statesOf(control)) !== start.states;
    const hasMovedFocus =
      active() !== start.focused && (control === document.documentElement || !holds(control, active()));
    return {
      roots: (scanned.length > MAX_ROOTS ? [scanned.reduce(commonAncestor)] : scanned).map(pathOf),
      markup: revealed
        .map((root) => root.outerHTML)
        .join("")
        .slice(0, 200_000)
        .toWellFormed(),
      isEvident,
      isRestyled,
      hasReacted:
        isEvident ||
        trial.hasMutated ||
        hasMovedFocus ||
        scrollY !== start.scrollY ||
        contextChanges() > start.attempts,
      route: hasMoved ? location.href : null,
      destination: takeDestination(),
      modal,
      isQuestion:
        !parts.some((one) => one.matches("nav, [role=navigation], [role=menu]")) &&
        (modal !== null || revealed.some((root) => /[?？¿]/.test(textOf(root)))),
      isWaiting:
        parts.every((one) => !textOf(one) && !one.matches(`${FOCUSABLE}, img`)) ||
        parts.some((one) => (one.matches(SPINNERS) || WAITING.test(ownTextOf(one))) && isSeen(one)),
      floats: parts.slice(0, 200).some((one) => floats(one) && textOf(one) !== "" && isSeen(one)),
      closesOnTab: parts.some((one) => one.matches(POPUP_ROLES) && isSeen(one)),
      hasLinks: parts.some((one) => one.matches("a[href]")),
      isControlGone: !now.has(control) && !isSeen(control),
      hasMovedFocus,
      hasReplaced: hasRemoved && revealed.length > 0,
      // A link is meant to take its user elsewhere.
      hasLostFocus: trial.hadFocus && isFocusLost() && !control.matches("a[href]:not([role=button])"),
    };
  });
}

/** Focus may stay a moment on what was hidden. */
export function isFocusLost() {
  const focused = active();
  return document.hasFocus() && !focused?.checkVisibility({ visibilityProperty: true });
}

/** How sure it is that nothing but the mouse works the control, which takes no focus. */
export function mouseOnlyConfidence() {
  const { control, revealed, start } = currentTrial();
  const hasStop = [...lineage(control).slice(0, 3), ...shownBelow(control)].some(
    (one) => one.matches(FOCUSABLE) && one !== control && isTabbable(/** @type {HTMLElement} */ (one)),
  );
  if (control.matches(FOCUSABLE) || compositeOf(control) || hasStop) return 0;
  const isSure = isControl(control) || clickability(control) >= 0.7 || revealed.length > 0 || route() !== start.route;
  return isSure && !repeatsNeighbour(control) && !within(control, "[aria-hidden=true i]") ? 0.9 : 0.45;
}

/** Inline content may have opened below the window. */
export function showRevealed() {
  const [first] = currentTrial().revealed;
  if (first && !floats(first) && boxOf(first).top > innerHeight - 40)
    first.scrollIntoView({ block: "nearest", behavior: "instant" });
}

/** @param {number} depth */
const stillShown = (depth) => partsOf(trials[depth].revealed).filter((one) => one.isConnected && isSeen(one));

/** Of the widget that is open at that depth. @param {number} depth */
export function openness(depth) {
  finishAnimations(trials[depth].control);
  return inOneLook(() => {
    const { revealed, displaced, control, start } = trials[depth];
    const isOpen = stillShown(depth).some((one) => !trials[depth].before.has(one));
    return {
      isOpen,
      isSwitched: theme() !== start.theme || JSON.stringify(statesOf(control)) !== start.states,
      holdsFocus: revealed.some((root) => holds(root, active())),
      displaced: displaced?.isConnected && !displaced.matches("[aria-selected=true]") ? idOf(displaced) : null,
    };
  });
}

/** Once it has been closed. Whether its markup, and not the browser, has to tell its state. */
export function mustTellState() {
  const { id, control } = currentTrial();
  lookAfterPress(id, 2);
  return isSeen(control) && !control.matches("summary, [popovertarget], [commandfor]");
}

/** Whether the frame is fit for the next widget: nothing of it is missing or covered, though more may show. */
export function isBack() {
  const [first] = trials;
  finishAnimations();
  const isFit = inOneLook(() => {
    const now = sight();
    const isLayer = (/** @type {Element} */ one) =>
      [one, ...shownBelow(one).slice(0, 20)].some(
        (part) => now.has(part) && (part.matches(`${DIALOG}, ${POPUP_ROLES}`) || (floats(part) && fillsViewport(part))),
      );
    const hasLost = gone(first.before, now).some((one) => mayBeDoingOf(one, first.control));
    return (
      route() === first.start.route &&
      theme() === first.start.theme &&
      !hasLost &&
      !appeared(first.before, now).some(isLayer)
    );
  });
  observer.disconnect();
  for (const ended of trials.splice(0)) ended.endWatch();
  return isFit;
}

/** Nothing is told of a press that has changed the page's theme. @param {boolean} wasHeld @returns {import("../finding.js").Attempt | null} */
export function lastAttempt(wasHeld) {
  const { control, revealed, reworded, start, endWatch } = currentTrial();
  return theme() === start.theme ? { ...endWatch(), control, shown: [...revealed, ...reworded], wasHeld } : null;
}
