// Extra styles that leave no trace in the markup, and that no content security policy refuses.

import { styleOf } from "../dom/style.js";
import { roots } from "../dom/tree.js";

export const WIDE_SPACING = `* { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
  p { margin-bottom: 2em !important }`;
/** In a layer, so that it outranks the page's own `!important`. A drawing keeps its attributes. */
const NO_STYLES = `@layer { :not(svg *) { all: revert !important } ::before, ::after { content: none !important } }`;

/** The undoing of each style that is still there. @type {Set<() => void>} */
const added = new Set();

export const removeStyles = () => added.forEach((undo) => undo());

/** Style that no content security policy refuses. Returns its undoing. @param {Iterable<Node>} roots @param {string} css */
export const addStyle = (roots, css) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const styled = /** @type {ShadowRoot[]} */ ([...new Set(roots)]);
  for (const root of styled) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  const undo = () => {
    added.delete(undo);
    for (const root of styled) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  };
  added.add(undo);
  return undo;
};

/** Until `removeStyles`, for a picture. @param {"spaced" | "unstyled"} view */
export const restyleAs = (view) =>
  void addStyle(roots(), `${view === "spaced" ? WIDE_SPACING : NO_STYLES} * { transition: none !important }`);

/** Measures under extra styles, with no transition on the way in or out. @template T @param {string} css @param {() => T} measure */
export function withStyle(css, measure) {
  const { scrollX: left, scrollY: top } = window;
  const undoings = [css, "*, ::before, ::after { transition: none !important; overflow-anchor: none !important }"].map(
    (rules) => addStyle(roots(), rules),
  );
  try {
    return measure();
  } finally {
    for (const undo of undoings) {
      undo();
      // Lays the page out again, before transitions come back.
      document.documentElement.getBoundingClientRect();
    }
    if (scrollX !== left || scrollY !== top) scrollTo({ left, top, behavior: "instant" });
  }
}

/** Measures with the text alone doubled, as a browser's text zoom does. @template T @param {Element[]} holders @param {() => T} measure */
export function withDoubledText(holders, measure) {
  const twice = (/** @type {string} */ size) => (size === "normal" ? size : `${parseFloat(size) * 2}px`);
  const frames = holders
    .map(styleOf)
    .map((style) => ({ fontSize: twice(style.fontSize), lineHeight: twice(style.lineHeight) }));
  // An animation overrides styles without touching the markup.
  const animations = holders.map((holder, at) => holder.animate([frames[at], frames[at]], { duration: 1e9 }));
  try {
    return measure();
  } finally {
    for (const animation of animations) animation.cancel();
  }
}

/** So that a dialog which will not close does not spoil the next test. @param {HTMLElement} element */
export function putAway(element) {
  if (element instanceof HTMLDialogElement) element.close();
  else element.style.setProperty("display", "none", "important");
}
