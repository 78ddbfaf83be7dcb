// Text that is lost when it is enlarged or spaced out, or when the window is narrow.
/* global defineRule, remembered, roots, all, parentOf, within, styleOf, boxOf, textBoxOf, isExposed, isSeen, isInline,
   isTopDocument, hintsOf, fontSizeOf, passages, holderOf, textNodesIn, groupBy, excerpt, tidy */

/** The next ancestor whose overflow can apply to an element. @param {Element} element */
function containerOf(element) {
  const { position } = styleOf(element);
  let parent = parentOf(element);
  if (position !== "absolute" && position !== "fixed") return parent;
  const holds = (/** @type {CSSStyleDeclaration} */ style) =>
    style.transform !== "none" || (position === "absolute" && style.position !== "static");
  while (parent && !holds(styleOf(parent))) parent = parentOf(parent);
  return parent;
}

/** The closest box, the page aside, that scrolls or clips an element's content. @type {(element: Element) => Element | null} */
const overflowBoxOf = remembered((element) => {
  if (element === document.body || element === document.documentElement) return null;
  const { overflow, display } = styleOf(element);
  if (overflow !== "visible" && display !== "inline" && display !== "contents") return element;
  const container = containerOf(element);
  return container && overflowBoxOf(container);
});

/** @param {Element} box */
const outerOverflowBox = (box) => ((container) => container && overflowBoxOf(container))(containerOf(box));

/**
 * The boxes that cut text, measured afresh. Text that is wholly out of sight was put away on purpose.
 * @returns {Map<Element, { axis: "x" | "y", pixels: number, node: Text }>}
 */
function cutsInText() {
  const cuts = new Map();
  const [edgesByBox, showsText, hiddenBelow] = [new Map(), new Set(), new Map()];
  for (const node of passages().flatMap(({ nodes }) => nodes)) {
    const holder = holderOf(node);
    let box = overflowBoxOf(holder);
    if (!box || !(holder instanceof HTMLElement)) continue;
    const [text, size] = [textBoxOf(node), fontSizeOf(holder)];
    for (
      let [clipsX, clipsY] = [true, true];
      box && (clipsX || clipsY) && text.width > 0;
      box = outerOverflowBox(box)
    ) {
      const { overflowX, overflowY } = styleOf(box);
      // What can be scrolled to is not lost, whatever clips the scrolling box.
      clipsX &&= !/auto|scroll/.test(overflowX);
      clipsY &&= !/auto|scroll/.test(overflowY);
      if (!edgesByBox.has(box)) edgesByBox.set(box, box.getBoundingClientRect());
      const edges = edgesByBox.get(box);
      const shownWidth = Math.min(text.right, edges.right) - Math.max(text.left, edges.left);
      const shownHeight = Math.min(text.bottom, edges.bottom) - Math.max(text.top, edges.top);
      const [lostX, lostY] = [
        clipsX && overflowX !== "visible" ? text.width - shownWidth : 0,
        clipsY && overflowY !== "visible" ? text.height - shownHeight : 0,
      ];
      if (edges.width <= 2 || edges.height <= 2) break;
      if (shownWidth <= 2 || shownHeight <= 2) {
        // Unless it merely follows on from text that fills the box.
        const followsOn = lostY > 0 && shownWidth > 2 && text.top >= edges.top && styleOf(holder).position === "static";
        if (followsOn && !hiddenBelow.has(box) && text.top - edges.bottom < size * 2)
          hiddenBelow.set(box, { axis: "y", pixels: Math.round(text.height), node, isWhole: true });
        break;
      }
      showsText.add(box);
      // A line's box is taller than its letters.
      const [axis, lost] = lostY > size * 0.4 ? ["y", lostY] : lostX > size * 0.6 ? ["x", lostX] : [];
      if (!axis) continue;
      if (!cuts.has(box)) cuts.set(box, { axis, pixels: Math.round(Number(lost)), node });
      break;
    }
  }
  for (const [box, cut] of hiddenBelow) if (showsText.has(box) && !cuts.has(box)) cuts.set(box, cut);
  return cuts;
}

/** Whether text is in a slide, a ticker or a teaser, whose rest the user can bring in. @param {Element} box @param {Text} node */
function isPartlyShownOnPurpose(box, node) {
  for (let at = /** @type {Element | null} */ (holderOf(node)); at; at = at === box ? null : parentOf(at)) {
    const { transform, animationName } = styleOf(at);
    if (/carousel|slid|swiper|slick|ticker|marquee|scroll|collaps|truncat|teaser|excerpt/.test(hintsOf(at)))
      return true;
    if (animationName !== "none" || (at !== box && transform !== "none")) return true;
  }
  const opener = "[aria-expanded=false], button";
  return Boolean(
    box.nextElementSibling?.matches(opener) ||
    box.nextElementSibling?.querySelector(`:scope > :is(${opener})`) ||
    box.hasAttribute("title"),
  );
}

