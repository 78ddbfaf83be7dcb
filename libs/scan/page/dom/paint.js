// The texts that need contrast, and whether their styles tell all of how they are drawn.

import { commons, nodeOf } from "./axe.js";
import { backgroundOf, colourOf, contrastOf, downToOpaque, hasForcedColours } from "./colour.js";
import { CONTROLS } from "./controls.js";
import { fillsViewport, floatingLayerOf, paints } from "./cover.js";
import { once, remembered } from "./look.js";
import { boxOf, hasBackgroundPicture, hasImageFill, hintsOf, lineBoxesOf, styleOf } from "./style.js";
import { holderOf, passages } from "./text.js";
import { all, below, holds, lineage, parentOf, referenced, within } from "./tree.js";
import { isDisabled, isPainted } from "./visibility.js";
import { tidy } from "./words.js";

/**
 * @typedef {object} Lettering Text in one style.
 * @property {Element} element The one that a finding names.
 * @property {Element} holder The one that styles it, which may be a slot.
 * @property {Text[]} nodes None in a field.
 * @property {string} text
 * @property {boolean} isPlaceholder
 */

const WORDED_FIELDS = `textarea, select:not([multiple], [size]),
  input:not([type=hidden], [type=checkbox], [type=radio], [type=range], [type=color], [type=image], [type=file])`;
export const PICTURES = "img, svg, video, canvas, iframe, object, embed";
const LETTERS = /[\p{L}\p{N}]/u;
const BAND = 200;
const MAX_LOGO_LENGTH = 40;

/** @returns {Lettering[]} */
export function letterings() {
  const nodes = passages().flatMap((passage) => passage.nodes.filter(({ data }) => LETTERS.test(data)));
  const texts = [...Map.groupBy(nodes, holderOf)].map(([holder, own]) => ({
    element: within(holder, ":not(slot)") ?? holder,
    holder,
    nodes: own,
    text: tidy(own.map(({ data }) => data).join(" ")),
    isPlaceholder: false,
  }));
  const fields = /** @type {HTMLInputElement[]} */ (all(WORDED_FIELDS)).map((field) => {
    const isPlaceholder = field.matches(":placeholder-shown");
    const shown = field instanceof HTMLSelectElement ? (field.selectedOptions[0]?.label ?? "") : field.value;
    return { element: field, holder: field, nodes: [], text: isPlaceholder ? field.placeholder : shown, isPlaceholder };
  });
  return [...texts, ...fields.filter(({ text }) => LETTERS.test(text))];
}

/** @param {Lettering} lettering */
export const letterStyleOf = ({ holder, isPlaceholder }) =>
  isPlaceholder ? getComputedStyle(holder, "::placeholder") : styleOf(holder);

/** In the viewport's coordinates. @param {Lettering} lettering */
export function linesOf({ holder, nodes }) {
  if (nodes.length === 0) return [holder.getBoundingClientRect()];
  return nodes.flatMap(lineBoxesOf).filter(({ width }) => width > 2);
}

/** @param {Lettering} lettering */
export function inkOf(lettering) {
  const style = letterStyleOf(lettering);
  // Forced colours replace the fill that is painted, but not the one that is computed.
  const isForced = style.forcedColorAdjust === "auto" && hasForcedColours();
  const fill = isForced ? style.color : style.webkitTextFillColor;
  const { red, green, blue, alpha } = colourOf(lettering.holder instanceof SVGElement ? style.fill : fill);
  const opacity = lettering.isPlaceholder ? Number(style.opacity) : 1;
  return colourOf(`rgba(${red}, ${green}, ${blue}, ${alpha * opacity})`);
}

/** The element whose background shows through the letters, as in gradient text. @param {Element} holder */
export const stencilOf = (holder) => lineage(holder).find((one) => styleOf(one).backgroundClip.includes("text"));

/** Whether it changes the colours of what it holds. @type {(element: Element) => boolean} */
export const isAltered = remembered((element) => {
  const { filter, mixBlendMode, opacity, maskImage } = styleOf(element);
  const parent = parentOf(element);
  return (
    filter !== "none" ||
    mixBlendMode !== "normal" ||
    opacity !== "1" ||
    maskImage !== "none" ||
    (parent !== null && isAltered(parent))
  );
});

/** Those that are more than an icon or a rule. @type {(element: Element) => CSSStyleDeclaration[]} */
const drawnPartsOf = remembered((element) =>
  ["::before", "::after"]
    .map((part) => getComputedStyle(element, part))
    .filter((style) => style.content !== "none" && style.display !== "none" && style.maskImage === "none")
    .filter(
      (style) =>
        (paints(style) || style.content.startsWith("url(")) &&
        !(parseFloat(style.width) < 8 || parseFloat(style.height) < 8),
    ),
);

