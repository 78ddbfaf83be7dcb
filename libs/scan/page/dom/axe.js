// axe-core's helpers, and the copy of the page's tree that most of them read.

import { once } from "./look.js";

/** @typedef {Record<string, (...given: any[]) => any>} Helpers */
export const { commons, utils } = /** @type {{ commons: Record<string, Helpers>, utils: Helpers }} */ (
  /** @type {unknown} */ (axe)
);

/** What a fresh copy was found to lack, such as slots. */
let absent = new WeakSet();

/** The page may have changed, so the next question makes another copy. */
export function forgetTree() {
  axe.teardown();
  absent = new WeakSet();
}

/** Once is enough in a look, however many elements the copy lacks. */
const copyTree = once(() => {
  axe.teardown();
  axe.setup(document);
});

/** An element as axe-core knows it. Ask before giving an element to a helper. @param {Element} element @returns {{ nodeIndex: number } | undefined} */
export function nodeOf(element) {
  if (!utils.getNodeFromTree(element) && element.isConnected && !absent.has(element)) {
    copyTree();
    if (!utils.getNodeFromTree(element)) absent.add(element);
  }
  return utils.getNodeFromTree(element);
}