/** Whether the cut is announced by an ellipsis, or leaves exactly one line. @param {Element} box @param {"x" | "y"} axis */
function isTruncation(box, axis) {
  const { textOverflow, whiteSpace, lineHeight, webkitLineClamp } = styleOf(box);
  if (axis === "x") return textOverflow !== "clip" && /nowrap|pre$/.test(whiteSpace);
  return webkitLineClamp !== "none" || Math.abs(parseFloat(lineHeight) - box.clientHeight) < 1;
}

/** @param {Text} node */
const isReadText = (node) => isExposed(holderOf(node)) && /[\p{L}\p{N}]/u.test(node.data) && isSeen(holderOf(node));

/** @type {Judge} */
function* judgeZoomedText() {
  for (const [box, cut] of cutsInText()) {
    const { axis, pixels, node } = cut;
    const isWhole = "isWhole" in cut;
    if (isTruncation(box, axis) || !(isWhole ? isExposed(holderOf(node)) && isSeen(box) : isReadText(node))) continue;
    const confidence = isPartlyShownOnPurpose(box, node) ? 0.35 : isWhole ? 0.6 : 0.85;
    yield [box, { key: axis === "x" ? "side" : "bottom", confidence, pixels, text: excerpt(tidy(node.data)) }];
  }
}

defineRule("text-clipped-zoom", judgeZoomedText, {
  mayApply: () => [...cutsInText()].some(([box, { axis }]) => !isTruncation(box, axis)),
});

/** Measures under extra styles, and leaves no trace in the DOM. @template T @param {string} rules @param {() => T} measure */
function withStyles(rules, measure) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  for (const root of roots()) root.adoptedStyleSheets.push(sheet);
  try {
    return measure();
  } finally {
    for (const root of roots()) root.adoptedStyleSheets.pop();
    document.documentElement.getBoundingClientRect();
  }
}

const WIDE_SPACING = `* { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
  p { margin-bottom: 2em !important }`;

defineRule("text-clipped-spacing", function* () {
  if (!passages().some(({ nodes }) => nodes.some((node) => overflowBoxOf(holderOf(node))))) return;
  const before = cutsInText();
  const { scrollX: left, scrollY: top } = window;
  const after = withStyles("* { transition: none !important; overflow-anchor: none !important }", () =>
    withStyles(WIDE_SPACING, cutsInText),
  );
  if (scrollX !== left || scrollY !== top) scrollTo({ left, top, behavior: "instant" });
  for (const [box, { axis, pixels, node }] of after) {
    if (before.has(box) || !isReadText(node)) continue;
    // An open accordion often has a height that a script worked out, and works out again.
    const inline = box.getAttribute("style") ?? "";
    const isScripted =
      /--[\w-]*height/.test(inline) || (/height/.test(inline) && styleOf(box).transitionDuration !== "0s");
    const confidence =
      isScripted || isPartlyShownOnPurpose(box, node)
        ? 0.35
        : styleOf(box).textOverflow !== "clip" || styleOf(box).webkitLineClamp !== "none"
          ? 0.55
          : 0.82;
    yield [box, { key: axis === "x" ? "side" : "bottom", confidence, pixels, text: excerpt(tidy(node.data)) }];
  }
});

/** Content that needs two dimensions, which the criterion exempts. */
const TWO_DIMENSIONAL =
  "table:has(th, caption), [role=table], [role$=grid], [role=toolbar], [role=application], pre, svg, math";

const scroller = () => document.scrollingElement ?? document.documentElement;
const isTooWide = () => isTopDocument() && scroller().scrollWidth > scroller().clientWidth + 4;

/** @type {Judge} */
function* judgeReflow() {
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
    yield [culprit, { key: scrolls ? "scrolls" : "cut", confidence, pixels, width }];
  }
}

defineRule("reflow", judgeReflow, { mayApply: isTooWide });

/** The font sizes that style sheets tie to the window alone. @param {CSSRuleList} rules @returns {Iterable<CSSStyleRule>} */
function* rulesSizedByWindow(rules) {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      if (/^[\d.]+vw$/.test(rule.style.fontSize)) yield rule;
    } else if (rule instanceof CSSGroupingRule) yield* rulesSizedByWindow(rule.cssRules);
  }
}

defineRule("text-viewport-size", function* () {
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
    if (text) yield [element, { key: "fixed", confidence: 0.65, size, text: excerpt(tidy(text.data)) }];
  }
});

defineRule("text-justified", function* () {
  for (const { block, text } of passages()) {
    if (text.length < 150 || styleOf(block).textAlign !== "justify") continue;
    // The page may offer a switch that undoes it.
    if (boxOf(block).height > fontSizeOf(block) * 2 && isSeen(block))
      yield [block, { key: "justified", confidence: 0.8, text: excerpt(text) }];
  }
});
