/* global surveyClosest, surveyContrast, surveyParent, surveySeen, surveyShown, surveySplit, surveyTextRects,
   surveyWithStyle */
/* exported surveyClipping, surveyColours, surveySpacing, surveyLargeText, surveyOrientation, surveyNarrow */

/** @param {SurveyScope} scope */
const surveyShownTexts = ({ texts }) =>
  [...texts.keys()].filter((element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true }));

/** @type {(scope: SurveyScope) => (element: Element) => SurveyFacts} */
const surveyTextFacts = (scope) => (element) => ({ text: scope.texts.get(element) });

/**
 * Each text that a box cuts with no way to scroll, with that box and whether most of a line's height is lost.
 * @param {Element[]} elements
 */
function surveyClipped(elements) {
  /** @type {Map<Element, { box: Element, line: boolean }>} */
  const clipped = new Map();
  for (const element of elements) {
    let lines;
    for (let box = /** @type {Element | null} */ (element); box && box !== document.body; box = surveyParent(box)) {
      const { overflowX, overflowY, position, display } = getComputedStyle(box);
      const [cutsX, cutsY] = [overflowX, overflowY].map((overflow) => /hidden|clip/.test(overflow));
      if ((cutsX || cutsY) && display !== "inline" && display !== "contents") {
        const edge = box.getBoundingClientRect();
        lines ??= surveyTextRects(element);
        const line = cutsY && lines.some((r) => Math.max(r.bottom - edge.bottom, edge.top - r.top) > r.height * 0.6);
        if (line || (cutsX && lines.some((r) => Math.max(r.right - edge.right, edge.left - r.left) > 6))) {
          clipped.set(element, { box, line });
          break;
        }
      }
      // What scrolls can be reached, and what is positioned may escape the boxes further up.
      if (/auto|scroll/.test(overflowX + overflowY) || /absolute|fixed/.test(position)) break;
    }
  }
  return clipped;
}

/** Reports what is cut as the page stands; the judge compares one size with another. @param {SurveyScope} scope */
function surveyClipping(scope) {
  const clipped = [...surveyClipped(surveyShownTexts(scope)).keys()];
  scope.list("clipped", clipped.filter(surveySeen), surveyTextFacts(scope));
}

/** Switching the colour scheme changes exactly the colours that the author left to the browser. */
function surveyColours(/** @type {SurveyScope} */ scope) {
  const live = scope.all.filter((element) => element.ownerDocument === document);
  const holders = live.filter((element) => scope.texts.has(element) && element instanceof HTMLElement);
  const under = (/** @type {string} */ scheme) =>
    surveyWithStyle(scope, `* { color-scheme: ${scheme} !important }`, () => {
      const styles = live.map((element) => getComputedStyle(element));
      return new Map(styles.map(({ color, backgroundColor }, at) => [live[at], { color, backgroundColor }]));
    });
  const adaptive = live.some((element) => /dark/.test(getComputedStyle(element).colorScheme));
  if (adaptive || scope.find("meta[name=color-scheme][content*=dark]").length) return;
  const [light, dark] = [under("light"), under("dark")];
  /** @type {(name: "color" | "backgroundColor") => (element: Element) => boolean} */
  const declared = (name) => (element) =>
    light.get(element)?.[name] === dark.get(element)?.[name] && light.get(element)?.[name] !== "rgba(0, 0, 0, 0)";
  const backed = (/** @type {Element} */ element) => surveyClosest(element, declared("backgroundColor"));
  const inked = (/** @type {Element} */ element) => surveyClosest(element, declared("color"));
  const pictured = (/** @type {Element} */ element) =>
    surveyClosest(element, (each) => getComputedStyle(each).backgroundImage !== "none");
  // Controls and highlights come with colours of the browser's own.
  const plain = holders.filter((element) => !element.closest("button, select, textarea, mark, dialog, [popover]"));
  const facts = surveyTextFacts(scope);
  const unbacked = plain.filter((element) => declared("color")(element) && !backed(element) && surveySeen(element));
  const uninked = plain.filter((element) => backed(element) && !inked(element) && !element.closest("a"));
  scope.list("colour-without-background", unbacked, facts);
  scope.list("background-without-colour", uninked.filter(surveySeen), facts);
  const legible = (/** @type {Element} */ element) => {
    const colourOf = (/** @type {Element | null} */ each) => (each && light.get(each)?.backgroundColor) ?? "";
    const opaque = surveyClosest(element, (each) => colourOf(each).startsWith("rgb("));
    return surveyContrast(light.get(element)?.color ?? "", colourOf(opaque)) >= 3;
  };
  scope.list("text-on-image", holders.filter((element) => pictured(element) && !legible(element)), facts);
  const { body } = document;
  scope.count("colours-not-paired", !(body && backed(body) && inked(body)));
}

