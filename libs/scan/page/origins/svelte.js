// What a development build of Svelte keeps of where each element is written.

/** @import { Claim } from "../bundles/origins.js" */

const MAX_DEPTH = 100;

/** @param {{ file: string, line: number, column: number }} place @param {string} tag @returns {Claim} */
const claim = ({ file, line, column }, tag) => ({ kind: "tag", file, at: { line, column: column + 1 }, tag });

/** @param {Element} element @returns {Claim[]} */
export function svelteClaims(element) {
  const noted = Reflect.get(element, "__svelte_meta");
  if (!noted?.loc) return [];
  // Svelte 4, which also notes a character, counts lines from 0.
  const claims = [claim({ ...noted.loc, line: noted.loc.line + Number("char" in noted.loc) }, element.localName)];
  for (let block = noted.parent; block && claims.length < MAX_DEPTH; block = block.parent) {
    if (block.type === "component") claims.push(claim(block, block.componentTag ?? ""));
  }
  return claims;
}
