// What exploring keeps of a frame while its states are scanned.

import { below } from "../dom/tree.js";
import { idOf, scope, select } from "../elements.js";

let whole = { ...scope };
/** @type {WeakSet<Element>} */
let atStart = new WeakSet();

/** Once the frame's own widgets are listed. What they show is theirs wherever it lies, so `selector` no longer counts. */
export function beginExploring() {
  whole = Object.assign({}, scope, { include: [] });
  atStart = new WeakSet(below(document));
  widenScope();
}

/** Scanning a state narrows it. */
export const widenScope = () => void Object.assign(scope, whole);

/** The number of each element that was there from the start, and so may already have been reported. @param {string[][]} paths */
export const numbersAtStart = (paths) =>
  paths.map((path) => {
    const element = path.length > 0 ? select(path) : null;
    return element && atStart.has(element) ? idOf(element) : null;
  });