/** Where a pseudo-element may be drawn. @param {HTMLElement} element @param {CSSStyleDeclaration} part */
function boxOfPart(element, part) {
  if (part.position !== "absolute") return boxOf(element);
  const frame = (styleOf(element).position === "static" && element.offsetParent) || element;
  const edges = [part.left, part.top, part.width, part.height, part.marginLeft, part.marginTop].map(parseFloat);
  const [left, top, width, height, marginLeft, marginTop] = edges;
  const isPlaced = edges.every(Number.isFinite) && part.transform === "none" && frame !== document.body;
  const { x, y } = boxOf(frame);
  return isPlaced ? new DOMRect(x + left + marginLeft, y + top + marginTop, width, height) : boxOf(frame);
}

/** @typedef {{ element: Element, box: DOMRect, isPart: boolean }} Patch Something that is painted, perhaps a pseudo-element. */

/** @param {DOMRect} box */
const bandsOf = ({ top, bottom }) =>
  Array.from(
    { length: Math.min(Math.floor(bottom / BAND) - Math.floor(top / BAND) + 1, 2000) },
    (_, at) => Math.floor(top / BAND) + at,
  );

/**
 * By band of the page, and apart, the backdrops: fixed, and so behind whatever is scrolled over them.
 * @param {(element: Element) => boolean} isWanted
 */
function patchesOf(isWanted) {
  /** @type {Map<number, Patch[]>} */
  const byBand = new Map();
  /** @type {Patch[]} */
  const backdrops = [];
  for (const element of below(document).filter((one) => isPainted(one) && isWanted(one) && !one.matches("svg *"))) {
    const parts = drawnPartsOf(element);
    /** @type {Patch[]} */
    const own = parts.map((part) => ({ element, box: boxOfPart(element, part), isPart: true }));
    if (element.matches(PICTURES) || paints(styleOf(element)))
      own.push({ element, box: boxOf(element), isPart: false });
    const isBackdrop =
      parts.some(({ position }) => position === "fixed") || (fillsViewport(element) && floatingLayerOf(element));
    if (isBackdrop) backdrops.push(...own);
    for (const patch of own)
      for (const band of bandsOf(patch.box)) (byBand.get(band) ?? byBand.set(band, []).get(band))?.push(patch);
  }
  return { byBand, backdrops };
}

const allPatches = once(() => patchesOf(() => true));
/** Reading every element's pseudo-elements is slow, so those that hold a picture are listed apart. */
const picturePatches = once(() => patchesOf((one) => one.matches(PICTURES) || hasBackgroundPicture(one)));

/** @param {DOMRect} one @param {DOMRect} other */
const overlap = (one, other) =>
  Math.min(one.right, other.right) - Math.max(one.left, other.left) > 2 &&
  Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > one.height / 4;

/**
 * What is painted in these areas, beside the backgrounds of the element and of those that hold it.
 * @param {Element} holder @param {DOMRect[]} lines
 */
export function patchesAt(holder, lines, patches = allPatches) {
  const layers = downToOpaque(lineage(holder));
  const floor = layers[layers.length - 1];
  const isOnPage = floor.matches("html, body");
  const near = lines.flatMap((line) =>
    bandsOf(line)
      .flatMap((band) => patches().byBand.get(band) ?? [])
      .filter(({ box }) => overlap(line, box)),
  );
  const ancestors = new Set(lineage(holder));
  return [...near, ...(isOnPage ? patches().backdrops : [])].filter(({ element, isPart }) => {
    if (ancestors.has(element)) return isPart && (isOnPage || layers.includes(element));
    // A bar that is over it now can be scrolled clear.
    const isBar =
      floatingLayerOf(element) && floatingLayerOf(element) !== floatingLayerOf(holder) && !fillsViewport(element);
    return !isBar && !(holds(holder, element) && styleOf(element).position === "static");
  });
}

/** The elements with a picture that are painted where the text is. @param {Lettering} lettering @param {DOMRect[]} lines */
export const picturesAt = ({ holder }, lines) => patchesAt(holder, lines, picturePatches).map(({ element }) => element);

