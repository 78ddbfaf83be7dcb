// Finds where text is drawn, and hides it so that the pixels behind it can be seen.

import { addStyle } from "../act/restyle.js";
import { pause } from "../act/time.js";
import { colourOf, isLargeText } from "../dom/colour.js";
import { areaOf, boxOf, styleOf } from "../dom/style.js";
import { all, lineage, within } from "../dom/tree.js";
import { select } from "../elements.js";

const IMAGE_WAIT_MS = 1500;
const LOGO = '[class*="logo" i]:not([class*="logout" i]), [id*="logo" i]:not([id*="logout" i]), [class*="brand" i]';
const MAX_LOGO_LENGTH = 40;
const FIELD = "input:not([type=hidden]), select, textarea, [role=slider], [role=switch], [role=combobox]";

/** @type {Range[]} */
let ranges = [];
let unstyle = () => {};

/** @param {DOMRect} one @param {DOMRect} other */
const meet = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

/** @param {Element} element */
const mayBeLogo = (element) => (within(element, LOGO)?.textContent?.trim().length ?? Infinity) <= MAX_LOGO_LENGTH;

/** Whether the controls that it is wrapped up with are all disabled, as a slider's figures are. @param {Element} element */
const mayBeInactive = (element) => {
  const wrapper = lineage(element)
    .slice(1, 3)
    .find((one) => one.querySelector(FIELD));
  return (
    wrapper !== undefined &&
    [...wrapper.querySelectorAll(FIELD)].every((one) => one.matches(":disabled, [aria-disabled=true]"))
  );
};

/** @param {Element} element */
const textRanges = (element) =>
  [...element.childNodes]
    .filter((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data))
    .map((node) => {
      const range = new Range();
      range.selectNodeContents(node);
      return range;
    });

/** @param {Element} element */
const linesOf = (element) =>
  textRanges(element).flatMap((range) => [...range.getClientRects()].filter((box) => box.width > 2));

/** Lazy images wait for a scroll, and text would be judged against the blank behind them. Gives the boxes of those that do not come. @param {DOMRect[]} lines */
async function awaitImagesBehind(lines) {
  const images = /** @type {HTMLImageElement[]} */ (all("img"));
  const awaited = images.filter((image) => !image.complete && lines.some((line) => meet(line, boxOf(image))));
  for (const image of awaited) image.loading = "eager";
  await Promise.race([Promise.allSettled(awaited.map((image) => image.decode())), pause(IMAGE_WAIT_MS)]);
  return awaited.filter((image) => !image.complete).map(boxOf);
}

/** For each element, its text's colour and lines; null where pixels would prove nothing. @param {string[][]} paths */
export async function findTexts(paths) {
  const elements = paths.map(select);
  const missing = await awaitImagesBehind(elements.flatMap((element) => (element ? linesOf(element) : [])));
  ranges = [];
  return elements.map((element) => {
    if (!element || element instanceof SVGElement) return null;
    const [style, lines] = [styleOf(element), linesOf(element)];
    const [{ red, green, blue, alpha }, styles] = [colourOf(style.webkitTextFillColor), lineage(element).map(styleOf)];
    const isAltered = styles.some(
      ({ mixBlendMode, filter }) => mixBlendMode !== "normal" || !/^(none|drop-shadow)/.test(filter),
    );
    const isUnready = lines.some((line) => missing.some((image) => meet(line, image)));
    if (!alpha || isAltered || isUnready || parseFloat(style.webkitTextStrokeWidth) > 0) return null;
    ranges.push(...textRanges(element));
    return {
      colour: [red, green, blue],
      alpha,
      opacity: styles.reduce((product, { opacity }) => product * Number(opacity), 1),
      size: parseFloat(style.fontSize),
      isLarge: isLargeText(style),
      hasShadow: style.textShadow !== "none",
      mayBeExempt: mayBeLogo(element) || mayBeInactive(element),
      lines: lines.map(areaOf),
    };
  });
}

/** A highlight changes no element, so it starts no transition and wakes no observer. */
export function hideTexts() {
  unstyle = addStyle(
    ranges.map((range) => range.startContainer.getRootNode()),
    "::highlight(a11yfarm) { color: transparent }",
  );
  CSS.highlights.set("a11yfarm", new Highlight(...ranges));
}

export function showTexts() {
  CSS.highlights.delete("a11yfarm");
  unstyle();
}
