// The changes of a control's own paint that are sure to show, so that no pixels need say so.

import { backdropOf, isHemmedIn } from "./appearance.js";
import { colourOf, downToOpaque, hasForcedColours, over } from "./colour.js";
import { fillsViewport, paints } from "./cover.js";
import { once, remembered } from "./look.js";
import { PICTURES, isAltered, patchesAt } from "./paint.js";
import { boxOf, floats, hasBackgroundPicture, hasImageFill, styleOf } from "./style.js";
import { below, lineage, shownBelow } from "./tree.js";
import { isPainted, isSeen } from "./visibility.js";
/** @import { Colour } from "./colour.js" */

/** In a channel: four times what screenshots take for a change. */
const PLAIN_DIFFERENCE = 12;
/** Around a control, where a ring is drawn. */
const MARGIN = 4;
/** The browser draws these itself, or lets a neighbour's border win. */
const NOT_BY_STYLES = "input:not([type=button], [type=submit], [type=reset]), select, tr, td, th, svg, svg *";

/** @typedef {{ fill: string, edge: string | null, shadow: string }} Paint */

/** @param {Element} element @returns {Paint} */
export function paintOf(element) {
  const { backgroundColor, borderBottomColor, borderBottomStyle, borderBottomWidth, borderImageSource, boxShadow } =
    getComputedStyle(element);
  const hasEdge = borderBottomStyle === "solid" && parseFloat(borderBottomWidth) >= 1 && borderImageSource === "none";
  return { fill: backgroundColor, edge: hasEdge ? borderBottomColor : null, shadow: boxShadow };
}

/** @param {Colour} one @param {Colour} other */
const differ = (one, other) =>
  Math.max(...[one.red - other.red, one.green - other.green, one.blue - other.blue].map(Math.abs)) >= PLAIN_DIFFERENCE;

/** The layers of a computed `box-shadow` that are not transparent. @param {string} shadow */
const layersOf = (shadow) =>
  [...shadow.matchAll(/([\w-]+\([^)]*\)) (\S+)px (\S+)px \S+px (\S+)px( inset)?/g)]
    .map(([, colour, x, y, spread, inset]) => ({
      colour: colourOf(colour),
      spread: Number(spread),
      isRing: x === "0" && y === "0" && !inset,
    }))
    .filter(({ colour }) => colour.alpha > 0);

/** @param {Paint} resting @param {Paint} focused @param {Colour} backdrop */
function gainsRing(resting, focused, backdrop) {
  const rings = layersOf(focused.shadow).filter(({ isRing, spread }) => isRing && spread >= 1 && spread <= MARGIN);
  const [outermost] = rings.sort((one, other) => other.spread - one.spread);
  return outermost && layersOf(resting.shadow).length === 0 && differ(over(outermost.colour, backdrop), backdrop);
}

/** Whether its background colour shows as it is. @param {Element} element */
const showsFill = (element) =>
  styleOf(element).backgroundClip === "border-box" &&
  !styleOf(element).boxShadow.includes("inset") &&
  !shownBelow(element).some((one) => one.matches(PICTURES) || paints(styleOf(one)));

/** @type {(element: Element) => boolean} */
const hasFloatingPart = remembered((element) =>
  ["::before", "::after"]
    .map((part) => getComputedStyle(element, part))
    .some(({ content, position }) => content !== "none" && /absolute|fixed/.test(position)),
);

const floatingElements = once(() => below(document).filter((one) => isPainted(one) && floats(one)));

/** Whether something is laid over it, which may draw a border or a shadow where its own change. @param {Element} element */
function isOverlaid(element) {
  const [{ x, y, width, height }, line] = [boxOf(element), lineage(element)];
  const [middleX, middleY] = [x + width / 2, y + height / 2];
  const holdsMiddle = (/** @type {DOMRect} */ { left, top, right, bottom }) =>
    left < middleX && middleX < right && top < middleY && middleY < bottom;
  return line.some(hasFloatingPart) || floatingElements().some((one) => holdsMiddle(boxOf(one)) && !line.includes(one));
}

/** Where a ring is drawn. @param {Element} element */
function areaAround(element) {
  const { x, y, width, height } = boxOf(element);
  return new DOMRect(x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN);
}

/** Whether a box around it cuts that area on any side. @param {Element} element */
function isCut(element) {
  const { left, top, right, bottom } = areaAround(element);
  const panes = lineage(element).filter(
    (one) => one !== element && !one.matches("html, body") && styleOf(one).overflow !== "visible",
  );
  return panes
    .map(boxOf)
    .some((pane) => left < pane.left || top < pane.top || right > pane.right || bottom > pane.bottom);
}

/** Whether nothing is drawn behind it or over it, but the backgrounds of the elements that hold it. @param {Element} element */
export const standsAlone = (element) =>
  !lineage(element).some(hasBackgroundPicture) &&
  !isOverlaid(element) &&
  patchesAt(element, [areaAround(element)]).length === 0;

/** Whether nothing but its own styles decides how it and the space around it look. @param {Element} element */
const isInTheClear = (element) =>
  Math.min(boxOf(element).width, boxOf(element).height) > 2 * MARGIN &&
  isSeen(element) &&
  !(element.matches(NOT_BY_STYLES) || fillsViewport(element) || isAltered(element)) &&
  !(isHemmedIn(element) || isCut(element) || parseFloat(styleOf(element).marginBottom) < 0) &&
  ![element, ...downToOpaque(lineage(element).slice(1))].map(styleOf).some(hasImageFill) &&
  standsAlone(element);

/** Call it in a look, with the control at rest. @param {Element} element @param {Paint} resting @param {Paint} focused */
export function changesPlainly(element, resting, focused) {
  // A frame with no background shows its parent's.
  if (window !== window.top || hasForcedColours()) return false;
  const backdrop = backdropOf(element);
  const [fillBefore, fill] = [resting, focused].map((paint) => over(colourOf(paint.fill), backdrop));
  const changesEdge =
    resting.edge &&
    focused.edge &&
    differ(over(colourOf(resting.edge), fillBefore), over(colourOf(focused.edge), fill));
  const changesFill = () => differ(fillBefore, fill) && showsFill(element);
  return Boolean(changesEdge || gainsRing(resting, focused, backdrop) || changesFill()) && isInTheClear(element);
}
