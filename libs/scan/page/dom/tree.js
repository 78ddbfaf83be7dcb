// The page's elements as they are rendered: through shadow roots and slots.

import { isLooking, once, remembered } from "./look.js";

export const ANY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

/** Every element below, each host followed by its shadow root's. @param {ParentNode} root @param {HTMLElement[]} found */
export function below(root, found = []) {
  if (root instanceof Element && root.shadowRoot) below(root.shadowRoot, found);
  for (const element of root.querySelectorAll("*")) {
    found.push(/** @type {HTMLElement} */ (element));
    if (element.shadowRoot) below(element.shadowRoot, found);
  }
  return found;
}

/** The document and its shadow roots. */
export const roots = once(() => [document, ...below(document).flatMap((element) => element.shadowRoot ?? [])]);

/** Each once, though several roots may have adopted it. */
export const styleSheets = () => [
  ...new Set(roots().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets])),
];

export const all = remembered((/** @type {string} */ selector) =>
  roots().flatMap((root) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)])),
);

/** @param {Node} node @returns {Element | null} The parent in the flat tree. */
export function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @param {Element} element @returns {Iterable<Node>} */
export function childNodesOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** @param {Element} element */
export const childrenOf = (element) => [...childNodesOf(element)].filter((node) => node instanceof Element);

/** Every element that it shows, slotted ones too. @param {Element} element @returns {Element[]} */
export const shownBelow = (element) => childrenOf(element).flatMap((child) => [child, ...shownBelow(child)]);

/** The element, then its ancestors. @param {Element | null} element */
export function lineage(element) {
  const found = [];
  for (; element; element = parentOf(element)) found.push(element);
  return found;
}

/** `closest`, through shadow roots. @param {Element | null} element @param {string} selector */
export function within(element, selector) {
  if (isLooking() && roots().length === 1) return element?.closest(selector) ?? null;
  while (element && !element.matches(selector)) element = parentOf(element);
  return element;
}

/** @param {Element} outer @param {Element | null} inner */
export const holds = (outer, inner) => lineage(inner).includes(outer);

/** By place alone: a selector for each root on the way to it. @param {Element} element @returns {string[]} */
export function pathOf(element) {
  const steps = [];
  for (let one = /** @type {Element | null} */ (element); one; one = one.parentElement) {
    let place = 1;
    for (let before = one.previousElementSibling; before; before = before.previousElementSibling) place += 1;
    steps.unshift(`${CSS.escape(one.localName)}:nth-child(${place})`);
  }
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? [...pathOf(root.host), [":host", ...steps].join(" > ")] : [steps.join(" > ")];
}

/** @param {Element} first @param {Element} last */
export const commonAncestor = (first, last) => lineage(last).find((ancestor) => holds(ancestor, first)) ?? first;

/** @param {Node} first @param {Node} second */
export const comesBefore = (first, second) =>
  (first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;

/** A script may set these to elements, which leaves their attribute empty. */
const REFLECTED = /** @type {const} */ ({
  "aria-labelledby": "ariaLabelledByElements",
  "aria-describedby": "ariaDescribedByElements",
  "aria-controls": "ariaControlsElements",
  "aria-errormessage": "ariaErrorMessageElements",
});

/** The elements that an attribute names, by id or by reference. @param {Element} element @param {string} attribute @returns {Element[]} */
export function referenced(element, attribute) {
  if (element.getAttribute(attribute) === "" && attribute in REFLECTED)
    return [...(element[REFLECTED[/** @type {keyof typeof REFLECTED} */ (attribute)]] ?? [])];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return (element.getAttribute(attribute) ?? "").split(/\s+/).flatMap((id) => (id && root.getElementById(id)) || []);
}

export const isTopDocument = () => window === window.top && /html/.test(document.contentType) && document.body !== null;

/** @template T @param {Iterable<T>} items @param {(item: T) => unknown} keyOf @returns {T[][]} */
export const groupBy = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];

/** The element that has focus, if any has. */
export function active() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  const isNothing = element === document.body || element === document.documentElement;
  return isNothing ? null : /** @type {HTMLElement | null} */ (element);
}
