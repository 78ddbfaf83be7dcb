// Tells where focus is during a walk with Tab, and what the walk left out.

import { expose } from "../act/move.js";
import { contextChanges } from "../act/stay.js";
import { finishAnimations, pause } from "../act/time.js";
import { backgroundOf, colourOf, contrastOf, downToOpaque, isLargeText, over } from "../dom/colour.js";
import {
  COMPOSITE,
  CONTROLS,
  FOCUSABLE,
  listens,
  looksHarmful,
  looksLikeClosing,
  usableControls,
} from "../dom/controls.js";
import { inOneLook } from "../dom/look.js";
import { styleOf } from "../dom/style.js";
import { active, below, holds, lineage, within } from "../dom/tree.js";
import { exposedPoint, hitAt, isSeen, surfaceOf } from "../dom/visibility.js";
import { elementAt, idOf, inScope, scope } from "../elements.js";

/** Several tab stops that a script cannot tell apart. */
const MANY_STOPS = `input:is([type="date"], [type="time"], [type="datetime-local"], [type="month"], [type="week"]),
    audio, video`;
/** Long enough for a handler that moves focus back from a timer. */
const HANDLER_MS = 40;

/** @type {HTMLElement | null} */
let last = null;
/** What has lost focus since. A script may have moved it there after the last look. @type {Set<Element>} */
const blurred = new Set();

/** Gives how many times the page has tried to leave so far. */
export function beginWalk() {
  addEventListener("focusout", noteBlur, true);
  return contextChanges();
}

/** @param {Event} event */
function noteBlur(event) {
  blurred.add(/** @type {Element} */ (event.composedPath()[0]));
}

/** The opaque fixed or sticky element that hides all of this one. @param {Element} element */
const stickyCover = (element) => {
  const { left, top, width, height } = element.getBoundingClientRect();
  const points = [0.05, 0.5, 0.95].flatMap((down) => [0.05, 0.5, 0.95].map((across) => [across, down]));
  const hits = points
    .map(([across, down]) => hitAt(left + width * across, top + height * down))
    .filter((hit) => hit !== null);
  const covers = hits.map((hit) => {
    const above = lineage(hit).filter((one) => !holds(one, element));
    const styles = above.map((one) => getComputedStyle(one));
    const isOpaque = styles.some((style) => colourOf(style.backgroundColor).alpha > 0.95);
    const isFaded = styles.some((style) => Number(style.opacity) < 0.95);
    const isOver = !holds(element, hit) && isOpaque && !isFaded;
    return isOver ? above.find((_, place) => /fixed|sticky/.test(styles[place].position)) : undefined;
  });
  return covers.every(Boolean) ? covers[0] : undefined;
};

/** @param {HTMLElement} element @param {Set<Element>} reached @returns {boolean} */
const isReachedOtherwise = (element, reached) => {
  const stops = [...reached];
  const composite = within(element, COMPOSITE);
  const points = (/** @type {Element} */ stop) =>
    `${stop.getAttribute("aria-controls")} ${stop.getAttribute("aria-owns")}`.split(/\s+/);
  // Arrow keys move within one tab stop.
  if (composite && stops.some((stop) => holds(composite, stop) || points(stop).includes(composite.id))) return true;
  if (
    stops.some(
      (stop) => holds(element, stop) || (holds(stop, element) && stop.matches(`${CONTROLS}, [aria-activedescendant]`)),
    )
  ) {
    return true;
  }
  /** @param {string} name */
  const shares = (name) => stops.some((stop) => stop.getAttribute(name) === element.getAttribute(name));
  if (element.matches('input[type="radio"][name]')) return shares("name");
  if (element.matches('[href]:not([href="#"], [href=""], [href^="javascript:"])') && shares("href")) return true;
  const roves = (/** @type {Element} */ stop) =>
    stop.localName === element.localName &&
    stop.getAttribute("tabindex") === "0" &&
    lineage(stop)
      .slice(1, 3)
      .some((group) => lineage(element).slice(1, 3).includes(group)) &&
    lineage(stop)
      .slice(0, 4)
      .some((one) => listens(one, /^key/));
  return element.hasAttribute("tabindex") && stops.some(roves);
};

/** The contrast of an element's text on plain colours; null if there is more behind it. @param {Element} element */
function plainContrast(element) {
  const hasWords = (/** @type {Element} */ one) =>
    [...one.childNodes].some((node) => node instanceof Text && /\p{L}/u.test(node.data));
  const text = [element, ...below(element)].find((one) => hasWords(one) && isSeen(one));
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

/** The focused element, once the page has reacted; null if it has none. */
export async function focusedStop() {
  const reacts = (/** @type {Element | null} */ one) =>
    lineage(one).some((node) => !node.matches("html, body") && listens(node, /focus|blur|key/));
  const involved = [last, active(), ...blurred];
  blurred.clear();
  if (involved.some(reacts)) await pause(HANDLER_MS);
  finishAnimations(active() ?? undefined);
  const focused = active();
  if (focused && !(surfaceOf(focused) && exposedPoint(focused))) {
    await pause(HANDLER_MS);
    finishAnimations(focused);
  }
  const element = (last = active());
  if (!element) return null;
  const surface = surfaceOf(element);
  const isSealed =
    element.matches("iframe, frame, embed, object") || (!element.matches(FOCUSABLE) && element.localName.includes("-"));
  const cover = surface && stickyCover(surface);
  return {
    id: idOf(element),
    frame: scope.frames.indexOf(element),
    patience: isSealed ? 300 : element.matches(MANY_STOPS) ? 15 : 1,
    isHidden: !surface,
    isAriaHidden: Boolean(within(element, '[aria-hidden="true" i]')),
    hasFocusHandler: listens(element, /^focus/),
    isNativeField: element.matches("input, select"),
    cover: cover ? `<${cover.localName}${cover.id ? `#${cover.id}` : ""}>` : null,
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
  below(document).some((one) => /fixed|sticky/.test(styleOf(one).position) && isSeen(one));

/** The controls that the mouse can reach, and a whole walk did not. @param {number[]} stops */
export function unreachedControls(stops) {
  const reached = new Set(stops.map(elementAt));
  const missed = inOneLook(() =>
    usableControls().filter((one) => !reached.has(one) && inScope(one) && !isReachedOtherwise(one, reached)),
  );
  // What a dialog covers is out of the mouse's reach too.
  return missed.filter((one) => expose(surfaceOf(one) ?? one)).map(idOf);
}
