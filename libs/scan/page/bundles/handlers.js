// The source of the page's click handlers. It is read among the page's own scripts: to find out by clicking would be
// to act.

const page = /** @type {any} */ (window);

/** Its source, with that of the global functions that it calls. @param {unknown} handler */
export const sourceOf = (handler) => {
  const source = typeof handler === "function" ? Function.prototype.toString.call(handler) : "";
  const called = [...source.matchAll(/(?<![.\w$])([\w$]+)\s*\(/g)].map(([, name]) => page[name]);
  return [source, ...called.filter((one) => typeof one === "function" && !String(one).includes("[native code]"))].join(
    "\n",
  );
};

/** Vue wraps each in an object's `value`. @param {Node} node @returns {unknown[]} */
export const listenersOf = (node) =>
  (getEventListeners(node).click ?? []).flatMap(({ listener }) => [listener, listener.value].flat());

/** @param {Node} node @returns {{ selector?: string, handler: unknown }[]} */
export const jQueryHandlersOf = (node) => page.jQuery?._data?.(node, "events")?.click ?? [];

/** The selectors that its source quotes. @param {unknown} listener */
export const selectorsIn = (listener) =>
  [...sourceOf(listener).matchAll(/(["'`])(\w*[.[#].*?)\1/g)].map(([, , css]) => css);

/** @param {Element} element @param {string} css */
export const matches = (element, css) => {
  try {
    return element.matches(css);
  } catch {
    return false;
  }
};
