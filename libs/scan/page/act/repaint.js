// Draws texts otherwise for the time of a screenshot: not at all, or as solid blocks of their ink. Those go through the
// same filters, blending and veils as the letters, and so show their true colour.

import { inkOf, stencilOf } from "../dom/paint.js";
import { styleOf } from "../dom/style.js";
import { addStyle } from "./restyle.js";
/** @import { Lettering } from "../dom/paint.js" */

/** @type {(() => void)[]} */
let undoings = [];

/** An animation overrides styles without touching the markup. @param {Element} element @param {Keyframe} style */
function override(element, style) {
  const animation = element.animate([style, style], 1e9);
  undoings.push(() => animation.cancel());
}

/** @param {Lettering} lettering */
function cssInkOf(lettering) {
  const { red, green, blue, alpha } = inkOf(lettering);
  return `rgb(${red} ${green} ${blue} / ${alpha})`;
}

/** The name of the highlight that draws each fill, and the undoing of their styles. @type {{ names: Map<string, string>, undo: () => void } | null} */
let palette = null;

/** Each change of style sheets restyles the whole page, so one has the fills of both repaints. @param {Lettering[]} texts @param {Iterable<string>} inks */
function paletteOf(texts, inks) {
  const names = new Map([...new Set(["transparent", ...inks])].map((fill, at) => [fill, `a11yfarm${at}`]));
  const rules = [...names].map(
    ([fill, name]) => `::highlight(${name}) { color: transparent; background-color: ${fill} }`,
  );
  const roots = texts.flatMap(({ holder, nodes }) => [holder, ...nodes].map((node) => node.getRootNode()));
  return { names, undo: addStyle(roots, rules.join("\n")) };
}

/** A highlight changes no element, so it starts no transition and wakes no observer. @param {Lettering[]} texts @param {string} name */
function highlight(texts, name) {
  const whole = (/** @type {Text} */ node) =>
    new StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: node.length });
  CSS.highlights.set(name, new Highlight(...texts.flatMap(({ nodes }) => nodes.map(whole))));
  undoings.push(() => CSS.highlights.delete(name));
}

function undoOverrides() {
  for (const undo of undoings.reverse()) undo();
  undoings = [];
}

export function undoRepaint() {
  undoOverrides();
  palette?.undo();
  palette = null;
}

/** @param {Lettering[]} texts @param {boolean} isSolid */
export function repaint(texts, isSolid) {
  undoOverrides();
  // Read before anything is overridden.
  const inks = new Map(texts.map((text) => [text, cssInkOf(text)]));
  const stencils = new Set(texts.flatMap(({ holder }) => stencilOf(holder) ?? []));
  const fields = texts.filter(({ nodes }) => nodes.length === 0);
  const drawings = texts.filter(({ holder }) => holder instanceof SVGElement);

  const flowing = texts.filter((text) => !fields.includes(text) && !drawings.includes(text));
  const byFill = Map.groupBy(flowing, (text) => (isSolid && inks.get(text)) || "transparent");
  if (![...byFill.keys()].every((fill) => palette?.names.has(fill))) {
    palette?.undo();
    palette = paletteOf(flowing, inks.values());
  }
  for (const [fill, some] of byFill) highlight(some, palette?.names.get(fill) ?? "");
  for (const stencil of stencils)
    override(
      stencil,
      isSolid ? { backgroundClip: "border-box" } : { backgroundImage: "none", backgroundColor: "transparent" },
    );
  for (const { holder } of drawings) {
    const { fill, fillOpacity, fontSize } = styleOf(holder);
    const fattened = {
      stroke: fill,
      strokeOpacity: fillOpacity,
      strokeWidth: `${parseFloat(fontSize) / 3}px`,
      strokeLinejoin: "round",
    };
    override(holder, { fillOpacity: 0, ...(isSolid && fattened) });
  }
  for (const field of fields) {
    // Its letters move out of the box, and a shadow floods it.
    override(field.holder, {
      textIndent: "-9999px",
      color: "transparent",
      ...(isSolid && { boxShadow: `inset 0 0 0 999px ${inks.get(field)}` }),
    });
  }
  const blank = "::placeholder { color: transparent !important; transition: none !important }";
  if (fields.some(({ isPlaceholder }) => isPlaceholder))
    undoings.push(
      addStyle(
        fields.map(({ holder }) => holder.getRootNode()),
        blank,
      ),
    );
}
