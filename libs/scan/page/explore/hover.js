// The elements that may show something on hover or on focus.

import { listens } from "../dom/controls.js";
import { boxOf } from "../dom/style.js";
import { all, referenced, roots } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";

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
    const hidden = [...root.querySelectorAll(atRest(selector))].filter((one) => !isSeen(one));
    const leadsTo = (/** @type {Element} */ one) =>
      hidden.some((part) => (isOutside ? one.parentNode : one)?.contains(part));
    return hidden.length > 0 ? [...root.querySelectorAll(atRest(trigger))].filter(leadsTo) : [];
  } catch {
    // The comma that it was cut at was inside brackets.
    return [];
  }
}

const byStyles = () =>
  roots().flatMap((root) =>
    [...root.styleSheets, ...root.adoptedStyleSheets]
      .flatMap(rulesOf)
      .filter(
        ({ selectorText, style }) =>
          ON_POINTER.test(selectorText) && REVEALING.some((name) => style.getPropertyValue(name)),
      )
      .flatMap(({ selectorText }) => selectorText.split(",").flatMap((selector) => triggersOf(root, selector.trim()))),
  );

/** @param {Element} element */
export const declaresTooltip = (element) =>
  element.matches(WITH_TOOLTIP) ||
  referenced(element, "aria-describedby").some((one) => one.matches("[role=tooltip]") && !isSeen(one));

/** Call it in a look. */
export function hoverTriggers() {
  const isScripted = (/** @type {Element} */ one) =>
    listens(one, /^(mouseenter|mouseover|pointerenter|focus)$|-hovered$/) &&
    !one.matches("[role=option], [role=menuitem], [role=combobox]");
  const found = new Set([
    ...all("*").filter((one) => isScripted(one) || declaresTooltip(one)),
    ...byStyles(),
    ...all(".group:has([class*='group-hover:'])"),
  ]);
  return [...found].filter((one) => boxOf(one).width * boxOf(one).height < MAX_AREA && isSeen(one));
}
