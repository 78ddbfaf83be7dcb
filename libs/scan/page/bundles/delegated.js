// Tells our scripts of the elements whose clicks a handler further up takes care of, of those that React has
// react to hovering, and of the scripted controls whose keys no handler hears.

import { below, lineage } from "../dom/tree.js";
import { jQueryHandlersOf, listenersOf, matches, selectorsIn, sourceOf } from "./handlers.js";

/** Where Svelte and Solid keep an element's own handler, for their one listener to find. */
const KEPT_HANDLERS = ["__click", "$$click"];

/** @param {string} name */
const dashed = (name) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

/** How a listener may pick its elements, short of a selector. @param {unknown} listener */
function testsIn(listener) {
  const source = sourceOf(listener);
  const classes = [...source.matchAll(/(?:classList\.contains|hasClass)\(\s*["'`]([\w-]+)/g)].map(
    ([, name]) => `.${name}`,
  );
  const data = [...source.matchAll(/target\??\.dataset\??\.(\w+)/g)].map(([, name]) => `[data-${dashed(name)}]`);
  return [...classes, ...data];
}

/** @type {Map<Node, string[]>} */
const known = new Map();

/** @param {Node} node */
function selectorsAt(node) {
  const found = known.get(node) ?? [
    ...listenersOf(node).flatMap((listener) => [...selectorsIn(listener), ...testsIn(listener)]),
    ...jQueryHandlersOf(node).flatMap(({ selector }) => selector ?? []),
  ];
  known.set(node, found);
  return found;
}

/** @param {Element} element */
const isHandled = (element) =>
  KEPT_HANDLERS.some((key) => Reflect.get(element, key)) ||
  [...lineage(element).slice(1), document].some((node) => selectorsAt(node).some((css) => matches(element, css)));

const pointed = below(document).filter(
  (one) => !one.matches("a[href], button") && getComputedStyle(one).cursor === "pointer",
);
for (const element of pointed.slice(0, 5000).filter(isHandled))
  element.dispatchEvent(new Event("a11yfarm-delegated", { composed: true }));

/** React keeps an element's handlers among its properties. @param {EventTarget} target */
const propsOf = (target) =>
  Reflect.get(target, Object.keys(target).find((key) => key.startsWith("__reactProps$")) ?? "") ?? {};

const HOVER_HANDLERS = ["onMouseEnter", "onMouseOver", "onPointerEnter", "onPointerOver", "onPointerMove"];
for (const element of below(document).filter((one) => HOVER_HANDLERS.some((name) => propsOf(one)[name])))
  element.dispatchEvent(new Event("a11yfarm-hovered", { composed: true }));

/** React's root listens for every event, through functions that it has bound. @param {EventTarget} target */
function hearsKeys(target) {
  const props = propsOf(target);
  const isReactRoot = Object.keys(target).some((key) => key.startsWith("_reactListening"));
  const listeners = Object.entries(getEventListeners(/** @type {Node} */ (target))).flatMap(([type, some]) =>
    /^key/.test(type) ? (some ?? []) : [],
  );
  return (
    Object.keys(props).some((name) => name.startsWith("onKey") && props[name]) ||
    listeners.some(({ listener }) => !isReactRoot || !String(listener).includes("[native code]"))
  );
}

const PRESSABLE =
  "[tabindex]:is([role=button], [role=switch], [role=checkbox], [role=link]):not(a[href], button, input, summary)";
for (const control of hearsKeys(window) || hearsKeys(document)
  ? []
  : below(document).filter((one) => one.matches(PRESSABLE))) {
  const path = lineage(control).flatMap((one) => [one, one.getRootNode()]);
  if (!path.some(hearsKeys)) control.dispatchEvent(new Event("a11yfarm-keyless", { composed: true }));
}
