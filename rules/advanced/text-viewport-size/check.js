import { fontSizeOf } from "#dom/style.js";
import { holderOf, isReadText, textNodesIn } from "#dom/text.js";
import { all, isTopDocument } from "#dom/tree.js";
import { excerpt, tidy } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** The font sizes that style sheets tie to the window alone. @param {CSSRuleList} rules @returns {Iterable<CSSStyleRule>} */
function* rulesSizedByWindow(rules) {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      if (/^[\d.]+vw$/.test(rule.style.fontSize)) yield rule;
    } else if (rule instanceof CSSGroupingRule) yield* rulesSizedByWindow(rule.cssRules);
  }
}

/** @type {Check} */
export default function* () {
  if (!isTopDocument()) return;
  const sized = all("[style*=vw]").map((element) => ({ element, size: element.style.fontSize }));
  for (const sheet of document.styleSheets) {
    try {
      for (const { selectorText, style } of rulesSizedByWindow(sheet.cssRules)) {
        for (const element of all(selectorText)) sized.push({ element, size: style.fontSize });
      }
    } catch {
      // Another origin's rules cannot be read.
    }
  }
  for (const { element, size } of sized) {
    const isInForce =
      /^[\d.]+vw$/.test(size) && Math.abs(fontSizeOf(element) - (parseFloat(size) * innerWidth) / 100) < 0.05;
    const text =
      isInForce &&
      textNodesIn(element).find((node) => fontSizeOf(holderOf(node)) === fontSizeOf(element) && isReadText(node));
    // Zooming far enough may bring in a breakpoint that sets another size.
    if (text) yield failed(element, "fixed", 0.65, { size, text: excerpt(tidy(text.data)) });
  }
}
