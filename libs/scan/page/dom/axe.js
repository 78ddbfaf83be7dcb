// axe-core's helpers, and the copy of the page's tree that most of them read.

import { once } from "./look.js";
import { ANY_CHANGE, roots } from "./tree.js";

/** @typedef {Record<string, (...given: any[]) => any>} Helpers */
export const { commons, utils } = /** @type {{ commons: Record<string, Helpers>, utils: Helpers }} */ (
  /** @type {unknown} */ (axe)
);

/** What a fresh copy was found to lack, such as slots. */
let absent = new WeakSet();

/** Whether the copy was made since the DOM last changed. */
let isCurrent = false;
/** Until then, only a change of the DOM can spoil a copy. */
let hasActed = false;
const observer = new MutationObserver(() => (isCurrent = false));

/** Before the first scroll, focus or resize, which change the styles and the boxes that a copy remembers. */
export const expectActs = () => void (hasActed = true);

export function dropTree() {
  axe.teardown();
  observer.disconnect();
  [absent, isCurrent] = [new WeakSet(), false];
}

/** The page may have changed. If so, the next question makes another copy. */
export function forgetTree() {
  if (hasActed || !isCurrent || observer.takeRecords().length > 0) dropTree();
}

/** Once is enough in a look, however many elements the copy lacks. */
const copyTree = once(() => {
  axe.teardown();
  // `axe.setup` would also count every class and attribute, which only a selector needs.
  Object.assign(axe, { _tree: utils.getFlattenedTree(document.documentElement) });
  if (hasActed) return;
  for (const root of roots()) observer.observe(root, ANY_CHANGE);
  isCurrent = true;
});

/** The selector and the markup by which axe-core would report it. @param {Element} element @returns {{ selector: string[], source: string | null }} */
export function asReported(element) {
  nodeOf(element);
  const copy = /** @type {{ _tree?: unknown, _selectorData?: unknown }} */ (axe);
  if (copy._tree) copy._selectorData ??= utils.getSelectorData(copy._tree);
  return new /** @type {any} */ (utils).DqElement(element);
}

/** An element as axe-core knows it. Ask before giving an element to a helper. @param {Element} element @returns {{ nodeIndex: number } | undefined} */
export function nodeOf(element) {
  if (!utils.getNodeFromTree(element) && element.isConnected && !absent.has(element)) {
    copyTree();
    if (!utils.getNodeFromTree(element)) absent.add(element);
  }
  return utils.getNodeFromTree(element);
}
