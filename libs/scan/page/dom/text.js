// The page's text, in reading order.

import { once, remembered } from "./look.js";
import { isInline } from "./style.js";
import { childNodesOf, parentOf, within } from "./tree.js";
import { isExposed, isLaidOut, isRendered, isSeen } from "./visibility.js";
import { tidy } from "./words.js";

/**
 * Text that is laid out as one run of lines: a block's own text, up to a line break or a nested block. `at` is its
 * place in reading order.
 * @typedef {{ block: Element, nodes: Text[], text: string, at: number }} Passage
 */

export const NOT_TEXT = new Set(["script", "style", "noscript", "template", "desc", "iframe", "textarea", "select"]);
export const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";

/** The element that gives a text node its style. @param {Text} node */
export const holderOf = (node) => /** @type {Element} */ (parentOf(node));

/** All rendered text, in reading order. */
export const passages = once(() => {
  /** @type {Passage[]} */
  const found = [];
  /** @type {Passage | null} */
  let open = null;
  /** @param {Element} element @param {Element} block */
  const visit = (element, block) => {
    if (element.localName === "br") open = null;
    if (NOT_TEXT.has(element.localName) || !(element.firstChild || element.shadowRoot || element.localName === "slot"))
      return;
    const isShown = isRendered(element);
    // What `visibility` hides may hold something visible.
    if (!isShown && !isLaidOut(element)) return;
    const breaks = !isInline(element);
    if (breaks) [open, block] = [null, element];
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const node of childNodesOf(element)) {
      if (node instanceof Element) visit(node, block);
      else if (node instanceof Text && isShown && !isFolded) {
        if (/\S/.test(node.data)) {
          if (!open) found.push((open = { block, nodes: [], text: "", at: found.length }));
          open.nodes.push(node);
        }
        if (open) open.text += node.data;
      }
    }
    if (breaks) open = null;
  };
  if (document.body) visit(document.body, document.body);
  for (const passage of found) passage.text = tidy(passage.text);
  return found;
});

const passagesByNode = once(
  () => new Map(passages().flatMap((passage) => passage.nodes.map((node) => [node, passage]))),
);

/** The rendered text nodes that are not blank. @param {Element} element @returns {Text[]} */
export function textNodesIn(element, found = /** @type {Text[]} */ ([])) {
  for (const node of childNodesOf(element)) {
    if (node instanceof Element) textNodesIn(node, found);
    else if (node instanceof Text && passagesByNode().has(node)) found.push(node);
  }
  return found;
}

/** The passage in which an element's text begins. @param {Element} element */
export const passageOf = (element) => passagesByNode().get(textNodesIn(element)[0]);

/** @type {(element: Element) => string} */
export const textOf = remembered((element) =>
  tidy(
    textNodesIn(element)
      .map((node) => node.data)
      .join(" "),
  ),
);

/** For each passage, the last one up to it that is a heading. */
const lastHeadings = once(() => {
  /** @type {Passage | undefined} */
  let last;
  return passages().map((passage) => (within(holderOf(passage.nodes[0]), HEADINGS) ? (last = passage) : last));
});

/** @param {Passage} passage */
export const headingBefore = (passage) => lastHeadings()[passage.at];

/** @param {Text} node */
export const isReadText = (node) =>
  isExposed(holderOf(node)) && /[\p{L}\p{N}]/u.test(node.data) && isSeen(holderOf(node));
