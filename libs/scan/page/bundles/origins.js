// Runs among the page's own scripts, and asks its framework where elements are written. Nothing here is believed until a
// file under the source root bears it out.

import { reactClaims } from "../origins/react.js";
import { svelteClaims } from "../origins/svelte.js";
import { vueClaims } from "../origins/vue.js";

/** As `libs/source/src/claim.rs` reads it. @typedef {{ kind: "call" | "jsx" | "tag" | "template" } & Record<string, unknown>} Claim */

/** @param {string[]} path */
function elementAt(path) {
  /** @type {Element | null | undefined} */
  let element;
  for (const [place, css] of path.entries()) element = (place === 0 ? document : element?.shadowRoot)?.querySelector(css);
  return element;
}

/** For each element, from where it is written outwards. @param {string[][]} paths @returns {Claim[][]} */
export const claimsOf = (paths) =>
  paths.map(elementAt).map((element) => (element ? [reactClaims, svelteClaims, vueClaims].flatMap((ask) => ask(element)) : []));