/** @param {SurveyScope} scope */
function surveySpacing(scope) {
  const shown = surveyShownTexts(scope);
  const before = surveyClipped(shown);
  const cutting = new Set([...before.values()].map(({ box }) => box));
  const whole = shown.filter((element) => !before.has(element) && surveySeen(element));
  const css = `* { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
    p { margin-bottom: 2em !important }`;
  const after = surveyWithStyle(scope, css, () => [...surveyClipped(whole)]);
  // A box that cuts on purpose may offer the whole text elsewhere, and a script may resize one that it has sized.
  const [lost, cut] = surveySplit(after, ([element, { box, line }]) => {
    const truncates = surveyClosest(element, (each) => {
      const style = getComputedStyle(each);
      return style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none";
    });
    const sized = scope.scripted && /height/.test(box.getAttribute("style") ?? "");
    return line && !truncates && !sized && !cutting.has(box) && !element.closest("[aria-hidden=true], svg");
  });
  scope.list("spacing-loses-text", lost.map(([element]) => element), surveyTextFacts(scope));
  scope.list("spacing-cuts-text", cut.map(([element]) => element), surveyTextFacts(scope));
}

/** Doubles the text alone, as a browser's text zoom does. @param {SurveyScope} scope */
function surveyLargeText(scope) {
  const shown = surveyShownTexts(scope);
  const before = surveyClipped(shown);
  const whole = shown.filter((element) => !before.has(element) && surveySeen(element));
  const doubled = shown.map((element) => {
    const { fontSize, lineHeight } = getComputedStyle(element);
    const twice = (/** @type {string} */ size) => (size === "normal" ? size : `${parseFloat(size) * 2}px`);
    return { element, frame: { fontSize: twice(fontSize), lineHeight: twice(lineHeight) } };
  });
  // An animation overrides styles without touching the markup.
  const effects = doubled.map(({ element, frame }) => element.animate([frame, frame], { duration: 1e9 }));
  let cut;
  try {
    cut = [...surveyClipped(whole).keys()];
  } finally {
    for (const effect of effects) effect.cancel();
  }
  scope.list("large-text-cut", cut, surveyTextFacts(scope));
}

/** @param {SurveyScope} scope */
function surveyOrientation(scope) {
  const seen = [...surveyShownTexts(scope), ...scope.find("img, svg, video, canvas, input, select, button, a, iframe")];
  const ranks = new Map(scope.all.map((element, index) => [element, index]));
  const visible = seen.filter(surveySeen);
  const clipped = surveyClipped(visible);
  const listing = visible.map((element) => `${ranks.get(element)}${clipped.has(element)}${scope.texts.get(element)}`);
  let digest = 0;
  for (const character of listing.join()) digest = (Math.imul(digest, 31) + character.charCodeAt(0)) | 0;
  scope.values.content = digest;
  scope.values.characters = visible.reduce((sum, element) => sum + (scope.texts.get(element)?.length ?? 0), 0);
  const turned = scope.find("html, body, body > *, main").filter((element) => {
    const { transform, rotate } = getComputedStyle(element);
    return surveyShown(element) && (rotate !== "none" || Math.abs(new DOMMatrix(transform).b) > 0.9);
  });
  scope.list("turned", turned);
}

/** @param {SurveyScope} scope */
function surveyNarrow(scope) {
  const root = document.documentElement;
  const width = root.clientWidth;
  const locked = [root, document.body].some((each) => each && /hidden|clip/.test(getComputedStyle(each).overflowX));
  const scrolls = !locked && (document.scrollingElement ?? root).scrollWidth > innerWidth + 8;
  const beyond = (/** @type {DOMRect} */ { left, right }) => right + scrollX > innerWidth + 8 || left + scrollX < -8;
  const twoWay = `table, pre, code, svg, math, figure, [role=table], [role=grid], [role=img], [role=application],
    [role=toolbar], [role=tablist], [aria-roledescription], [class*=carousel], [class*=slide], [aria-hidden=true]`;
  const outside = surveyShownTexts(scope).filter(
    (element) => surveyTextRects(element).some(beyond) && surveySeen(element) && !surveyClosest(element, twoWay),
  );
  // A script may not yet have resized what it had sized for the wide window.
  const stale = scope.find("canvas, svg, [style*=width]").some((e) => e.getBoundingClientRect().width > width);
  const [certain, doubtful] = surveySplit(outside, (element) => {
    const apart = surveyClosest(element, (each) => {
      const { overflowX, position, transform, writingMode, direction } = getComputedStyle(each);
      const own = each !== root && each !== document.body && overflowX !== "visible";
      return own || /absolute|fixed/.test(position) || transform !== "none" || `${writingMode} ${direction}` !== "horizontal-tb ltr";
    });
    const right = surveyTextRects(element).some((line) => line.right + scrollX > innerWidth + 8);
    return scrolls && right && !apart && !(scope.scripted && stale);
  });
  scope.list("narrow-scrolls", certain, surveyTextFacts(scope));
  scope.list("narrow-overflows", doubtful, surveyTextFacts(scope));
}
