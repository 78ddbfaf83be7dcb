// What the rules ask of the page. Every answer is worked out once a run.
/* global commons, utils, perRun, remembered */
/* exported roots, all, parentOf, childNodesOf, childrenOf, within, styleOf, boxOf, textBoxOf, isRendered, isExposed,
   isSeen, roleOf, isInline, referenced, isTopDocument, groupBy, hintsOf, isBold, fontSizeOf, CONTROLS, HEADINGS */

const CONTROLS =
  "a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=tab], [role=option], " +
  "[role^=menuitem], [role=checkbox], [role=radio], [role=switch], [role=treeitem], [role=combobox]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";

/** The document and its open shadow roots. */
const roots = perRun(() => {
  /** @type {(Document | ShadowRoot)[]} */
  const found = [document];
  for (const root of found) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const { shadowRoot } = /** @type {Element} */ (walker.currentNode);
      if (shadowRoot) found.push(shadowRoot);
    }
  }
  return found;
});

/** The matching elements of the flat tree. */
const all = remembered((/** @type {string} */ selector) =>
  roots()
    .flatMap((root) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]))
    .filter((element) => utils.getNodeFromTree(element)),
);

/** @param {Node} node @returns {Element | null} The parent in the flat tree. */
function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @param {Element} element @returns {Iterable<Node>} */
function childNodesOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** @param {Element} element */
const childrenOf = (element) => [...childNodesOf(element)].filter((node) => node instanceof Element);

const closestFinder = remembered((/** @type {string} */ selector) => {
  /** @type {(element: Element) => Element | null} */
  const find = remembered((element) => {
    if (element.matches(selector)) return element;
    const parent = parentOf(element);
    return parent && find(parent);
  });
  return find;
});

/** `closest`, through shadow roots. @param {Element | null} element @param {string} selector */
function within(element, selector) {
  if (!element) return null;
  return roots().length === 1 ? element.closest(selector) : closestFinder(selector)(element);
}

const styleOf = remembered((/** @type {Element} */ element) => getComputedStyle(element));
const boxOf = remembered((/** @type {Element} */ element) => element.getBoundingClientRect());

const sharedRange = perRun(() => new Range());

/** @param {Node} node */
function textBoxOf(node) {
  const range = sharedRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @type {(element: Element) => boolean} */
const isRendered = remembered((element) => {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && isRendered(parent) && styleOf(element).display === "contents";
});

/** Whether assistive technology is told of it. @param {Element} element */
const isExposed = (element) => isRendered(element) && !within(element, "[aria-hidden=true i], [inert]");

/** Whether it can be seen, perhaps after scrolling. Costly: ask last. @param {Element} element @returns {boolean} */
const isSeen = (element) => isRendered(element) && commons.dom.isVisibleOnScreen(element);

/** @type {(element: Element) => string | null} */
const roleOf = remembered((element) => (utils.getNodeFromTree(element) ? commons.aria.getRole(element) : null));

/** @type {(element: Element) => boolean} */
const isInline = remembered((element) => /^(inline|contents$|ruby)/.test(styleOf(element).display));

/** @param {Element} element */
const fontSizeOf = (element) => parseFloat(styleOf(element).fontSize);
/** @param {Element} element */
const isBold = (element) => Number(styleOf(element).fontWeight) >= 600;

/** What the author calls an element, in lower-case words. @param {Element} element */
const hintsOf = (element) =>
  `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .toLowerCase();

/** The elements that an attribute names by id. @param {Element} element @param {string} attribute */
function referenced(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return (element.getAttribute(attribute) ?? "").split(/\s+/).flatMap((id) => (id && root.getElementById(id)) || []);
}

const isTopDocument = () => window === window.top && /html/.test(document.contentType) && document.body !== null;

/** @template T @param {Iterable<T>} items @param {(item: T) => unknown} keyOf @returns {T[][]} */
const groupBy = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];
