// The RGAA asks where a name comes from, and asks it of hidden elements too. The accessible name tells neither.

import { remembered } from "./look.js";
import { attributeOf, declaredRole } from "./markup.js";
import { writtenNameOf } from "./name.js";
import { hasBackgroundPicture, styleOf } from "./style.js";
import { childNodesOf, referenced } from "./tree.js";
import { isRendered } from "./visibility.js";
import { tidy, wordsOf } from "./words.js";

/** The text and alternatives between an element's tags, even while it is hidden. @type {(element: Element) => string} */
export const wordingOf = remembered((element) => {
  const parts = [...childNodesOf(element)].map((node) => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node.matches("script, style, noscript, desc, [aria-hidden=true i]")) return "";
    const isHidden = styleOf(node).display === "none" || styleOf(node).visibility !== styleOf(element).visibility;
    if (isHidden && node.localName !== "title") return "";
    return ` ${attributeOf(node, "aria-label") || attributeOf(node, "alt") || wordingOf(node)} `;
  });
  return tidy(parts.join(""));
});

/** The private characters of icon fonts are no words. @param {string} text */
export const withoutIcons = (text) => tidy(text.replace(/\p{Co}/gu, ""));

/** Only the first family tells: common stacks end with one for symbols. @param {CSSStyleDeclaration} style */
export const isIconFont = ({ fontFamily }) => /^[^,]*(icon|symbol|awesome|glyph)/i.test(fontFamily);

/** The accessible name or, for a hidden element, the one that it would have. @param {Element} element */
export function eventualNameOf(element) {
  const name = isRendered(element) && writtenNameOf(element);
  return withoutIcons(
    name || attributeOf(element, "aria-label") || wordingOf(element) || attributeOf(element, "title"),
  );
}

/** @param {Element} element @param {"aria-labelledby" | "aria-describedby"} attribute */
export function referencedText(element, attribute) {
  const others = element.isConnected ? referenced(element, attribute).filter((one) => one !== element) : [];
  return tidy(
    others.map((one) => attributeOf(one, "aria-label") || tidy(one.textContent) || eventualNameOf(one)).join(" "),
  );
}

/** @param {Element} element */
export const ariaNameOf = (element) => referencedText(element, "aria-labelledby") || attributeOf(element, "aria-label");

/** Case, spaces and punctuation aside. @param {string} name @param {string} shown */
export const repeatsWords = (name, shown) => wordsOf(name).join("").includes(wordsOf(shown).join(""));

/** The strings and images that CSS puts before and after an element's content. @param {Element} element */
export function generatedContentOf(element) {
  const contents = ["::before", "::after"].map((part) => getComputedStyle(element, part).content);
  return contents.filter((content) => /^("|url)/.test(content)).join(" ");
}

/** Whether styles give it something to show. @param {Element} element */
export const isDrawnOn = (element) => /[^\s"]/.test(generatedContentOf(element)) || hasBackgroundPicture(element);

/** @param {Element} element */
export const nameFacts = (element) => ({
  name: eventualNameOf(element),
  role: declaredRole(element),
  hidden: !isRendered(element),
});
