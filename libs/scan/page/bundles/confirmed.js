// The addresses of the links whose click handlers ask for a confirmation. It runs among the page's own scripts, and
// only reads their source: to find out by clicking would be to act.

import { below } from "../dom/tree.js";

const CONFIRMS = /confirm\w*\s*\(|\.confirm\b/i;
const page = /** @type {any} */ (window);

/** Its source, with that of the global functions that it calls. @param {unknown} handler */
const sourceOf = (handler) => {
  const source = typeof handler === "function" ? Function.prototype.toString.call(handler) : "";
  const called = [...source.matchAll(/(?<![.\w$])([\w$]+)\s*\(/g)].map(([, name]) => page[name]);
  return [source, ...called.filter((one) => typeof one === "function" && !String(one).includes("[native code]"))].join(
    "\n",
  );
};

/** @param {unknown} handler */
const confirms = (handler) => CONFIRMS.test(sourceOf(handler));

/** Vue wraps each in an object's `value`. @param {Node} node @returns {unknown[]} */
const listenersOf = (node) =>
  (getEventListeners(node).click ?? []).flatMap(({ listener }) => [listener, listener.value].flat());

/** @param {Node} node @returns {{ selector?: string, handler: unknown }[]} */
const jQueryHandlersOf = (node) => page.jQuery?._data?.(node, "events")?.click ?? [];

/** A router's link takes the author's handler as a property of a component just above. @param {any} link */
const reactHandlersOf = (link) => {
  const fiber = link[Object.keys(link).find((key) => key.startsWith("__reactFiber$")) ?? ""];
  const owners = [fiber, fiber?.return, fiber?.return?.return];
  return owners
    .filter((owner) => owner === fiber || typeof owner?.type !== "string")
    .map((owner) => owner?.memoizedProps?.onClick);
};

/** @param {Element} link @param {string} css */
const matches = (link, css) => {
  try {
    return link.matches(css);
  } catch {
    return false;
  }
};

/** @type {Map<Node, string[]>} */
const delegated = new Map();

/** The selectors by which a listener further up picks the links to confirm. @param {Node} node @returns {string[]} */
const selectorsAt = (node) => {
  const known = delegated.get(node);
  if (known) return known;
  const quoted = (/** @type {unknown} */ listener) =>
    [...sourceOf(listener).matchAll(/(["'`])(\w*[.[#].*?)\1/g)].map(([, , css]) => css);
  const found = [
    ...listenersOf(node)
      .filter(confirms)
      .flatMap(quoted)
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
