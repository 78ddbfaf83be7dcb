import { overflowBoxOf } from "#dom/clipping.js";
import { remembered } from "#dom/look.js";
import { hasScripts } from "#dom/markup.js";
import { boxOf, isInline, styleOf, textBoxOf } from "#dom/style.js";
import { holderOf, passages } from "#dom/text.js";
import { all, groupBy, isTopDocument, lineage, parentOf, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** Content that needs two dimensions, which the criterion exempts. */
const TWO_DIMENSIONAL =
  "table:has(th, caption), [role=table], [role$=grid], [role=toolbar], [role=application], pre, svg, math";

const scroller = () => document.scrollingElement ?? document.documentElement;
const isTooWide = () => isTopDocument() && scroller().scrollWidth > scroller().clientWidth + 4;

/** What may need two dimensions too, or may scroll by design. */
const MAYBE_EXEMPT =
  "table, code, figure, [role=img], [role=tablist], [aria-roledescription], [class*=carousel], [class*=slide]";

/** Whether nothing but the width of the boxes around it puts a text where it is. @param {Element} holder */
const isInPlainFlow = (holder) =>
  !within(holder, MAYBE_EXEMPT) &&
  lineage(holder)
    .map(styleOf)
    .every(
      ({ position, transform, writingMode, direction }) =>
        !/absolute|fixed/.test(position) &&
        transform === "none" &&
        writingMode === "horizontal-tb" &&
        direction === "ltr",
    );

/** @type {Check} */
export default function* ({ audit }) {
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
  /** The culprits that push plain text well out of the window. */
  const beyondDoubt = new Set();
  for (const { holder, measure } of [...texts, ...fields]) {
    const box = measure();
    const pixels = Math.round(overhang(box));
    if (pixels <= 4 || box.width <= 2 || overflowBoxOf(holder) || within(holder, TWO_DIMENSIONAL) || !isExposed(holder))
      continue;
    const culprit = culpritOf(holder);
    // A drawer waits wholly outside the window.
    const isParked =
      /fixed|absolute/.test(styleOf(culprit).position) && overhang(boxOf(culprit)) >= boxOf(culprit).width - 1;
    if (isParked) continue;
    if (pixels > (worst.get(culprit) ?? 0) && isSeen(holder)) worst.set(culprit, pixels);
    const isFarText = pixels > 8 && !holder.matches("input, select, textarea");
    if (isFarText && !beyondDoubt.has(culprit) && isInPlainFlow(holder) && isSeen(holder)) beyondDoubt.add(culprit);
  }
  // A script may not yet have resized what it had sized for the wide window.
  const mayBeStale = all("canvas, svg, [style*=width]").some((one) => boxOf(one).width > width) && hasScripts(audit);
  // The items of a row that does not wrap are one fault.
  for (const items of groupBy(worst.keys(), (item) => boxOf(item).top).flatMap((line) =>
    groupBy(line, (item) => parentOf(item)),
  )) {
    const culprit = (items.length > 1 && parentOf(items[0])) || items[0];
    const pixels = Math.max(...items.map((item) => worst.get(item) ?? 0));
    let confidence = !scrolls || pixels < 16 || culprit.matches("table") ? 0.6 : 0.88;
    if (scrolls && !mayBeStale && items.some((item) => beyondDoubt.has(item))) confidence = 0.9;
    yield failed(culprit, scrolls ? "scrolls" : "cut", confidence, { pixels, width });
  }
}
