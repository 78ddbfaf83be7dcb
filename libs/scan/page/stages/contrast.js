// Picks the texts whose contrast pixels must settle, and brings them into view.

import { repaint } from "../act/repaint.js";
import { bringNearTop, centre, windowScroller } from "../act/scroll.js";
import { awaitImages } from "../act/time.js";
import { restyledOnScroll } from "../act/tour.js";
import { forgetTree } from "../dom/axe.js";
import { isLargeText } from "../dom/colour.js";
import {
  fillsViewport,
  floatingCoverAt,
  floatingLayerOf,
  isBehindCover,
  pageCover,
  staysInPlace,
} from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import {
  inkOf,
  isAltered,
  letterings,
  letterStyleOf,
  linesOf,
  mayNeedNoContrast,
  needsNoContrast,
  picturesAt,
  plainContrastOf,
  stencilOf,
} from "../dom/paint.js";
import { areaOf, boxOf, styleOf } from "../dom/style.js";
import { lineage } from "../dom/tree.js";
import { isLaidOut, isSeen } from "../dom/visibility.js";
import { describe, inScope, select } from "../elements.js";
/** @import { Lettering } from "../dom/paint.js" */

const IMAGE_WAIT_MS = 1500;

/** A suspect's number is its place here. @type {Lettering[]} */
let suspects = [];
/** The dialog or the screen that covered the page as they were picked. @type {Element | undefined} */
let cover;

/** @param {Element} element */
const followsScroll = (element) =>
  restyledOnScroll.has(element) || styleOf(element).getPropertyValue("animation-timeline") !== "auto";

/** Whether it is faded now, and scrolling may change that. @param {Element} holder */
const awaitsScroll = (holder) =>
  isAltered(holder) && lineage(holder).some((one) => styleOf(one).opacity !== "1" && followsScroll(one));

/**
 * The texts that styles cannot settle, or on which they disagree with axe-core. The surest suspects come first.
 * @param {Record<"weak" | "weakEnhanced" | "undecided", string[][]>} byAxe @param {boolean} isEnhanced
 * @param {boolean} showsReview Whether what axe-core leaves for review is shown, and so is worth settling.
 */
export function findSuspectTexts(byAxe, isEnhanced, showsReview) {
  forgetTree();
  return inOneLook(() => {
    const [weak, weakEnhanced, undecided] = [byAxe.weak, byAxe.weakEnhanced, byAxe.undecided].map(
      (paths) => new Map(paths.map((path) => [/** @type {Element | null} */ (select(path)), path])),
    );
    const found = letterings().flatMap((text) => {
      const { element, holder } = text;
      const isShown = isSeen(holder) || (isLaidOut(holder) && awaitsScroll(holder));
      if (!isShown || isBehindCover(holder) || !inScope(element)) return [];
      if (inkOf(text).alpha === 0 && !stencilOf(holder) && !(holder instanceof SVGElement)) return [];
      const [ratio, isLarge] = [plainContrastOf(text), isLargeText(letterStyleOf(text))];
      const isWeak = ratio !== null && ratio < (isLarge ? 3 : 4.5);
      // The grey that browsers give a placeholder is not the author's choice.
      const isBrowsers = text.isPlaceholder && inkOf(text).toHexString() === "#757575";
      const isWeakEnhanced = isEnhanced && !isBrowsers && ratio !== null && !isWeak && ratio < (isLarge ? 4.5 : 7);
      const isAgreed = isWeak === weak.has(element) && (isWeak || isWeakEnhanced === weakEnhanced.has(element));
      if ((ratio !== null && isAgreed && !(showsReview && undecided.has(element))) || needsNoContrast(text)) return [];
      const axePath = weak.get(element) ?? weakEnhanced.get(element) ?? undecided.get(element) ?? null;
      const look = ratio === null ? null : [ratio, inkOf(text).toHexString(), isLarge, mayNeedNoContrast(text)].join();
      return { text, axePath, isLarge, look, rank: weak.has(element) || isWeak ? 0 : 1 };
    });
    found.sort((one, other) => one.rank - other.rank);
    [suspects, cover] = [found.map(({ text }) => text), pageCover()?.element];
    return found.map(({ axePath, isLarge, look }) => ({ axePath, isLarge, look }));
  });
}

/** @param {number} number @param {boolean} isCentred */
export function scrollToText(number, isCentred) {
  const { element } = suspects[number];
  // A fixed footer may lie under the page until its end.
  if (isCentred && floatingLayerOf(element)) scrollTo({ top: windowScroller().scrollHeight, behavior: "instant" });
  (isCentred ? centre : bringNearTop)(lineage(element).find((one) => one.checkVisibility()) ?? element);
}

/** For each of its lines, the fixed or sticky layer that is over it now, if any. @param {Lettering} text */
const coversOf = (text) =>
  linesOf(text).map(({ x, y, width, height }) => floatingCoverAt(text.holder, x + width / 2, y + height / 2));

/** @param {number} number */
export const isTextCovered = (number) => coversOf(suspects[number]).some(Boolean);

/** Whether it stays under that screen once it is scrolled to, so that there is nothing to wait for. @param {number} number */
export function isUnderPageCover(number) {
  if (!cover || !staysInPlace(cover) || !fillsViewport(cover)) return false;
  const text = suspects[number];
  centre(text.element);
  const covers = coversOf(text);
  return covers.length > 0 && covers.every((one) => one === cover);
}

