// The addresses of the links whose click handlers ask for a confirmation. It runs among the page's own scripts.

import { below } from "../dom/tree.js";
import { jQueryHandlersOf, listenersOf, matches, selectorsIn, sourceOf } from "./handlers.js";

const CONFIRMS = /confirm\w*\s*\(|\.confirm\b/i;

/** @param {unknown} handler */
const confirms = (handler) => CONFIRMS.test(sourceOf(handler));

/** A router's link takes the author's handler as a property of a component just above. @param {any} link */
const reactHandlersOf = (link) => {
  const fiber = link[Object.keys(link).find((key) => key.startsWith("__reactFiber$")) ?? ""];
  const owners = [fiber, fiber?.return, fiber?.return?.return];
  return owners
    .filter((owner) => owner === fiber || typeof owner?.type !== "string")
    .map((owner) => owner?.memoizedProps?.onClick);
};

/** @type {Map<Node, string[]>} */
const delegated = new Map();

/** The selectors by which a listener further up picks the links to confirm. @param {Node} node @returns {string[]} */
const selectorsAt = (node) => {
  const known = delegated.get(node);
  if (known) return known;
  const found = [
    ...listenersOf(node)
      .filter(confirms)
      .flatMap(selectorsIn)
      .filter((css) => css !== "a[href]"),
    ...jQueryHandlersOf(node).flatMap(({ selector, handler }) =>
      selector && selector !== "a" && confirms(handler) ? [selector] : [],
    ),
    ...(node.parentNode ? selectorsAt(node.parentNode) : []),
  ];
  delegated.set(node, found);
  return found;
};

/** @param {HTMLAnchorElement} link */
const asks = (link) =>
  [...listenersOf(link), ...jQueryHandlersOf(link).map(({ handler }) => handler), ...reactHandlersOf(link)].some(
    confirms,
  ) ||
  (link.parentNode !== null && selectorsAt(link.parentNode).some((css) => matches(link, css)));

// A link with a method shares its address with the plain link that shows the same thing.
const links = below(document)
  .filter((one) => one instanceof HTMLAnchorElement)
  .filter((link) => link.href && !link.matches("[data-method], [data-turbo-method]"));
export default links
  .slice(0, 5000)
  .filter(asks)
  .map((link) => link.href);