/** Its contrast by its styles; null if they may mislead. @param {Lettering} lettering */
export function plainContrastOf(lettering) {
  const { holder } = lettering;
  const [layers, style, lines] = [downToOpaque(lineage(holder)), letterStyleOf(lettering), linesOf(lettering)];
  const isFloored = colourOf(styleOf(layers[layers.length - 1]).backgroundColor).alpha === 1;
  /** @param {Element} layer */
  const isFlat = (layer) => {
    const { backdropFilter, backgroundColor, backgroundClip, boxShadow } = styleOf(layer);
    if (hasImageFill(styleOf(layer)) || backdropFilter !== "none" || backgroundClip === "text") return false;
    if (/(\d\d+|[89])(\.\d+)?px.*inset/.test(boxShadow)) return false;
    const holdsAll = () =>
      (layer.scrollHeight > layer.clientHeight + 2 && styleOf(layer).overflow !== "visible") ||
      lines.every((line) => overlap(line, boxOf(layer)));
    return colourOf(backgroundColor).alpha === 0 || layer.matches("html, body") || holdsAll();
  };
  const isLettered =
    style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0 || holder instanceof SVGElement;
  // A frame with no background shows its parent's.
  if (isLettered || isAltered(holder) || (!isFloored && window !== window.top) || !layers.every(isFlat)) return null;
  if (patchesAt(holder, lines).length > 0) return null;
  return contrastOf(backgroundOf(layers), inkOf(lettering));
}

/** The labels of disabled controls, and the elements that name only such controls. */
const inactiveLabels = once(() => {
  const labels = /** @type {HTMLLabelElement[]} */ (all("label")).filter(
    ({ control }) => control && isDisabled(control),
  );
  const naming = all("[aria-labelledby]").flatMap((control) =>
    referenced(control, "aria-labelledby").map((label) => ({ label, control })),
  );
  const byLabel = [...Map.groupBy(naming, ({ label }) => label)];
  const named = byLabel.filter(([, some]) => some.every(({ control }) => isDisabled(control))).map(([label]) => label);
  return new Set([...labels, ...named]);
});

/** An icon, or part of an inactive control. @param {Lettering} lettering */
export function needsNoContrast({ holder, nodes, text }) {
  if (
    within(holder, ":disabled, [aria-disabled=true i], [inert]") ||
    lineage(holder).some((one) => inactiveLabels().has(one))
  )
    return true;
  // A lone letter on a control that is named otherwise is a sign, as the X that closes is.
  if (/^[a-z]$/i.test(text) && within(holder, CONTROLS)?.ariaLabel) return true;
  const node = /^[a-z][a-z\d_]+$/.test(text) && nodes.length === 1 && nodeOf(/** @type {any} */ (nodes[0]));
  return (
    Boolean(node) &&
    (/icon|symbol/i.test(styleOf(holder).fontFamily.split(",")[0]) || commons.text.isIconLigature(node))
  );
}

/** @param {Element} holder */
function mayBeLogo(holder) {
  const link = within(holder, "a[href]");
  const isHome = link?.matches("[rel~=home]") || /^(\.?\/|[^?]*index\.html)(\?|$)/.test(link?.getAttribute("href") ?? "");
  const isInFrame = within(holder, "header, nav, aside, footer, [role=banner]");
  return lineage(holder).some((one) => {
    if (one.textContent.length > MAX_LOGO_LENGTH * 10 || tidy(one.textContent).length > MAX_LOGO_LENGTH) return false;
    // Utility classes name a brand's colours too.
    const isBranded = /\bbrand\b/.test(
      hintsOf(one).replace(/\b(bg|text|btn|button|border|from|via|to|color) brand\b/g, ""),
    );
    const isSiteName = one === link && isHome && isInFrame && document.title.includes(tidy(one.textContent));
    return /\b(logo(?!ut|ff|n\b)|wordmark)/.test(hintsOf(one)) || (isBranded && (isInFrame || isHome)) || isSiteName;
  });
}

/** Such as the figures of a disabled slider, which share a wrapper with it alone. @param {Element} holder */
function mayBeInactive(holder) {
  const wrapper = lineage(holder)
    .slice(1, 3)
    .find((one) => one.querySelector(CONTROLS));
  const isTight =
    wrapper && !wrapper.matches("body, main, form, section, fieldset") && tidy(wrapper.textContent).length < 100;
  const isSaidSo = lineage(holder)
    .slice(0, 4)
    .some((one) => /(^|[\s_-])disabled($|\s)/i.test(one.getAttribute("class") ?? "") || one.hasAttribute("disabled"));
  return isSaidSo || Boolean(isTight && [...wrapper.querySelectorAll(CONTROLS)].every(isDisabled));
}

/** It may be a logotype, a decoration or inactive, which only a person can tell. @param {Lettering} lettering */
export const mayNeedNoContrast = ({ holder }) =>
  Boolean(within(holder, "[aria-hidden=true i], [role=img]")) || mayBeLogo(holder) || mayBeInactive(holder);
