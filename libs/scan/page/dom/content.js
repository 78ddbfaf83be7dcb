// What can be seen of a page at its present size.

import { cutsInText } from "./clipping.js";
import { inOneLook } from "./look.js";
import { ownTextOf } from "./markup.js";
import { styleOf } from "./style.js";
import { holderOf } from "./text.js";
import { all } from "./tree.js";
import { isRendered, isSeen } from "./visibility.js";

const CONTENT = "img, svg, video, canvas, input, select, button, a, iframe";

/** @param {Element} element */
function isTurned(element) {
  const { transform, rotate } = styleOf(element);
  return isRendered(element) && (rotate !== "none" || Math.abs(new DOMMatrix(transform).b) > 0.9);
}

export function view() {
  const cut = new Set([...cutsInText().values()].map(({ node }) => holderOf(node)));
  const seen = all("*").filter((element) => (ownTextOf(element) || element.matches(CONTENT)) && isSeen(element));
  return {
    content: seen.map((element) => [element.localName, cut.has(element), ownTextOf(element)]).join(),
    characters: seen.map(ownTextOf).join("").length,
    turned: all("html, body, body > *, main").filter(isTurned),
  };
}

/** The same for two loads of a page that show the same. */
export function contentInSight() {
  const { content, turned } = inOneLook(view);
  return `${turned.length} ${content}`.toWellFormed();
}
