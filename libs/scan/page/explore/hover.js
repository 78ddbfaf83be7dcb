// The elements that may show something on hover or on focus.

import { listens } from "../dom/controls.js";
import { once } from "../dom/look.js";
import { boxOf, styleOf } from "../dom/style.js";
import { all, childrenOf, referenced, roots, within } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";
import { isContent } from "./sight.js";

const WITH_TOOLTIP =
  "[data-toggle=tooltip], [data-bs-toggle=tooltip], [data-tippy-content], [data-tooltip], [interestfor]";
const ON_POINTER = /:(hover|focus-within|focus-visible|focus)(?![\w-])/;
const REVEALING = ["display", "visibility", "opacity", "left", "transform", "max-height", "clip-path"];
/** What is larger listens on behalf of its parts. */
const MAX_AREA = 60_000;

/** @param {CSSRuleList} rules @returns {CSSStyleRule[]} */
const styleRulesIn = (rules) =>
  [...rules].flatMap((rule) =>
    rule instanceof CSSStyleRule ? rule : rule instanceof CSSGroupingRule ? styleRulesIn(rule.cssRules) : [],
  );

/** Another origin's sheet cannot be read. @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  try {
    return styleRulesIn(sheet.cssRules);
  } catch {
    return [];
  }
}

/** Such as the `li` of `li:hover > ul`, if that list is hidden now. @param {ParentNode} root @param {string} selector */
function triggersOf(root, selector) {
  const [trigger = selector] = selector.match(new RegExp(`^.*?${ON_POINTER.source}[^\\s>+~]*`)) ?? [];
  const rest = selector.slice(trigger.length);
  const [atRest, isOutside] = [(/** @type {string} */ css) => css.replace(ON_POINTER, ":is(*)"), /^\s*[+~]/.test(rest)];
  if (!rest.trim()) return [];
  try {
    const hidden = [...root.querySelectorAll(atRest(selector))].filter((one) => !isSeen(one) && isContent(one));
    const leadsTo = (/** @type {Element} */ one) =>
      hidden.some((part) => (isOutside ? one.parentNode : one)?.contains(part));
    return hidden.length > 0 ? [...root.querySelectorAll(atRest(trigger))].filter(leadsTo) : [];
  } catch {
    // The comma that it was cut at was inside brackets.
    return [];
  }
}

/** The selectors of the rules that may show something. */
const revealingSelectors = once(() =>
  roots().flatMap((root) =>
    [...root.styleSheets, ...root.adoptedStyleSheets]
      .flatMap(rulesOf)
      .filter(
        ({ selectorText, style }) =>
          ON_POINTER.test(selectorText) && REVEALING.some((name) => style.getPropertyValue(name)),
      )
      .flatMap(({ selectorText }) => selectorText.split(",").map((selector) => ({ root, selector: selector.trim() }))),
  ),
);

/** @param {RegExp} state */
const byStyles = (state) =>
  revealingSelectors().flatMap(({ root, selector }) => (state.test(selector) ? triggersOf(root, selector) : []));

/** @param {Element} element */
export const declaresTooltip = (element) =>
  element.matches(WITH_TOOLTIP) ||
  referenced(element, "aria-describedby").some((one) => one.matches("[role=tooltip]") && !isSeen(one));

/** Where the pointer meets it: a wrapper may have no box of its own. @param {Element} element @returns {Element} */
const drawnPartOf = (element) =>
  styleOf(element).display === "contents" && childrenOf(element).some(isSeen)
    ? drawnPartOf(childrenOf(element).filter(isSeen)[0])
    : element;

/** Components listen for the focus of their inner control, only to draw it. @param {Element} element */
const reactsToFocus = (element) => listens(element, /^focus$/) && element.getRootNode() === document;

/** Each with whether focus may show what hovering does not. Call it in a look. @returns {Map<Element, boolean>} */
export function hoverTriggers() {
  const isItem = (/** @type {Element} */ one) =>
    within(one, "[role=option], [role=menuitem], [role=combobox], [role=tooltip]");
  const scripted = all("*").filter(
    (one) => listens(one, /^(mouseenter|mouseover|pointerenter)$|-hovered$/) && !isItem(one),
  );
  const onFocus = [
    ...all("*").filter((one) => declaresTooltip(one) || (reactsToFocus(one) && !isItem(one))),
    ...byStyles(/:focus/),
  ];
  const onHover = [...scripted, ...byStyles(/:hover/), ...all(".group:has([class*='group-hover:'])")];
  const found = new Map(
    [onHover, onFocus].flatMap((some) =>
      some.map((one) => /** @type {const} */ ([drawnPartOf(one), some === onFocus])),
    ),
  );
  return new Map([...found].filter(([one]) => boxOf(one).width * boxOf(one).height < MAX_AREA && isSeen(one)));
}
