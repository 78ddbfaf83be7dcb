// Focuses every control, and sorts them by what that does to their look. Pixels then settle one control of each look.

import { dropFocus, endStruggle, expose } from "../act/move.js";
import { ANY_CHANGE, finishAnimations, idle, timerCount } from "../act/time.js";
import { backdropOf, hasPlainRing, isHemmedIn, kindOf, lookOf, outlineOf, surroundingsOf } from "../dom/appearance.js";
import { isTabStop } from "../dom/controls.js";
import {
  fillsViewport,
  floatingCoverAt,
  floatingLayerOf,
  isBehindCover,
  opaqueCoverOf,
  pageCover,
} from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { areaOf, boxOf, styleOf } from "../dom/style.js";
import { active, below, holds, roots } from "../dom/tree.js";
import { isSeen, surfaceOf } from "../dom/visibility.js";
import { elementAt, idOf, inScope } from "../elements.js";

/** Focus goes on to what they hold. */
const HOLDS_STOPS = "iframe, frame, audio, video, area, object, embed";
/** A caret, a highlighted segment or the browser's own button shows where focus is. */
const SHOWS_FOCUS_ITSELF = 'textarea:read-write, [contenteditable]:read-write, input:read-write, input[type="file" i]';
/** Past this many controls, one with a plain ring stands for its kind. */
const MAX_TRIED_SINGLY = 300;

/** @typedef {{ id: number, look: string | null, isRestyled: boolean }} Reaction No look: its ring needs no pixels. */

/** Null if it takes no focus. @param {HTMLElement} element @param {MutationObserver} observer @returns {Promise<Reaction | null>} */
async function reactionOf(element, observer) {
  const outline = outlineOf(styleOf(element));
  const timers = timerCount();
  observer.takeRecords();
  element.focus({ preventScroll: true });
  const mutations = observer.takeRecords().length;
  await null;
  // A group may hand focus on to its current item.
  const landed = active();
  if (!landed || !holds(element, landed) || !landed.matches(":focus-visible")) return null;
  finishAnimations(landed);
  const ring = outlineOf(styleOf(landed));
  if (ring && (ring !== outline || landed !== element) && inOneLook(() => hasPlainRing(landed)))
    return { id: idOf(landed), look: null, isRestyled: true };

  // A framework draws a moment later, or leaves that to a timer.
  await idle();
  finishAnimations(landed);
  const [focused, isHidden, size] = [surroundingsOf(landed), !surfaceOf(landed), below(landed).length];
  const scripted = [mutations > 0, timerCount() > timers];
  await dropFocus(landed);
  const resting = surroundingsOf(landed);
  const changes = focused.flatMap((value, at) => (value === resting[at] ? [] : `${at}:${resting[at]}>${value}`));
  const place = isHidden
    ? kindOf(landed)
    : [backdropOf(landed).toHexString(), isHemmedIn(landed), Boolean(landed.innerText?.trim())];
  const look = [lookOf(landed), changes, scripted, size, place].join();
  return { id: idOf(landed), look, isRestyled: changes.length > 0 };
}

/** @type {HTMLElement[]} */
let controls = [];

/** How many there are to try. */
export function findFocusable() {
  const showsItself = (/** @type {Element} */ one) =>
    one.matches(HOLDS_STOPS) || (one.matches(SHOWS_FOCUS_ITSELF) && isSeen(one));
  controls = inOneLook(() =>
    below(document).filter((one) => isTabStop(one) && !showsItself(one) && !isBehindCover(one) && inScope(one)),
  );
  return controls.length;
}

/** @param {number} budgetMs */
export async function tryFocus(budgetMs) {
  const deadline = performance.now() + budgetMs;
  const observer = new MutationObserver(() => {});
  for (const root of roots()) observer.observe(root, ANY_CHANGE);
  /** @type {Map<number, Reaction>} */
  const byKind = new Map();
  /** @type {Map<number, Reaction>} */
  const found = new Map();
  let untried = 0;
  const timers = timerCount();
  await dropFocus();
  for (const [at, element] of controls.entries()) {
    const known = at >= MAX_TRIED_SINGLY ? byKind.get(kindOf(element)) : undefined;
    const isLate = !known && performance.now() > deadline;
    untried += Number(isLate);
    const reaction = known ? { ...known, id: idOf(element) } : isLate ? null : await reactionOf(element, observer);
    if (!reaction) continue;
    byKind.set(kindOf(element), reaction);
    found.set(reaction.id, reaction);
  }
  observer.disconnect();
  await dropFocus();
  if (timerCount() > timers) await endStruggle();
  return { controls: [...found.values()], untried };
}

/** Whether a bar may hide a control that Tab has scrolled to. Only a real walk can tell for sure. */
export function mayHideFocus() {
  const stops = inOneLook(() => {
    const isBar = (/** @type {Element} */ one) => floatingLayerOf(one) === one && !fillsViewport(one) && isSeen(one);
    return !pageCover() && below(document).some(isBar)
      ? below(document).filter((one) => isTabStop(one) && inScope(one))
      : [];
  });
  return stops.slice(0, MAX_TRIED_SINGLY).some((stop) => {
    const surface = surfaceOf(stop);
    // This is how the browser scrolls to what it focuses. One that is out of sight may come in under a bar.
    if (surface) /** @type {any} */ (surface).scrollIntoViewIfNeeded(true);
    else stop.focus();
    finishAnimations(stop);
    const shown = surface ?? surfaceOf(stop);
    return shown && opaqueCoverOf(shown);
  });
}

/** Brings it as far into view as Tab would, unfocused. @param {number} id */
export async function showUnfocused(id) {
  const element = elementAt(id);
  const surface = surfaceOf(element);
  if (surface) expose(surface);
  else element.focus();
  await dropFocus(element);
}

/** Where it shows, now that it has focus. Null if it has not, or if a bar or a dialog lies over it. @param {number} id */
export function placeOfFocus(id) {
  const element = elementAt(id);
  const surface = surfaceOf(element);
  const box = boxOf(surface ?? element);
  const isCovered = surface && floatingCoverAt(surface, box.x + box.width / 2, box.y + box.height / 2);
  return active() === element && !isCovered ? { area: areaOf(box), isHidden: !surface } : null;
}

/** @param {number} id */
export const blurControl = (id) => dropFocus(elementAt(id));
