// What a development build of React keeps of where each element was made.

/** @import { Claim } from "../bundles/origins.js" */

const MAX_OWNERS = 40;
const FRAME = /^\s*at (?:.*? \()?(.+):(\d+):(\d+)\)?$/;
/** Below this frame, the stack is React's own. */
const BOTTOM = /react.stack.bottom.frame/;

/** A fiber, or what stands for a server component. @param {any} owner @returns {string} */
function nameOf(owner) {
  const type = owner.type ?? owner;
  return String(type.displayName || type.name || type.render?.name || type.type?.name || "");
}

/** @param {Element} element @returns {Claim[]} */
export function reactClaims(element) {
  /** The element, the component that made it, the one that made that, and so on. @type {any[]} */
  const chain = [];
  let made = Reflect.get(element, Object.keys(element).find((key) => key.startsWith("__reactFiber$")) ?? "");
  for (; made && chain.length < MAX_OWNERS; made = made._debugOwner ?? made.owner) chain.push(made);

  /** @type {Claim[]} */
  const claims = [];
  for (const [place, one] of chain.entries()) {
    const owners = chain.slice(place + 1, place + 9).map(nameOf);
    if (one._debugSource) {
      const { fileName: file, lineNumber: line, columnNumber: column } = one._debugSource;
      claims.push({ kind: "jsx", file, at: { line, column }, owners });
    }
    const stack = String((one._debugStack ?? one.debugStack)?.stack ?? "");
    // Past a limit for one render, React notes no more stacks.
    if (stack.includes("UnknownOwner")) break;
    for (const frame of stack.split(BOTTOM)[0].split("\n")) {
      const [, url, line, column] = frame.match(FRAME) ?? [];
      if (url && !url.includes("/node_modules/")) claims.push({ kind: "call", url, at: { line: +line, column: +column }, owners });
    }
  }
  return claims;
}
