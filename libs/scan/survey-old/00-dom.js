/* global axe */
/* exported SURVEY_FOCUSABLE, SURVEY_LINK, SURVEY_BUTTON, surveyTidy, surveyAttr, surveyRole, surveyClosest,
   surveyShown, surveyExposed, surveySeen, surveyLabelledBy, surveyAriaName, surveyContent, surveyName,
   surveyTextRects, surveySplit, surveyPrecedes, surveyContrast, surveyWithStyle, surveyParent, surveyGenerated */

const SURVEY_LINK = "a[*|href], area[href], [role~=link]";
const SURVEY_BUTTON = "button, input:is([type=submit], [type=reset], [type=button], [type=image]), [role~=button]";
const SURVEY_FOCUSABLE = `${SURVEY_LINK}, ${SURVEY_BUTTON}, input:not([type=hidden]), select, textarea, summary,
  details, iframe, frame, object, embed, audio, video, dialog, [tabindex], [contenteditable]`;

/** @param {string | null | undefined} text */
const surveyTidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @type {(element: Element, name: string) => string} */
const surveyAttr = (element, name) => surveyTidy(element.getAttribute(name));

/** @param {Element} element */
const surveyRole = (element) => surveyAttr(element, "role").toLowerCase().split(" ")[0];

/** @type {(a: Node, b: Node) => boolean} */
const surveyPrecedes = (a, b) => Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);

/**
 * The parent as rendered: through slots and out of shadow roots.
 * @param {Element} element
 * @returns {Element | null}
 */
function surveyParent(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/**
 * The element itself or its nearest rendered ancestor that matches.
 * @param {Element | null} element
 * @param {string | ((element: Element) => unknown)} wanted
 */
function surveyClosest(element, wanted) {
  while (element && !(typeof wanted === "string" ? element.matches(wanted) : wanted(element))) {
    element = surveyParent(element);
  }
  return element;
}

/** Rendered, though perhaps off screen. @param {Element} element */
const surveyShown = (element) => element.checkVisibility({ visibilityProperty: true });

/** Rendered and offered to assistive technologies. @param {Element} element */
const surveyExposed = (element) => surveyShown(element) && !surveyClosest(element, "[aria-hidden=true i], [inert]");

/** Visible to the eye: not clipped, transparent or pushed off screen. @param {Element} element */
function surveySeen(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && /** @type {any} */ (axe.commons.dom).isVisibleOnScreen(element);
}

/** @type {(element: Element, attribute?: string) => string} */
function surveyLabelledBy(element, attribute = "aria-labelledby") {
  const root = /** @type {Document} */ (element.getRootNode());
  const targets = surveyAttr(element, attribute).split(" ").flatMap((id) => root.getElementById?.(id) ?? []);
  const text = (/** @type {Element} */ target) =>
    surveyAttr(target, "aria-label") || surveyTidy(target.textContent) || surveyName(target);
  return surveyTidy(targets.filter((target) => target !== element).map(text).join(" "));
}

/** @param {Element} element */
const surveyAriaName = (element) => surveyLabelledBy(element) || surveyAttr(element, "aria-label");

/**
 * The text and alternatives between an element's tags. It also works while the element is hidden.
 * @param {Element} element
 * @returns {string}
 */
function surveyContent(element) {
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  const parts = [...(slotted.length ? slotted : (element.shadowRoot ?? element).childNodes)].map((node) => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node.matches("script, style, noscript, desc, [aria-hidden=true i]")) return "";
    const { display, visibility } = getComputedStyle(node);
    const hidden = display === "none" || visibility !== getComputedStyle(element).visibility;
    if (hidden && node.localName !== "title") return "";
    return ` ${surveyAttr(node, "aria-label") || surveyAttr(node, "alt") || surveyContent(node)} `;
  });
  return surveyTidy(parts.join(""));
}

/**
 * The accessible name, without the private characters of icon fonts.
 * @param {Element} element
 * @returns {string}
 */
function surveyName(element) {
  const known = element.ownerDocument === document && /** @type {any} */ (axe.utils).getNodeFromTree(element);
  const name = known && surveyShown(element) ? axe.commons.text.accessibleText(element) : "";
  const own = () => surveyAttr(element, "aria-label") || surveyContent(element) || surveyAttr(element, "title");
  return surveyTidy((name || own()).replace(/\p{Co}/gu, ""));
}

/** The strings and images that CSS puts before and after an element's content. @param {Element} element */
const surveyGenerated = (element) =>
  ["::before", "::after"].map((part) => getComputedStyle(element, part).content).filter((c) => /^["u]/.test(c)).join(" ");

/** One box for each line of an element's own text. @param {Element} element */
function surveyTextRects(element) {
  const range = document.createRange();
  return [...element.childNodes].flatMap((node) => {
    if (!(node instanceof Text) || !node.data.trim()) return [];
    range.selectNodeContents(node);
    return [...range.getClientRects()].filter(({ width, height }) => width > 1 && height > 1);
  });
}

/**
 * Those that pass the test, then the others.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} test
 */
function surveySplit(items, test) {
  const { yes = [], no = [] } = Object.groupBy(items, (item) => (test(item) ? "yes" : "no"));
  return [yes, no];
}

/** The contrast of two computed colours, or NaN unless both are opaque sRGB. @param {string[]} colours */
function surveyContrast(...colours) {
  const [a, b] = colours.map((colour) => {
    const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour)?.slice(1) ?? [NaN];
    const linear = channels.map((c) => +c / 255).map((c) => (c <= 0.03928 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  });
  return Math.max(a, b) / Math.min(a, b);
}

/**
 * Measures under extra styles, with no transition on the way in or out. An adopted sheet is not subject to the page's
 * content security policy.
 * @template T
 * @param {SurveyScope} scope
 * @param {string} css
 * @param {() => T} measure
 */
function surveyWithStyle(scope, css, measure) {
  const still = "*, ::before, ::after { transition: none !important }";
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(still + css);
  const roots = [document, ...scope.all.flatMap((element) => element.shadowRoot ?? [])];
  for (const root of roots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  try {
    return measure();
  } finally {
    sheet.replaceSync(still);
    document.documentElement.getBoundingClientRect();
    for (const root of roots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  }
}
