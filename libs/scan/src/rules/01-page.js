// What the rules ask of the page. Every answer is worked out once a run.
/* global commons, utils, perRun, remembered */
/* exported all, parentOf, childNodesOf, childrenOf, within, styleOf, boxOf, textBoxOf, isRendered, isExposed, isSeen,
   roleOf, nameOf, textOf, textNodesIn, seenTextNodes, blockOf, isInline, referenced, isTopDocument, groupBy, tidy,
   excerpt, CONTROLS, HEADINGS */

const CONTROLS =
  "a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=tab], [role=option], " +
  "[role^=menuitem], [role=checkbox], [role=radio], [role=switch], [role=treeitem], [role=combobox]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const NOT_TEXT = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "iframe", "textarea"]);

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

/** @param {string | null | undefined} text */
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {string} text */
const excerpt = (text) => (text.length > 80 ? `${text.slice(0, 79)}…` : text);

/** The accessible name. @type {(element: Element) => string} */
const nameOf = remembered((element) => {
  // Plain text is by far the commonest case, and the full computation is slow.
  const isPlain = element.childElementCount === 0 && !element.shadowRoot && element.matches(PLAINLY_NAMED);
  return (isPlain && tidy(element.textContent)) || tidy(commons.text.accessibleText(element));
});
const PLAINLY_NAMED = ":is(a, h1, h2, h3, h4, h5, h6, button:not([id])):not([aria-label], [aria-labelledby], [role])";

/** The rendered text nodes that are not blank, in reading order. @param {Element} element @returns {Text[]} */
function textNodesIn(element, found = /** @type {Text[]} */ ([])) {
  if (NOT_TEXT.has(element.localName)) return found;
  for (const node of childNodesOf(element)) {
    if (node instanceof Element) textNodesIn(node, found);
    else if (node instanceof Text && /\S/.test(node.data) && isRendered(element)) found.push(node);
  }
  return found;
}

const seenTextNodes = perRun(() => (document.body ? textNodesIn(document.body) : []));

const textOf = remembered((/** @type {Element} */ element) =>
  tidy(textNodesIn(element).map((node) => node.data).join(" ")),
);

const isInline = remembered((/** @type {Element} */ element) => /^(inline|contents|ruby)$/.test(styleOf(element).display));

/** The element whose lines this one is laid out in: itself, unless it is inline. @type {(element: Element) => Element} */
const blockOf = remembered((element) => {
  const parent = parentOf(element);
  return parent && isInline(element) ? blockOf(parent) : element;
});

/** The elements that an attribute names by id. @param {Element} element @param {string} attribute */
function referenced(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return tidy(element.getAttribute(attribute)).split(" ").flatMap((id) => (id && root.getElementById(id)) || []);
}

const isTopDocument = () => window === window.top && /html/.test(document.contentType) && document.body !== null;

/** @template T @param {Iterable<T>} items @param {(item: T) => unknown} keyOf @returns {T[][]} */
const groupBy = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];
