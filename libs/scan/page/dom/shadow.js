// Closed shadow roots, which the debugger hands over. Our scripts and axe-core then read them as open ones; the page's
// own scripts have other prototypes, and see no change.

/** @type {Map<Node | null, ShadowRoot>} */
const closed = new Map();

/** @param {object} prototype @param {string} name @param {(node: any) => unknown} otherwise */
function complete(prototype, name, otherwise) {
  const own = Object.getOwnPropertyDescriptor(prototype, name)?.get;
  Object.defineProperty(prototype, name, {
    get() {
      return own?.call(this) ?? otherwise(this) ?? null;
    },
  });
}

/** @param {Element | Text} node */
const slotOf = (node) =>
  [...(closed.get(node.parentNode)?.querySelectorAll("slot") ?? [])].find((slot) =>
    slot.assignedNodes().includes(node),
  );

/** @param {ShadowRoot[]} found */
export function openRoots(...found) {
  if (closed.size === 0 && found.length > 0) {
    complete(Element.prototype, "shadowRoot", (host) => closed.get(host));
    complete(Element.prototype, "assignedSlot", slotOf);
    complete(Text.prototype, "assignedSlot", slotOf);
  }
  for (const root of found) closed.set(root.host, root);
}
