// One act on a widget: what it changed, and whether that has been undone.

import { contextChanges, takeDestination } from "../act/stay.js";
import { ANY_CHANGE, finishAnimations } from "../act/time.js";
import { forgetTree } from "../dom/axe.js";
import { DIALOG, FOCUSABLE, clickability, compositeOf, drivenBy, isControl, isTabbable } from "../dom/controls.js";
import { fillsViewport, paints } from "../dom/cover.js";
import { FIELDS, labelsOf } from "../dom/fields.js";
import { watchLiveRegions } from "../dom/live.js";
import { inOneLook } from "../dom/look.js";
import { roleOf, statesOf } from "../dom/name.js";
import { repeatsNeighbour } from "../dom/neighbours.js";
import { boxOf, floats, styleOf } from "../dom/style.js";
import { textOf } from "../dom/text.js";
import { active, all, commonAncestor, holds, lineage, pathOf, roots, shownBelow, within } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";
import { excerpt } from "../dom/words.js";
import { elementAt, follow, idOf, isExcluded } from "../elements.js";
import { dialogAmong } from "../stages/modal.js";
import { beginPresses, lookAfterPress } from "../stages/operate.js";
import { appeared, gone, isContent, mayBeDoingOf, reworded, sight } from "./sight.js";

const POPUP_ROLES = "[role=menu], [role=listbox], [role=tooltip]";
const TOOLTIPS = "[role=tooltip], .tooltip";
/** Past this many parts, what holds them all is scanned. */
const MAX_ROOTS = 40;
const [INSET, MIN_GAP] = [4, 8];

const route = () => `${location.pathname}${/^#[/!]./.test(location.hash) ? location.hash : ""}`;

/** What a theme or a text size that was switched would change. */
const theme = () =>
  [document.documentElement, document.body]
    .map(styleOf)
    .map((style) => [style.color, style.backgroundColor, style.fontSize, style.filter])
    .join();

/** Of a field, its frame and its labels. @param {HTMLElement} field */
const coloursOf = (field) =>
  [...lineage(field).slice(0, 3), ...(field.nextElementSibling ? [field.nextElementSibling] : []), ...labelsOf(field)]
    .map(styleOf)
    .flatMap((style) => [style.color, style.backgroundColor, style.borderBottomColor, style.outlineColor]);

/** Icons and marks that styles draw. @param {HTMLElement} field */
const marksOf = (field) =>
  [...lineage(field).slice(0, 3), ...labelsOf(field)]
    .flatMap((one) => [
      styleOf(one).backgroundImage,
      ...["::before", "::after"].map((part) => getComputedStyle(one, part).content),
    ])
    .join();

