// Pairs the page's elements with the tags of the file that it was served from. Scripts may have added, moved or changed
// some: those get no pair rather than a likely one.

import { remembered } from "./look.js";
import { tidy } from "./words.js";

const OFFSET = "data-a11yfarm-at";

/** @param {Element} element */
const attributesOf = (element) =>
  [...element.attributes]
    .filter(({ name }) => name !== OFFSET)
    .map(({ name, value }) => `${name}=${value}`)
    .sort()
    .join("\n");

/** @param {Element} element */
const wordsIn = (element) => tidy(element.textContent).slice(0, 200);

/** What may tell an element from its siblings, the surest first. Empty where it tells nothing. @type {((element: Element) => string)[]} */
const MARKS = [
  (element) => `${attributesOf(element)}\n${wordsIn(element)}`,
  (element) => element.id,
  (element) => attributesOf(element) || (element.matches("html, head, body") ? "alone" : ""),
  wordsIn,
];

/**
 * @param {string} marked The file, with each start tag's offset in an attribute.
 * @returns {(element: Element) => number | null} Gives an element's offset.
 */
export function pairWith(marked) {
  const written = new DOMParser().parseFromString(marked, "text/html");

  /** The pairs among a node's children, and whether each is sure. @type {(parent: ParentNode) => Map<Element, { tag: Element, isSure: boolean }>} */
  const pairsIn = remembered((parent) => {
    const twin = parent instanceof Element ? pairOf(parent)?.tag : parent === document ? written : undefined;
    const [pairs, taken] = [new Map(), new Set()];
    // A container whose attributes and text have both changed still leads to the elements in it.
    for (const markOf of [...MARKS, () => "any"]) {
      const keyOf = (/** @type {Element} */ one) => markOf(one) && `${one.localName}\n${markOf(one)}`;
      const tags = Map.groupBy([...(twin?.children ?? [])].filter((tag) => !taken.has(tag)), keyOf);
      for (const [key, alike] of Map.groupBy([...parent.children].filter((one) => !pairs.has(one)), keyOf)) {
        const candidates = tags.get(key) ?? [];
        if (!key || candidates.length !== alike.length) continue;
        alike.forEach((one, place) => pairs.set(one, { tag: candidates[place], isSure: MARKS.includes(markOf) }));
        candidates.forEach((tag) => taken.add(tag));
      }
    }
    return pairs;
  });

  /** @param {Element} element @returns {{ tag: Element, isSure: boolean } | undefined} */
  const pairOf = (element) => (element.parentNode ? pairsIn(element.parentNode).get(element) : undefined);

  return (element) => {
    const pair = pairOf(element);
    const offset = pair?.isSure ? pair.tag.getAttribute(OFFSET) : null;
    return offset === null ? null : Number(offset);
  };
}
