import { commons, nodeOf } from "#dom/axe.js";
import { backgroundOf, colourOf, contrastOf, downToOpaque, over } from "#dom/colour.js";
import { TYPED_FIELDS, fieldsLike } from "#dom/fields.js";
import { boxOf, styleOf } from "#dom/style.js";
import { childrenOf } from "#dom/tree.js";
import { isSeen } from "#dom/visibility.js";
import { tidy } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const LEAST_EDGE_CONTRAST = 3;

/** @param {Element} element */
const borderedSidesOf = (element) =>
  ["top", "right", "bottom", "left"].filter(
    (side) => parseFloat(styleOf(element).getPropertyValue(`border-${side}-width`)) > 0,
  );

/** Whether its border is all that marks it out. @param {HTMLInputElement} field */
const isPlainBox = (field) =>
  /^(text|textarea|email|password|tel)$/.test(field.type) && borderedSidesOf(field).length === 4;

/** @param {Element} element @returns {any[]} The colours of its borders and its fill. */
function edgeColorsOf(element) {
  const [style, sides] = [styleOf(element), borderedSidesOf(element)];
  const colors = [style.backgroundColor, ...sides.map((side) => style.getPropertyValue(`border-${side}-color`))];
  return colors.map(colourOf).filter(({ alpha }) => alpha > 0);
}

/** Whether colours alone tell how it looks. @param {Element} element */
function isPlainlyPainted(element) {
  const { backgroundImage, opacity, filter } = styleOf(element);
  return (
    backgroundImage === "none" &&
    opacity === "1" &&
    filter === "none" &&
    !element.matches("img, video, canvas, svg, iframe")
  );
}

/** Whether something other than a border may draw its edge. @param {Element} box @param {Element} field */
function hasOtherEdge(box, field) {
  const { boxShadow, outlineStyle } = styleOf(box);
  if (boxShadow.replace(/rgba\(0, 0, 0, 0\)[^,]*,? ?/g, "").includes("(") || outlineStyle !== "none") return true;
  if (box === field) return false;
  const isOverlay = (/** @type {CSSStyleDeclaration} */ { position }) => position === "absolute";
  return (
    childrenOf(box).map(styleOf).some(isOverlay) ||
    ["::before", "::after"].some((pseudo) => isOverlay(getComputedStyle(box, pseudo)))
  );
}

/** The best contrast between a field's edges and what surrounds it, unless it is plainly enough or colours cannot tell. @param {Element} field */
function edgeContrastOf(field) {
  const own = colourOf(styleOf(field).backgroundColor);
  // Most fields are settled by their own colours, without the costly stack.
  if (own.alpha === 1 && edgeColorsOf(field).some((edge) => contrastOf(own, edge) >= LEAST_EDGE_CONTRAST)) return null;
  if (hasOtherEdge(field, field) || !nodeOf(field)) return null;
  /** @type {Element[]} */
  const stack = commons.dom.getElementStack(field);
  if (!stack.includes(field)) return null;
  const layers = stack.slice(stack.indexOf(field));
  // A wrapper that hugs the field often draws the box that users take for it.
  const snug = layers.filter((layer) => boxOf(layer).height < boxOf(field).height + 24 && !layer.matches("html, body"));
  const behind = downToOpaque(layers.filter((layer) => !snug.includes(layer)));
  if (![...snug, ...behind].every(isPlainlyPainted) || snug.some((box) => hasOtherEdge(box, field))) return null;
  const isBacked = behind.some((layer) => colourOf(styleOf(layer).backgroundColor).alpha === 1);
  if (!isBacked && styleOf(document.documentElement).colorScheme.includes("dark")) return null;
  const around = backgroundOf(behind);
  const edges = snug.flatMap(edgeColorsOf).map((colour) => over(colour, around));
  const ratio = Math.max(
    1,
    ...edges.flatMap((edge) => [contrastOf(around, edge), contrastOf(over(own, around), edge)]),
  );
  return { ratio, background: around.toHexString() };
}

/** @type {Check} */
export default function* ({ wantsDoubts }) {
  for (const field of fieldsLike(TYPED_FIELDS)) {
    // The browser draws an icon in a field for a date or a time.
    if (field.readOnly || field.matches(":disabled, [type^=date], [type=time], [type=month], [type=week]")) continue;
    // Text within a field also shows where it is.
    const isWorded = Boolean(field.value || tidy(field.placeholder));
    if (isWorded && !wantsDoubts) continue;
    const edge = boxOf(field).height > 8 && edgeContrastOf(field);
    // A field with no edge at all is text that is edited in place.
    if (!edge || edge.ratio <= 1 || edge.ratio >= LEAST_EDGE_CONTRAST || !isSeen(field)) continue;
    if (isWorded) yield cantTell(field, "worded", edge);
    else yield failed(field, "faint", isPlainBox(field) && edge.ratio < 2.95 ? 0.9 : 0.8, edge);
  }
}
