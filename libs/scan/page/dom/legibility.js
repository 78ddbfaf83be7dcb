// Text that a change of size, spacing or width has made hard to read.

import { outerOverflowBox, overflowBoxOf } from "./clipping.js";
import { remembered } from "./look.js";
import { fontSizeOf, lineBoxesOf, styleOf } from "./style.js";
import { holderOf, passages } from "./text.js";
import { lineage, within } from "./tree.js";
import { isSeen } from "./visibility.js";

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Edges */
/** @typedef {{ kind: "cut" | "overlaps" | "spills", share: number }} Trouble With the share of the text that it touches. */

/** Lines are only compared with those in the same band of this height. */
const BAND_PX = 64;

export const seenTexts = () => passages().flatMap(({ nodes }) => nodes.filter((node) => isSeen(holderOf(node))));

/** What a menu or a dialog covers on purpose is in another layer. @type {(element: Element) => Element | undefined} */
const layerOf = remembered((element) =>
  lineage(element).find((one) => {
    const { position, backgroundColor, overflowY } = styleOf(one);
    const isPanel = position === "absolute" && backgroundColor.startsWith("rgb(") && one.children.length > 0;
    return /fixed|sticky/.test(position) || isPanel || /auto|scroll/.test(overflowY);
  }),
);

/** The box whose colour it is read on. @type {(element: Element) => Element | undefined} */
const groundOf = remembered((element) =>
  lineage(element).find(
    (one) => styleOf(one).backgroundColor.startsWith("rgb(") && !/^inline$|contents/.test(styleOf(one).display),
  ),
);

/** A line's box is taller than its letters. @param {DOMRect} line @returns {Edges} */
const inkOf = ({ left, right, top, bottom, height }) => ({
  left: left + 1,
  right: right - 1,
  top: top + height / 4,
  bottom: bottom - height / 4,
});

/** @param {Edges} ink @param {Edges} box @param {number} slack */
const leavesSideways = (ink, box, slack) => ink.left < box.left - slack || ink.right > box.right + slack;
/** @param {Edges} ink @param {Edges} box */
const leavesUpOrDown = (ink, box) => ink.top < box.top - 1 || ink.bottom > box.bottom + 1;

/** @param {Edges} ink @param {Edges} box */
const shareOutside = (ink, box) =>
  Math.min(1, (Math.max(0, box.left - ink.left) + Math.max(0, ink.right - box.right)) / (ink.right - ink.left));

/** The share of a line that lies where no scrolling leads. @param {Element} holder @param {Edges} ink */
function shareCut(holder, ink) {
  let [mayCutX, mayCutY] = [true, true];
  for (let box = overflowBoxOf(holder); box; box = outerOverflowBox(box)) {
    const [edges, { overflowX, overflowY }] = [box.getBoundingClientRect(), styleOf(box)];
    mayCutX &&= !/auto|scroll/.test(overflowX);
    mayCutY &&= !/auto|scroll/.test(overflowY);
    if (mayCutX && overflowX !== "visible" && leavesSideways(ink, edges, 1)) return shareOutside(ink, edges);
    if (mayCutY && overflowY !== "visible" && leavesUpOrDown(ink, edges)) return 1;
  }
  const isFixed = lineage(holder).some((one) => styleOf(one).position === "fixed");
  const isLocked =
    isFixed || [document.documentElement, document.body].some((one) => /hidden|clip/.test(styleOf(one).overflowX));
  const view = {
    left: -scrollX,
    right: isLocked ? innerWidth : Infinity,
    top: -scrollY,
    bottom: isFixed ? innerHeight : Infinity,
  };
  if (mayCutY && leavesUpOrDown(ink, view)) return 1;
  return mayCutX && leavesSideways(ink, view, 1) ? shareOutside(ink, view) : 0;
}

/** @param {Element} holder @param {Edges} ink */
function spills(holder, ink) {
  const ground = groundOf(holder);
  if (!ground || ground.matches("html, body")) return false;
  const pane = overflowBoxOf(holder);
  if (pane && ground.contains(pane)) return false;
  const edges = ground.getBoundingClientRect();
  return leavesSideways(ink, edges, fontSizeOf(holder) / 2) || leavesUpOrDown(ink, edges);
}

/** Those of the texts that are in trouble now, measured afresh. @param {Text[]} nodes */
export function troublesOf(nodes) {
  /** @type {Map<Text, Trouble>} */
  const troubles = new Map();
  /** @type {Map<number, { node: Text, ink: Edges }[]>} */
  const bands = new Map();
  /** Also files the line for those that follow. @param {Text} node @param {Edges} ink */
  function overlaps(node, ink) {
    const meets = (/** @type {Edges} */ other) =>
      other.left < ink.right && ink.left < other.right && other.top < ink.bottom && ink.top < other.bottom;
    const layer = layerOf(holderOf(node));
    let isOverlapped = false;
    for (let band = Math.floor(ink.top / BAND_PX); band <= ink.bottom / BAND_PX; band += 1) {
      const others = bands.get(band) ?? [];
      isOverlapped ||= others.some(
        (other) => other.ink !== ink && meets(other.ink) && layerOf(holderOf(other.node)) === layer,
      );
      others.push({ node, ink });
      bands.set(band, others);
    }
    return isOverlapped;
  }
  /** @param {Text} node @param {Edges} ink @returns {Trouble | undefined} */
  function troubleOf(node, ink) {
    const [holder, isOverlapped] = [holderOf(node), overlaps(node, ink)];
    const cut = shareCut(holder, ink);
    // A teaser leads to its whole text, however early it is cut.
    if (cut > 0) return { kind: "cut", share: within(holder, "a[href]") ? 1 : cut };
    if (isOverlapped) return { kind: "overlaps", share: 1 };
    return spills(holder, ink) ? { kind: "spills", share: 1 } : undefined;
  }
  for (const node of nodes) {
    const lines = lineBoxesOf(node).filter(({ width }) => width > 2);
    const length = lines.reduce((sum, { width }) => sum + width, 0);
    for (const line of lines) {
      const trouble = troubleOf(node, inkOf(line));
      if (!trouble) continue;
      const earlier = troubles.get(node)?.share ?? 0;
      troubles.set(node, { ...trouble, share: earlier + (trouble.share * line.width) / length });
    }
  }
  return troubles;
}
