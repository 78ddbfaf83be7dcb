// Focuses every control, and sorts them by what that does to their look. Pixels then settle one control of each look.

import { dropFocus, endStruggle, expose } from "../act/move.js";
import { finishAnimations, finishIn, freeze, idle, nextFrame, pause, thaw, timerCount } from "../act/time.js";
import { backdropOf, hasPlainRing, isHemmedIn, kindOf, lookOf, outlineOf, surroundingsOf } from "../dom/appearance.js";
import { isTabStop } from "../dom/controls.js";
import { fillsViewport, floatingCoverAt, isBehindCover, opaqueCoverOf, pageCover, staysInPlace } from "../dom/cover.js";
import { changesPlainly, paintOf, standsAlone } from "../dom/indicator.js";
import { inOneLook } from "../dom/look.js";
import { areaOf, boxOf, styleOf } from "../dom/style.js";
import { ANY_CHANGE, active, below, holds, lineage, roots, styleSheets } from "../dom/tree.js";
import { exposedPoint, isSeen, surfaceOf } from "../dom/visibility.js";
import { elementAt, idOf, inScope } from "../elements.js";
/** @import { Paint } from "../dom/indicator.js" */

/** Focus goes on to what they hold. */
const HOLDS_STOPS = "iframe, frame, audio, video, area, object, embed";
/** A caret, a highlighted segment or the browser's own button shows where focus is. */
const SHOWS_FOCUS_ITSELF = 'textarea:read-write, [contenteditable]:read-write, input:read-write, input[type="file" i]';
/** The styles of a thumb or a swatch cannot be read. */
const HAS_OWN_PARTS = "input:is([type=range], [type=color])";
/** Nor can their transitions be seen or skipped. By then, a usual one is well under way. */
const OWN_TRANSITION_MS = 150;
/** Past this many controls, one that was tried stands for its kind. */
const MAX_TRIED_SINGLY = 300;
const MAX_SIBLINGS = 10;

/**
 * @typedef {object} Reaction
 * @property {number} id
 * @property {string | null} look None if its focus shows without a doubt, and needs no pixels.
 * @property {boolean} isRestyled
 * @property {boolean} isScripted
 * @property {[resting: Paint, focused: Paint]} [paints]
 */

let mutations = 0;
const observer = new MutationObserver(() => (mutations += 1));

/** Counts that rise as the page's scripts work. */
const activity = () => [mutations, timerCount()];

/** Takes focus from a control, and tells what that changes. @param {HTMLElement} focused @param {number[]} before @param {boolean} awaitsFrames */
async function tryStyles(focused, before, awaitsFrames) {
  if (awaitsFrames) await nextFrame();
  finishAnimations(focused);
  const [styles, isHidden, size] = [surroundingsOf(focused), !surfaceOf(focused), below(focused).length];
  const scripted = activity().map((count, at) => count > before[at]);
  const paint = paintOf(focused);
  await dropFocus(focused);
  const resting = surroundingsOf(focused);
  const changes = styles.flatMap((value, at) => (value === resting[at] ? [] : `${at}:${resting[at]}>${value}`));
  /** @type {[Paint, Paint]} */
  const paints = [paintOf(focused), paint];
  return { changes, scripted, isHidden, size, paints };
}

/** Null if it takes no focus. @param {HTMLElement} element @returns {Promise<Reaction | null>} */
async function reactionOf(element) {
  const outline = outlineOf(styleOf(element));
  const before = activity();
  element.focus({ preventScroll: true });
  await null;
  // A group may hand focus on to its current item.
  const landed = active();
  if (!landed || !holds(element, landed) || !landed.matches(":focus-visible")) return null;
  const id = idOf(landed);
  finishAnimations(landed);
  const ring = outlineOf(styleOf(landed));
  if (ring && (ring !== outline || landed !== element) && inOneLook(() => hasPlainRing(landed)))
    return { id, look: null, isRestyled: true, isScripted: false };

  let trial = await tryStyles(landed, before, false);
  if (trial.scripted.includes(true) || (trial.changes.length === 0 && document.scripts.length > 0)) {
    // A script draws in a later task or frame, or leaves that to a timer.
    const again = activity();
    landed.focus({ preventScroll: true });
    trial = await tryStyles(landed, again, true);
  }
  const { changes, scripted, isHidden, size, paints } = trial;
  const place = isHidden
    ? kindOf(landed)
    : [backdropOf(landed).toHexString(), isHemmedIn(landed), Boolean(landed.innerText?.trim())];
  const look = [lookOf(landed), changes, scripted, size, place, landed.matches(HAS_OWN_PARTS) && id].join();
  return { id, look, isRestyled: changes.length > 0, isScripted: scripted.includes(true), paints };
}

