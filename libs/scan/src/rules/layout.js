// Text that is lost when it is enlarged or spaced out, or when the window is narrow.
/* global defineRule, remembered, roots, all, parentOf, within, styleOf, boxOf, textBoxOf, isExposed, isSeen, isInline,
   isTopDocument, hintsOf, fontSizeOf, passages, holderOf, excerpt, tidy */

/** The next ancestor whose overflow can apply to an element. @param {Element} element */
function containerOf(element) {
  const { position } = styleOf(element);
  let parent = parentOf(element);
  if (position !== "absolute" && position !== "fixed") return parent;
  const holds = (/** @type {CSSStyleDeclaration} */ style) => style.transform !== "none" || (position === "absolute" && style.position !== "static");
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
    for (let [clipsX, clipsY] = [true, true]; box && (clipsX || clipsY) && text.width > 0; box = outerOverflowBox(box)) {
      const { overflowX, overflowY } = styleOf(box);
      // What can be scrolled to is not lost, whatever clips the scrolling box.
      clipsX &&= !/auto|scroll/.test(overflowX);
      clipsY &&= !/auto|scroll/.test(overflowY);
      if (!edgesByBox.has(box)) edgesByBox.set(box, box.getBoundingClientRect());
      const edges = edgesByBox.get(box);
      const shownWidth = Math.min(text.right, edges.right) - Math.max(text.left, edges.left);
      const shownHeight = Math.min(text.bottom, edges.bottom) - Math.max(text.top, edges.top);
      const [lostX, lostY] = [clipsX && overflowX !== "visible" ? text.width - shownWidth : 0, clipsY && overflowY !== "visible" ? text.height - shownHeight : 0];
      if (edges.width <= 2 || edges.height <= 2) break;
      if (shownWidth <= 2 || shownHeight <= 2) {
        // Unless it merely follows on from text that fills the box.
        const followsOn = lostY > 0 && shownWidth > 2 && text.top >= edges.top && styleOf(holder).position === "static";
        if (followsOn && !hiddenBelow.has(box) && text.top - edges.bottom < size * 2) hiddenBelow.set(box, { axis: "y", pixels: Math.round(text.height), node, isWhole: true });
        break;
      }
      showsText.add(box);
      // A line's box is taller than its letters.
      const [axis, lost] = lostY > size * 0.4 ? ["y", lostY] : lostX > size * 0.6 ? ["x", lostX] : [];
      if (axis && !cuts.has(box)) cuts.set(box, { axis, pixels: Math.round(Number(lost)), node });
    }
  }
  for (const [box, cut] of hiddenBelow) if (showsText.has(box) && !cuts.has(box)) cuts.set(box, cut);
  return cuts;
}

/** Whether text is in a slide, a ticker or a teaser, whose rest the user can bring in. @param {Element} box @param {Text} node */
function isPartlyShownOnPurpose(box, node) {
  for (let at = /** @type {Element | null} */ (holderOf(node)); at; at = at === box ? null : parentOf(at)) {
    const { transform, animationName } = styleOf(at);
    if (/carousel|slid|swiper|slick|ticker|marquee|scroll|collaps|truncat|teaser|excerpt/.test(hintsOf(at))) return true;
    if (animationName !== "none" || (at !== box && transform !== "none")) return true;
  }
  const opener = "[aria-expanded=false], button";
  return Boolean(box.nextElementSibling?.matches(opener) || box.nextElementSibling?.querySelector(`:scope > :is(${opener})`) || box.hasAttribute("title"));
}

/** Whether the cut is announced by an ellipsis, or leaves exactly one line. @param {Element} box @param {"x" | "y"} axis */
function isTruncation(box, axis) {
  const { textOverflow, whiteSpace, lineHeight, webkitLineClamp } = styleOf(box);
  if (axis === "x") return textOverflow !== "clip" && /nowrap|pre$/.test(whiteSpace);
  return webkitLineClamp !== "none" || Math.abs(parseFloat(lineHeight) - box.clientHeight) < 1;
}

