// What a development build of Vue tells of an element: whose template made it, and how it looked there.

import { lineage } from "../dom/tree.js";
/** @import { Claim } from "../bundles/origins.js" */

/**
 * An element or a component in a template. `owner` is the instance whose template that is.
 * @typedef {{ owner: any, name: string, isComponent: boolean, isRoot: boolean, props: Record<string, unknown>, text: string, ancestors: string[] }} Made
 */

/** By element, and by component instance. @type {Map<unknown, Made>} */
const made = new Map();
const visited = new Set();

/** A template has none of these as attributes of the tag. */
const NOT_WRITTEN = /^(on[A-Z]|data-v-|key$|ref$|ref_|style$)/;

/** @param {string} path */
const isAbsolute = (path) => /^(\/|[a-z]:)/i.test(path);

/** @param {Element} element */
const ownText = (element) =>
  [...element.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("").slice(0, 2000);

/** @param {unknown} key @param {Omit<Made, "ancestors">} one @param {Made[]} around @returns {Made[]} */
function note(key, one, around) {
  const ancestors = around.filter(({ owner }) => owner === one.owner).map((it) => (it.isComponent ? "" : it.name));
  const whole = { ...one, ancestors };
  made.set(key, whole);
  return [whole, ...around];
}

/** Vue turns a long run of unchanging markup into one string. @param {Element} element @param {any} owner @param {Made[]} around */
function visitStatic(element, owner, around) {
  const props = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value]));
  const one = { owner, name: element.localName, isComponent: false, isRoot: false, props, text: ownText(element) };
  const inside = note(element, one, around);
  for (const child of element.children) visitStatic(child, owner, inside);
}

/** @param {any} node A virtual node. @param {any} renderer The instance in whose tree it is. @param {Made[]} around */
function visit(node, renderer, around) {
  if (!node?.__v_isVNode) return;
  const { type, component, el, props } = node;
  const owner = node.ctx ?? renderer;
  if (node.staticCount) {
    for (let one = el; one; one = one === node.anchor ? null : one.nextSibling) {
      if (one instanceof Element) visitStatic(one, owner, around);
    }
    return;
  }
  let inside = around;
  if (typeof type !== "symbol") {
    const isTag = typeof type === "string";
    const name = String(isTag ? type.toLowerCase() : (type.name ?? type.__name ?? ""));
    // In a template, a custom element is written like a component.
    const looks = { name, isComponent: !isTag || name.includes("-"), text: isTag ? ownText(el) : "" };
    const isRoot = renderer?.subTree.el === el;
    inside = note(isTag ? el : (component ?? node), { owner, isRoot, props: props ?? {}, ...looks }, around);
  }
  if (component) return visit(component.subTree, component, inside);
  const children = node.suspense ? [node.suspense.activeBranch] : node.children;
  if (Array.isArray(children)) for (const child of children) visit(child, renderer, inside);
}

/** Teleported content is not under its application's container. @param {Element} element */
function visitApplicationOf(element) {
  let instance = lineage(element).map((one) => Reflect.get(one, "__vueParentComponent")).find(Boolean);
  while (instance?.parent) instance = instance.parent;
  if (!instance || visited.has(instance)) return;
  visited.add(instance);
  visit(instance.subTree, instance, []);
}

/** @param {Made} one @returns {Record<string, string | null>} */
const attributesOf = ({ props }) =>
  Object.fromEntries(
    Object.entries(props)
      .filter(([name]) => !NOT_WRITTEN.test(name))
      .map(([name, value]) => [name, typeof value === "string" && value.length < 2000 ? value : null]),
  );

/** @param {Made} one @param {(one: Made) => unknown[]} traitsOf */
function rankOf(one, traitsOf) {
  const keyOf = (/** @type {Made} */ it) => JSON.stringify([it.name, it.ancestors, ...traitsOf(it)]);
  const key = keyOf(one);
  const alike = [...made.values()].filter((it) => it.owner === one.owner && it.name === one.name && keyOf(it) === key);
  return { place: alike.indexOf(one), count: alike.length };
}

/** @param {Element} element @returns {Claim[]} */
export function vueClaims(element) {
  visitApplicationOf(element);
  /** @type {Claim[]} */
  const claims = [];
  for (let one = made.get(element); one; one = made.get(one.owner)) {
    const { name, isComponent, isRoot, text, ancestors } = one;
    const file = one.owner?.type.__file;
    // Where the application's own files have whole paths, a relative one is a library's, whatever it resembles.
    if (typeof file !== "string" || (isAbsolute(one.owner.root.type.__file ?? "") && !isAbsolute(file))) continue;
    const ranks = { peers: rankOf(one, () => []), twins: rankOf(one, (it) => [attributesOf(it), it.text]) };
    const looks = { name, isComponent, isRoot, text, ancestors, attributes: attributesOf(one) };
    claims.push({ kind: "template", file, element: { ...looks, ...ranks } });
  }
  return claims;
}