/** Its markup, and that of its ancestors and its next siblings as far as selectors are likely to read it. @param {Element} element */
function identityOf(element) {
  const attributes = [...element.attributes].map(({ name, value }) => [name, value]);
  const siblings = [];
  for (let next = element.nextElementSibling; next && siblings.length < MAX_SIBLINGS; next = next.nextElementSibling)
    siblings.push(next);
  const around = [...lineage(element), ...siblings].map((one) => [one.localName, one.id, one.getAttribute("class")]);
  return JSON.stringify([attributes, element.textContent.slice(0, 100).toWellFormed(), around]);
}

/** Once every control is at rest. @param {Reaction} reaction */
function concluded({ id, look, isRestyled, isScripted, paints }) {
  const element = elementAt(id);
  const isPlain = isRestyled && !isScripted && paints && changesPlainly(element, ...paints);
  // Whether a change shows depends on what else its page draws there.
  const isAsOnOtherPages = look !== null && !isPlain && !isScripted && (!isRestyled || standsAlone(element));
  const identity = isAsOnOtherPages ? identityOf(element) : null;
  return { id, look: isPlain ? null : look, isRestyled, isScripted, identity };
}

/** The same in frames of one size that have the same style sheets. */
function styling() {
  const sourceOf = (/** @type {CSSStyleSheet} */ sheet) =>
    sheet.href ?? (sheet.ownerNode?.textContent || [...sheet.cssRules].map(({ cssText }) => cssText));
  return JSON.stringify([innerWidth, innerHeight, styleSheets().map(sourceOf)]);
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
    const reaction = known ? { ...known, id: idOf(element) } : isLate ? null : await reactionOf(element);
    if (!reaction) continue;
    byKind.set(kindOf(element), reaction);
    found.set(reaction.id, reaction);
  }
  observer.disconnect();
  await dropFocus();
  if (timerCount() > timers) await endStruggle();
  return inOneLook(() => {
    const all = [...found.values()].map(concluded);
    return { controls: all, untried, styling: all.some(({ identity }) => identity) ? styling() : "" };
  });
}

/** Whether a bar may hide a control that Tab has scrolled to. Only a real walk can tell for sure. */
export function mayHideFocus() {
  const stops = inOneLook(() => {
    const isBar = (/** @type {Element} */ one) => staysInPlace(one) && !fillsViewport(one) && isSeen(one);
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
  const mayHaveScrolled = !surface || !exposedPoint(surface);
  if (surface) expose(surface);
  else element.focus();
  await dropFocus(element);
  return { area: surface && areaOf(boxOf(surface)), mayHaveScrolled };
}

/** The page's `activity` before focus came. */
let activityBefore = activity();
/** As the second screenshot was about to be taken. */
let mutationsAtShot = 0;

/** Just before the first of two screenshots: ends the transitions, and stops what would go on moving. */
export function stillForFocus() {
  const all = roots();
  finishIn(all);
  freeze(all);
  for (const root of all) observer.observe(root, ANY_CHANGE);
  activityBefore = activity();
}

/** Whether a script has changed the page since then, or has put something off. */
export async function hasReacted() {
  await idle();
  return activity().some((count, at) => count > activityBefore[at]);
}

/** Whether the second screenshot may have come too early: a script has put something off, or is still drawing. */
export async function isReacting() {
  await idle();
  const [, timersBefore] = activityBefore;
  return timerCount() > timersBefore || mutations > mutationsAtShot;
}

/** Undoes `stillForFocus`. */
export function endStillness() {
  observer.disconnect();
  thaw();
}

/** Where it shows, now that it has focus. Null if it has not, or if a bar or a dialog lies over it. @param {number} id */
export async function placeOfFocus(id) {
  const element = elementAt(id);
  if (element.matches(HAS_OWN_PARTS)) await pause(OWN_TRANSITION_MS);
  finishIn(roots());
  mutationsAtShot = mutations;
  const surface = surfaceOf(element);
  const box = boxOf(surface ?? element);
  const isCovered = surface && floatingCoverAt(surface, box.x + box.width / 2, box.y + box.height / 2);
  return active() === element && !isCovered ? { area: areaOf(box), isHidden: !surface } : null;
}

/** @param {number} id */
export const blurControl = (id) => dropFocus(elementAt(id));
