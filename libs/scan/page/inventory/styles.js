// What the style sheets may hide, reveal or move.

import { remembered } from "../dom/look.js";
import { everywhere, ownTextOf, textFacts } from "../dom/markup.js";
import { skipLinks } from "../dom/navigation.js";
import { hasBackgroundPicture, styleOf } from "../dom/style.js";
import { all, below, parentOf, roots } from "../dom/tree.js";
import { isRendered, isSeen } from "../dom/visibility.js";
import { generatedContentOf, isDrawnOn } from "../dom/wording.js";
import { count, list } from "./listing.js";

/** Properties that restyle what is already shown, and so cannot bring in more content. */
const RESTYLING =
  /^(color|fill|stroke|cursor|box-shadow|text-shadow|font-weight|font-style|z-index|(background-color|border|outline|text-decoration|text-underline|transition).*)$/;
/** What may remove, replace or crop the browser's focus indicator. */
const FOCUS_STYLE = /outline|:focus|\b(all|overflow[\w-]*|clip[\w-]*|opacity):/;

/** Nested and imported ones too. Null stands for a sheet that cannot be read. @param {CSSStyleSheet | CSSRule | null} holder @returns {(CSSRule | null)[]} */
function rulesIn(holder) {
  if (holder instanceof CSSImportRule) return rulesIn(holder.styleSheet);
  try {
    return holder && "cssRules" in holder ? [...holder.cssRules].flatMap((rule) => [rule, ...rulesIn(rule)]) : [];
  } catch {
    return [null];
  }
}

/** Whether any of it is out of sight for a style to bring in. A skip link that shows on focus brings in only itself. @type {(element: Element) => boolean} */
const mayHoldMore = remembered((element) => {
  if (skipLinks().some((link) => link === element)) return false;
  const says = (/** @type {Element} */ one) =>
    ownTextOf(one) || one.matches("img, svg, input, iframe") || isDrawnOn(one);
  // What lies in a closed dialog is not brought in by hovering over it.
  const isPutAway = (/** @type {Element} */ one) =>
    isRendered(parentOf(element) ?? element) ? !isSeen(one) : styleOf(one).opacity === "0" || startsHiding(one);
  const isCut = (/** @type {Element} */ one) =>
    styleOf(one).overflow !== "visible" &&
    (one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 1);
  const parts = [element, ...below(element)];
  return parts.some(
    (one) =>
      isCut(one) || /\p{L}/u.test(generatedContentOf(one)) || (isPutAway(one) && [one, ...below(one)].some(says)),
  );
});

/** The elements in which a rule may show more on hover or focus. The root, if they cannot be told. @param {CSSStyleRule} rule */
function revealedBy({ selectorText, style, cssRules }) {
  if (!/:(hover|focus)/.test(selectorText)) return [];
  const onlyRestyles = [...style].every((name) => RESTYLING.test(name) || style.getPropertyValue(name) === "initial");
  if (onlyRestyles && cssRules.length === 0) return [];
  const atRest = selectorText
    .replace(/:not\(:(hover|focus[\w-]*)\)|:(hover|focus[\w-]*)/g, ":is(*)")
    .replace(/::?(before|after)|::[\w-]+(\([^)]*\))?/g, "");
  try {
    // What a pseudo-element will hold cannot be seen at rest.
    if (/::?(before|after)/.test(selectorText) && !/&|:host/.test(atRest)) return all(atRest);
    return /&|:host/.test(atRest) ? [document.documentElement] : all(atRest).filter(mayHoldMore);
  } catch {
    return [document.documentElement];
  }
}

/** Whether it is the outermost element of something hidden. @param {Element} element */
function startsHiding(element) {
  if (element.matches("script, style, link, meta, input[type=hidden], source, track, param, area")) return false;
  const [own, inherited] = [styleOf(element), styleOf(parentOf(element) ?? element)];
  return (
    element.matches("[hidden], [aria-hidden=true], [inert], details:not([open])") ||
    own.display === "none" ||
    (own.visibility === "hidden" && (inherited.visibility !== "hidden" || element.matches("html"))) ||
    (own.fontSize === "0px" && inherited.fontSize !== "0px")
  );
}

export function* listStyles() {
  const rules = roots().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(rulesIn));
  const styleRules = rules.filter((rule) => rule instanceof CSSStyleRule);
  const queries = rules.filter((rule) => rule instanceof CSSMediaRule).map((rule) => rule.conditionText);
  const inline = everywhere("[style*=outline i], [style*='all:' i]");
  yield count("unread-styles", rules.includes(null));
  yield count("focus-styles", inline.length || styleRules.some((rule) => FOCUS_STYLE.test(rule.cssText)));
  yield count("orientation-styles", queries.filter((query) => /orientation|aspect-ratio/.test(query)).length);
  yield list("css-reveals", [...new Set(styleRules.flatMap(revealedBy))]);

  const elements = all(":not(head, head *)");
  yield list("hidden-content", elements.filter(startsHiding), textFacts);
  const isAnimated =
    rules.some((rule) => rule instanceof CSSKeyframesRule) || roots().some((root) => root.getAnimations().length > 0);
  // Any picture may be an animated one.
  const hasPicture = (/** @type {Element} */ one) =>
    hasBackgroundPicture(one) || (isRendered(one) && generatedContentOf(one).includes("url("));
  yield count("may-move", isAnimated || everywhere("marquee, blink").length > 0 || elements.some(hasPicture));
}
