import { overflowBoxOf } from "#dom/clipping.js";
import { remembered } from "#dom/look.js";
import { boxOf, isInline, styleOf, textBoxOf } from "#dom/style.js";
import { holderOf, passages } from "#dom/text.js";
import { all, groupBy, isTopDocument, parentOf, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** Content that needs two dimensions, which the criterion exempts. */
const TWO_DIMENSIONAL =
  "table:has(th, caption), [role=table], [role$=grid], [role=toolbar], [role=application], pre, svg, math";

const scroller = () => document.scrollingElement ?? document.documentElement;
const isTooWide = () => isTopDocument() && scroller().scrollWidth > scroller().clientWidth + 4;

/** @type {Check} */
export default function* () {
  if (!isTooWide()) return;
  const width = scroller().clientWidth;
  const scrolls = ![document.documentElement, document.body].some((element) =>
    /hidden|clip/.test(styleOf(element).overflowX),
  );
  const isRightToLeft = styleOf(document.body).direction === "rtl";
  const overhang = (/** @type {DOMRect} */ { left, right }) =>
    isRightToLeft ? -left - scrollX : right + scrollX - width;
  const fields = all("input:not([type=hidden]), select, textarea").map((field) => ({
    holder: field,
    measure: () => boxOf(field),
  }));
  const texts = passages().flatMap(({ nodes }) =>
    nodes.map((node) => ({ holder: holderOf(node), measure: () => textBoxOf(node) })),
  );
  /** The outermost element that sticks out with this one. @type {(element: Element) => Element} */
  const culpritOf = remembered((element) => {
    const parent = parentOf(element);
    return parent && (overhang(boxOf(parent)) > 4 || (isInline(element) && overhang(boxOf(element)) <= 4))
      ? culpritOf(parent)
      : element;
  });
  /** @type {Map<Element, number>} */
  const worst = new Map();
  for (const { holder, measure } of [...texts, ...fields]) {
    const box = measure();
    const pixels = Math.round(overhang(box));
    if (pixels <= 4 || box.width <= 2 || overflowBoxOf(holder) || within(holder, TWO_DIMENSIONAL) || !isExposed(holder))
      continue;
    const culprit = culpritOf(holder);
    // A drawer waits wholly outside the window.
    const isParked =
      /fixed|absolute/.test(styleOf(culprit).position) && overhang(boxOf(culprit)) >= boxOf(culprit).width - 1;
    if (!isParked && pixels > (worst.get(culprit) ?? 0) && isSeen(holder)) worst.set(culprit, pixels);
  }
  // The items of a row that does not wrap are one fault.
  for (const items of groupBy(worst.keys(), (item) => boxOf(item).top).flatMap((line) =>
    groupBy(line, (item) => parentOf(item)),
  )) {
    const culprit = (items.length > 1 && parentOf(items[0])) || items[0];
    const pixels = Math.max(...items.map((item) => worst.get(item) ?? 0));
    const confidence = !scrolls || pixels < 16 || culprit.matches("table") ? 0.6 : 0.88;
    yield failed(culprit, scrolls ? "scrolls" : "cut", confidence, { pixels, width });
  }
}