/** @param {Text} node */
const isReadText = (node) => isExposed(holderOf(node)) && /[\p{L}\p{N}]/u.test(node.data) && isSeen(holderOf(node));

defineRule("text-clipped-zoom", function* () {
  for (const [box, cut] of cutsInText()) {
    const { axis, pixels, node } = cut;
    const isWhole = "isWhole" in cut;
    if (isTruncation(box, axis) || !(isWhole ? isExposed(holderOf(node)) && isSeen(box) : isReadText(node))) continue;
    const confidence = isPartlyShownOnPurpose(box, node) ? 0.35 : isWhole ? 0.6 : 0.85;
    yield [box, { key: axis === "x" ? "side" : "bottom", confidence, pixels, text: excerpt(tidy(node.data)) }];
  }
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
  const after = withStyles("* { transition: none !important; overflow-anchor: none !important }", () => withStyles(WIDE_SPACING, cutsInText));
  if (scrollX !== left || scrollY !== top) scrollTo({ left, top, behavior: "instant" });
  for (const [box, { axis, pixels, node }] of after) {
    if (before.has(box) || !isReadText(node)) continue;
    // An open accordion often has a height that a script worked out, and works out again.
    const isScripted = /height/.test(box.getAttribute("style") ?? "") && styleOf(box).transitionDuration !== "0s";
    const confidence = isScripted || isPartlyShownOnPurpose(box, node) ? 0.35 : styleOf(box).textOverflow !== "clip" || styleOf(box).webkitLineClamp !== "none" ? 0.55 : 0.82;
    yield [box, { key: axis === "x" ? "side" : "bottom", confidence, pixels, text: excerpt(tidy(node.data)) }];
  }
});

/** Content that needs two dimensions, which the criterion exempts. */
const TWO_DIMENSIONAL = "table:has(th, caption), [role=table], [role$=grid], [role=toolbar], [role=application], pre, svg, math";

defineRule("reflow", function* () {
  if (!isTopDocument()) return;
  const { clientWidth: width, scrollWidth } = document.scrollingElement ?? document.documentElement;
  if (scrollWidth <= width + 4) return;
  const scrolls = ![document.documentElement, document.body].some((element) => /hidden|clip/.test(styleOf(element).overflowX));
  const isRightToLeft = styleOf(document.body).direction === "rtl";
  const overhang = (/** @type {DOMRect} */ { left, right }) => (isRightToLeft ? -left - scrollX : right + scrollX - width);
  const fields = all("input:not([type=hidden]), select, textarea").map((field) => ({ holder: field, measure: () => boxOf(field) }));
  const texts = passages().flatMap(({ nodes }) => nodes.map((node) => ({ holder: holderOf(node), measure: () => textBoxOf(node) })));
  /** The outermost element that sticks out with this one. @type {(element: Element) => Element} */
  const culpritOf = remembered((element) => {
    const parent = parentOf(element);
    return parent && (overhang(boxOf(parent)) > 4 || isInline(element) && overhang(boxOf(element)) <= 4) ? culpritOf(parent) : element;
  });
  const worst = new Map();
  for (const { holder, measure } of [...texts, ...fields]) {
    const box = measure();
    const pixels = Math.round(overhang(box));
    if (pixels <= 4 || box.width <= 2 || overflowBoxOf(holder) || within(holder, TWO_DIMENSIONAL) || !isExposed(holder)) continue;
    const culprit = culpritOf(holder);
    // A drawer waits wholly outside the window.
    const isParked = /fixed|absolute/.test(styleOf(culprit).position) && overhang(boxOf(culprit)) >= boxOf(culprit).width - 1;
    if (!isParked && pixels > (worst.get(culprit) ?? 0) && isSeen(holder)) worst.set(culprit, pixels);
  }
  for (const [culprit, pixels] of worst) {
    const confidence = !scrolls || pixels < 16 || culprit.matches("table") ? 0.6 : 0.88;
    yield [culprit, { key: scrolls ? "scrolls" : "cut", confidence, pixels, width }];
  }
});
