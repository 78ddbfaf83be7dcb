// Text that a box cuts, with no way to scroll to the rest.

import { remembered } from "./look.js";
import { fontSizeOf, hintsOf, styleOf, textBoxOf } from "./style.js";
import { holderOf, passages } from "./text.js";
import { parentOf } from "./tree.js";

/** The next ancestor whose overflow can apply to an element. @param {Element} element */
function containerOf(element) {
  const { position } = styleOf(element);
  let parent = parentOf(element);
  if (position !== "absolute" && position !== "fixed") return parent;
  const holds = (/** @type {CSSStyleDeclaration} */ style) =>
    style.transform !== "none" || (position === "absolute" && style.position !== "static");
  while (parent && !holds(styleOf(parent))) parent = parentOf(parent);
  return parent;
}

/** The closest box, the page aside, that scrolls or clips an element's content. @type {(element: Element) => Element | null} */
export const overflowBoxOf = remembered((element) => {
  if (element === document.body || element === document.documentElement) return null;
  const { overflow, display } = styleOf(element);
  if (overflow !== "visible" && display !== "inline" && display !== "contents") return element;
  const container = containerOf(element);
  return container && overflowBoxOf(container);
});

/** @param {Element} box */
export function outerOverflowBox(box) {
  const container = containerOf(box);
  return container && overflowBoxOf(container);
}

/**
 * The boxes that cut text, measured afresh. Text that is wholly out of sight was put away on purpose.
 * @returns {Map<Element, { axis: "x" | "y", pixels: number, node: Text, isWhole?: true, losesLine: boolean }>}
 */
export function cutsInText() {
  const cuts = new Map();
  const [edgesByBox, showsText, hiddenBelow] = [new Map(), new Set(), new Map()];
  for (const node of passages().flatMap(({ nodes }) => nodes)) {
    const holder = holderOf(node);
    let box = overflowBoxOf(holder);
    if (!box || !(holder instanceof HTMLElement)) continue;
    const [text, size] = [textBoxOf(node), fontSizeOf(holder)];
    for (
      let [clipsX, clipsY] = [true, true];
      box && (clipsX || clipsY) && text.width > 0;
      box = outerOverflowBox(box)
    ) {
      const { overflowX, overflowY } = styleOf(box);
      // What can be scrolled to is not lost, whatever clips the scrolling box.
      clipsX &&= !/auto|scroll/.test(overflowX);
      clipsY &&= !/auto|scroll/.test(overflowY);
      if (!edgesByBox.has(box)) edgesByBox.set(box, box.getBoundingClientRect());
      const edges = edgesByBox.get(box);
      const shownWidth = Math.min(text.right, edges.right) - Math.max(text.left, edges.left);
      const shownHeight = Math.min(text.bottom, edges.bottom) - Math.max(text.top, edges.top);
      const [lostX, lostY] = [
        clipsX && overflowX !== "visible" ? text.width - shownWidth : 0,
        clipsY && overflowY !== "visible" ? text.height - shownHeight : 0,
      ];
      if (edges.width <= 2 || edges.height <= 2) break;
      if (shownWidth <= 2 || shownHeight <= 2) {
        // Unless it merely follows on from text that fills the box.
        const followsOn = lostY > 0 && shownWidth > 2 && text.top >= edges.top && styleOf(holder).position === "static";
        if (followsOn && !hiddenBelow.has(box) && text.top - edges.bottom < size * 2)
          hiddenBelow.set(box, { axis: "y", pixels: Math.round(text.height), node, isWhole: true });
        break;
      }
      showsText.add(box);
      // A line's box is taller than its letters.
      const [axis, lost] = lostY > size * 0.4 ? ["y", lostY] : lostX > size * 0.6 ? ["x", lostX] : [];
      if (!axis) continue;
      if (!cuts.has(box))
        cuts.set(box, { axis, pixels: Math.round(Number(lost)), node, losesLine: lostY > size * 0.7 });
      break;
    }
  }
  for (const [box, cut] of hiddenBelow)
    if (showsText.has(box)) cuts.set(box, { ...(cuts.get(box) ?? cut), losesLine: true });
  return cuts;
}

/** Whether text is in a slide, a ticker or a teaser, whose rest the user can bring in. @param {Element} box @param {Text} node */
export function isPartlyShownOnPurpose(box, node) {
  for (let at = /** @type {Element | null} */ (holderOf(node)); at; at = at === box ? null : parentOf(at)) {
    const { transform, animationName } = styleOf(at);
    if (/carousel|slid|swiper|slick|ticker|marquee|scroll|collaps|truncat|teaser|excerpt/.test(hintsOf(at)))
      return true;
    if (animationName !== "none" || (at !== box && transform !== "none")) return true;
  }
  const opener = "[aria-expanded=false], button";
  return Boolean(
    box.nextElementSibling?.matches(opener) ||
    box.nextElementSibling?.querySelector(`:scope > :is(${opener})`) ||
    box.hasAttribute("title"),
  );
}

/** Whether the cut is announced by an ellipsis, or leaves exactly one line. @param {Element} box @param {"x" | "y"} axis */
export function isTruncation(box, axis) {
  const { textOverflow, whiteSpace, lineHeight, webkitLineClamp } = styleOf(box);
  if (axis === "x") return textOverflow !== "clip" && /nowrap|pre$/.test(whiteSpace);
  return webkitLineClamp !== "none" || Math.abs(parseFloat(lineHeight) - box.clientHeight) < 1;
}
