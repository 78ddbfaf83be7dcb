// Tells where focus is during a walk with Tab, and what may lead out of a trap.

import { contextChanges } from "../act/stay.js";
import { finishAnimations, idle, pause, rest, timerCount } from "../act/time.js";
import { hasStrongRing, kindOf } from "../dom/appearance.js";
import { backgroundOf, colourOf, contrastOf, downToOpaque, isLargeText, over } from "../dom/colour.js";
import { CONTROLS, FOCUSABLE, listens, looksHarmful, looksLikeClosing, noteDroppedFocus } from "../dom/controls.js";
import { fillsViewport, opaqueCoverOf, staysInPlace } from "../dom/cover.js";
import { styleOf } from "../dom/style.js";
import { active, below, childNodesOf, lineage, shownBelow, within } from "../dom/tree.js";
import { exposedPoint, isSeen, surfaceOf } from "../dom/visibility.js";
import { elementAt, follow, idOf, scope } from "../elements.js";

/** Several tab stops that a script cannot tell apart. */
const MANY_STOPS = `input:is([type="date"], [type="time"], [type="datetime-local"], [type="month"], [type="week"]),
    audio, video`;
/** The longest timer that is waited for: one that moves focus on, and one that brings a stop into sight. */
const HANDLER_MS = 40;
const SHOWING_MS = 600;

/** @type {HTMLElement | null} */
let last = null;
let timersAtLast = 0;
/** What has lost focus since. A script may have moved it there after the last look. @type {Set<Element>} */
const blurred = new Set();

/** Gives how many times the page has tried to leave so far. */
export function beginWalk() {
  addEventListener("blur", noteBlur, true);
  blurred.clear();
  [last, timersAtLast] = [active(), timerCount()];
  return contextChanges();
}

/** @param {Event} event */
function noteBlur(event) {
  const [target] = event.composedPath();
  if (target instanceof Element) blurred.add(target);
}

/** The contrast of an element's text on plain colours; null if there is more behind it. @param {Element} element */
function plainContrast(element) {
  const hasWords = (/** @type {Element} */ one) =>
    [...childNodesOf(one)].some((node) => node instanceof Text && /\p{L}/u.test(node.data));
  const text = [element, ...shownBelow(element)].find((one) => hasWords(one) && isSeen(one));
  const layers = downToOpaque(lineage(text ?? null));
  const isPlain = layers.map(styleOf).every((style) => style.backgroundImage === "none" && style.opacity === "1");
  const isPainted = (/** @type {string} */ part) => getComputedStyle(element, part).position === "absolute";
  if (!text || !isPlain || isPainted("::before") || isPainted("::after")) return null;
  const [background, colour] = [backgroundOf(layers), colourOf(styleOf(text).color)];
  return {
    ratio: contrastOf(background, colour),
    expected: isLargeText(styleOf(text)) ? 3 : 4.5,
    foreground: over(colour, background).toHexString(),
    background: background.toHexString(),
  };
}

/** The text's contrast as it is now. @param {number} id */
export function contrastNow(id) {
  finishAnimations(elementAt(id));
  return plainContrast(elementAt(id));
}

/** Elements with the same number are likely to look alike on hover. @param {number[]} ids */
export const kindsOf = (ids) => ids.map((id) => kindOf(elementAt(id)));

/** The focused element, once the page has reacted; null if it has none. */
export async function focusedStop() {
  const reacts = (/** @type {Element | null} */ one) =>
    lineage(one).some((node) => !node.matches("html, body") && listens(node, /^(focus|blur|key)/));
  // Handlers that pull focus back and forth never come to rest, and still need their time.
  const reaction = () =>
    timerCount() > timersAtLast ? Promise.all([pause(HANDLER_MS), rest(HANDLER_MS, false)]) : idle();
  if ([last, active(), ...blurred].some(reacts)) await reaction();
  finishAnimations(active() ?? undefined);
  const shown = active() && surfaceOf(/** @type {Element} */ (active()));
  if (active() && !(shown && exposedPoint(shown))) await rest(SHOWING_MS);
  for (const one of blurred) if (one !== last && !active()) noteDroppedFocus(one);
  blurred.clear();
  timersAtLast = timerCount();
  const element = (last = active());
  if (!element) return null;
  const surface = surfaceOf(element);
  const isSealed =
    element.matches("iframe, frame, embed, object") || (!element.matches(FOCUSABLE) && element.localName.includes("-"));
  const cover = surface && opaqueCoverOf(surface);
  return {
    id: follow(element),
    frame: scope.frames.indexOf(element),
    patience: isSealed ? 300 : element.matches(MANY_STOPS) ? 15 : 1,
    isHidden: !surface,
    hasStrongRing: hasStrongRing(element),
    isAriaHidden: Boolean(within(element, '[aria-hidden="true" i]')),
    hasFocusHandler: listens(element, /^focus/),
    isNativeField: element.matches("input, select"),
    cover: cover ? `<${cover.localName}${cover.id ? `#${cover.id}` : ""}>` : null,
    isPageCovered: Boolean(cover && fillsViewport(cover)),
    contrast: element.matches(CONTROLS) ? plainContrast(element) : null,
    contextChanges: contextChanges(),
  };
}

/** Of these stops, those whose Enter may close what holds focus. @param {number[]} ids */
export function exitsAmong(ids) {
  const buttons = ids
    .map(elementAt)
    .filter(
      (one) =>
        one.matches("button, a[href], summary, [role=button], [type=button], [type=submit]") && !looksHarmful(one),
    );
  return buttons.sort((a, b) => Number(looksLikeClosing(b)) - Number(looksLikeClosing(a))).map(idOf);
}

/** Keys that the page's text names, one of which may be its way out of a trap. */
export function announcedKeys() {
  const chords =
    /\b(?:(?:ctrl|control|alt|shift|maj)\s*[+-]\s*)+(?:F\d{1,2}|\w+)|\bF\d{1,2}\b|(?<=\b(?:press|touche)\s+(?:the\s+)?["«“]?\s?)\w(?=\b)/gi;
  const found = [...(document.body?.innerText ?? "").matchAll(chords)].map(([keys]) =>
    keys
      .toLowerCase()
      .replace(/\s*[+-]\s*/g, "+")
      .replace("maj", "shift")
      .replace("ctrl", "control"),
  );
  return [...new Set(found)].slice(0, 4);
}

export const hasSticky = () =>
  document.documentElement.scrollHeight > innerHeight &&
  below(document).some((one) => staysInPlace(one) && isSeen(one));