/** What the panes around an element leave of an area. @param {Element} element @param {DOMRect} area */
function clipped(element, { left, top, right, bottom }) {
  let position = "static";
  for (const ancestor of lineage(element).filter((one) => !one.matches("html, body"))) {
    const style = styleOf(ancestor);
    if (position === "fixed") break;
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display)) continue;
    const box = boxOf(ancestor);
    [left, top, right, bottom] = [
      Math.max(left, box.left),
      Math.max(top, box.top),
      Math.min(right, box.right),
      Math.min(bottom, box.bottom),
    ];
  }
  return { left, top, right, bottom };
}

/** The parts of its lines that are in sight; none if there are more to be had, unless it was scrolled to. @param {Lettering} text @param {DOMRect} view @param {boolean} isAimedAt */
function linesInSight(text, view, isAimedAt) {
  const box = boxOf(text.element);
  if (box.height > 0 && (box.bottom < view.top || box.top > view.bottom) && !isAimedAt) return [];
  if (!text.holder.isConnected || (!isAimedAt && awaitsScroll(text.holder))) return [];
  const [lines, edges] = [linesOf(text), clipped(text.holder, view)];
  const inSight = lines.flatMap((line) => {
    const [left, right] = [Math.max(line.left, edges.left), Math.min(line.right, edges.right)];
    const [top, bottom] = [Math.max(line.top, edges.top), Math.min(line.bottom, edges.bottom)];
    const isThere =
      right - left > (isAimedAt ? 2 : line.width / 2) && bottom - top > line.height * (isAimedAt ? 0.3 : 0.6);
    const isClear = isThere && !floatingCoverAt(text.holder, (left + right) / 2, (top + bottom) / 2);
    return isClear ? [new DOMRect(left, top, right - left, bottom - top)] : [];
  });
  return isAimedAt || inSight.length === lines.length ? inSight : [];
}

/** Images by address, for backgrounds, which tell nothing of their loading. @type {Map<string, HTMLImageElement>} */
const backgrounds = new Map();

/** The images and other media that the text is drawn on. @param {Lettering} text @param {DOMRect[]} lines */
function mediaBehind(text, lines) {
  const elements = picturesAt(text, lines);
  const addresses = [...lineage(text.holder), ...elements].flatMap((one) =>
    [...styleOf(one).backgroundImage.matchAll(/url\("(http[^"]*)"\)/g)].map(([, address]) => address),
  );
  for (const src of addresses) if (!backgrounds.has(src)) backgrounds.set(src, Object.assign(new Image(), { src }));
  return [
    ...elements.filter((one) => one.matches("img, video, canvas, iframe, object, embed")),
    ...addresses.flatMap((src) => backgrounds.get(src) ?? []),
  ];
}

/**
 * Those of the suspects that can be measured now.
 * @param {number[]} numbers @param {{ x: number, y: number, width: number, height: number }} area What shows of this frame.
 * @param {number | null} aimedAt The one that was scrolled to.
 */
export async function textsInView(numbers, area, aimedAt) {
  const view = DOMRect.fromRect(area);
  const look = () =>
    numbers.flatMap((number) => {
      const lines = linesInSight(suspects[number], view, number === aimedAt);
      return lines.length > 0 ? { number, lines, media: mediaBehind(suspects[number], lines) } : [];
    });
  let found = inOneLook(look);
  const loading = [...new Set(found.flatMap(({ media }) => media))]
    .filter((one) => one instanceof HTMLImageElement)
    .filter((image) => !image.complete);
  if (loading.length > 0) {
    await awaitImages(loading, IMAGE_WAIT_MS);
    found = inOneLook(look);
  }
  return inOneLook(() =>
    found.map(({ number, lines, media }) => {
      const text = suspects[number];
      const [{ holder }, style, { red, green, blue, alpha }] = [text, letterStyleOf(text), inkOf(text)];
      const isOwnInk = !isAltered(holder) && !stencilOf(holder) && !(holder instanceof SVGElement);
      const pulses = lineage(holder).some(
        (one) => styleOf(one).animationIterationCount === "infinite" && isAltered(one),
      );
      // A visitor may get the image that did not load here, and a video has other frames.
      const isUnsteady = media.some(
        (one) => !(one instanceof HTMLImageElement && one.complete && one.naturalWidth > 0),
      );
      const isStroked =
        holder instanceof SVGElement ? style.stroke !== "none" : parseFloat(style.webkitTextStrokeWidth) > 0;
      return {
        number,
        lines: lines.map(areaOf),
        size: parseFloat(style.fontSize),
        ink: isOwnInk ? [[red, green, blue], alpha] : null,
        hasShadow: style.textShadow !== "none",
        isDoubtful: isUnsteady || isStroked || pulses || awaitsScroll(holder) || mayNeedNoContrast(text),
      };
    }),
  );
}

/** To tell whether they have moved or faded between two screenshots. @param {number[]} numbers */
export const stateOfTexts = (numbers) =>
  inOneLook(() =>
    numbers.map((number) => {
      const text = suspects[number];
      const places = linesOf(text).map(({ x, y }) => [Math.round(x), Math.round(y)]);
      return [places, lineage(text.holder).map((one) => styleOf(one).opacity)].join();
    }),
  );

/** @param {number[]} numbers @param {boolean} isSolid */
export const repaintTexts = (numbers, isSolid) =>
  repaint(
    numbers.map((number) => suspects[number]),
    isSolid,
  );

/** @param {number[]} numbers */
export const describeTexts = (numbers) => inOneLook(() => numbers.map((number) => describe(suspects[number].element)));