/** @param {number} id @param {boolean} isHover */
function trialOf(id, isHover) {
  const [control, before] = [elementAt(id), sight()];
  const fields = all(FIELDS)
    .filter((field) => before.has(field))
    .slice(0, 100);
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
    fields: fields.map((field) => ({ field, colours: coloursOf(field), marks: marksOf(field) })),
    displaced: shownBelow(compositeOf(control) ?? control).find(
      (one) => one !== control && one.matches("[role=tab][aria-selected=true]"),
    ),
    stops: new Set(/** @type {HTMLElement[]} */ (shownBelow(compositeOf(control) ?? control)).filter(isTabbable)),
    endLiveWatch: watchLiveRegions(),
    hasMutated: false,
    hadFocus: holds(control, active()),
    /** @type {Event[]} */
    validations: [],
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

/** @param {Event} event */
const noteValidation = (event) => void currentTrial()?.validations.push(event);
const noteFocus = () =>
  void (trials.length > 0 && (currentTrial().hadFocus ||= holds(currentTrial().control, active())));

/** Just before the act. @param {number} id @param {boolean} isHover @param {number} depth How many widgets are open. */
export function beginTrial(id, isHover, depth) {
  for (const ended of trials.splice(depth)) ended.endLiveWatch();
  follow(elementAt(id));
  takeDestination();
  finishAnimations();
  if (!isHover) beginPresses(id);
  trials.push(inOneLook(() => trialOf(id, isHover)));
  for (const root of roots()) {
    observer.observe(root, ANY_CHANGE);
    root.addEventListener("invalid", noteValidation, true);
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
    const parts = /** @type {HTMLElement[]} */ (revealed.flatMap((root) => [root, ...shownBelow(root)]));
    const scanned = [...revealed, ...reworded];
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
      hasReacted:
        isEvident ||
        trial.hasMutated ||
        hasMovedFocus ||
        scrollY !== start.scrollY ||
        contextChanges() > start.attempts,
      route: hasMoved ? location.href : null,
      destination: takeDestination(),
      modal: modalAmong(parts),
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
const stillShown = (depth) =>
  trials[depth].revealed.flatMap((root) => [root, ...shownBelow(root)]).filter((one) => one.isConnected && isSeen(one));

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

/** What appeared on hover or focus and floats: its words, the pointer's shortest way onto it, and whether it hides other content. */
export const floatingContent = () =>
  inOneLook(() => {
    const { control, before } = currentTrial();
    const layer = stillShown(trials.length - 1).find((one) => floats(one) && textOf(one) !== "");
    if (!layer) return null;
    const [box, own] = [boxOf(layer), boxOf(control)];
    const shared = (/** @type {DOMRect} */ other) => [
      Math.min(box.right, other.right) - Math.max(box.left, other.left),
      Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top),
    ];
    const [across, down] = shared(own);
    // A caption or a button that is drawn over its own trigger is a part of it.
    if (across > 0 && across * down > (box.width * box.height) / 2) return null;
    const boxesOf = (/** @type {Element} */ one, /** @type {string} */ text) =>
      text
        ? [...one.childNodes].filter((node) => node instanceof Text).flatMap(linesOf)
        : one.matches("img, input, select, textarea, button")
          ? [boxOf(one)]
          : [];
    const covers = [...before].some(
      ([one, text]) => !holds(control, one) && boxesOf(one, text).some((other) => Math.min(...shared(other)) > 4),
    );
    return { text: excerpt(textOf(layer)).toWellFormed(), way: wayBetween(own, box), covers };
  });

/** From the edge of one box to just inside another. Empty if that is out of view. @param {DOMRect} from @param {DOMRect} to */
function wayBetween(from, to) {
  /** @param {DOMRect} box @param {{ x: number, y: number }} point */
  const nearest = (box, { x, y }) => ({
    x: Math.min(Math.max(x, box.left + INSET), box.right - INSET),
    y: Math.min(Math.max(y, box.top + INSET), box.bottom - INSET),
  });
  const end = nearest(to, { x: from.x + from.width / 2, y: from.y + from.height / 2 });
  const start = nearest(from, end);
  if (end.x < 0 || end.y < 0 || end.x >= innerWidth || end.y >= innerHeight) return [];
  // A hand crosses a narrow gap between two events.
  const isWide = Math.hypot(end.x - start.x, end.y - start.y) - 2 * INSET >= MIN_GAP;
  return isWide ? [start, { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 }, end] : [start, end];
}

/** @param {Node} node */
function linesOf(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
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
  for (const ended of trials.splice(0)) ended.endLiveWatch();
  return isFit;
}

/** For the checks of the stage `explore`. @param {boolean} wasHeld @returns {import("../finding.js").Attempt} */
export function lastAttempt(wasHeld) {
  const { control, revealed, reworded, fields, validations, endLiveWatch } = currentTrial();
  const recoloured = fields
    .filter(({ field }) => field.isConnected)
    .map(({ field, colours, marks }) => ({
      field,
      colours: coloursOf(field).filter((colour, at) => colour !== colours[at]),
      hasNewMark: marksOf(field) !== marks,
    }));
  // A script that only asks whether a field is valid shows no bubble, and gives it no focus.
  const wasValidated =
    validations.some(({ defaultPrevented }) => !defaultPrevented) && Boolean(active()?.matches(":invalid"));
  const wasAnnounced = endLiveWatch().length > 0;
  return { control, shown: [...revealed, ...reworded], fields: recoloured, wasValidated, wasAnnounced, wasHeld };
}
