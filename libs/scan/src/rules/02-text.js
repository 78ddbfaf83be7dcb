// The page's text and the names of its elements.
/* global commons, perRun, remembered, parentOf, childNodesOf, styleOf, isRendered, isInline, within, referenced, HEADINGS */
/* exported tidy, excerpt, wordsOf, vocabulary, passages, passageOf, holderOf, textNodesIn, textOf, nameOf, givenNameOf,
   headingBefore, commonAncestor, isMachineName */

const NOT_TEXT = new Set(["script", "style", "noscript", "template", "desc", "iframe", "textarea", "select"]);

/** @param {string | null | undefined} text */
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {string} text */
const excerpt = (text) => (text.length > 80 ? `${text.slice(0, 79)}…` : text);

/** Lower case and without accents, as word lists are written. @param {string} text @returns {string[]} */
const wordsOf = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/\p{L}+|\p{N}+/gu) ?? [];

/** @param {string} list */
const vocabulary = (list) => new Set(list.trim().split(/\s+/));

/** A file name, an identifier or what a template left unfilled. @param {string} name */
const isMachineName = (name) =>
  /^(undefined|null|NaN|\[object \w+\]|\{\{.*\}\}|\$\{.*\}|[a-z][a-z\d]*(_[a-z\d]+)+)$/.test(name) ||
  /^\S+\.(jpe?g|png|gif|svg|webp|avif|bmp|tiff?|ico)(\?\S*)?$/i.test(name);

/** The element that gives a text node its style. @param {Text} node */
const holderOf = (node) => /** @type {Element} */ (parentOf(node));

/** All rendered text, in reading order. */
const passages = perRun(() => {
  /** @type {Passage[]} */
  const found = [];
  /** @type {Passage | null} */
  let open = null;
  /** @param {Element} element @param {Element} block */
  const visit = (element, block) => {
    if (element.localName === "br") open = null;
    if (NOT_TEXT.has(element.localName) || !(element.firstChild || element.shadowRoot || element.localName === "slot"))
      return;
    const isShown = isRendered(element);
    // What `visibility` hides may hold something visible.
    if (!isShown && !element.checkVisibility()) return;
    const breaks = !isInline(element);
    if (breaks) [open, block] = [null, element];
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const node of childNodesOf(element)) {
      if (node instanceof Element) visit(node, block);
      else if (node instanceof Text && isShown && !isFolded) {
        if (/\S/.test(node.data)) {
          if (!open) found.push((open = { block, nodes: [], text: "", at: found.length }));
          open.nodes.push(node);
        }
        if (open) open.text += node.data;
      }
    }
    if (breaks) open = null;
  };
  if (document.body) visit(document.body, document.body);
  for (const passage of found) passage.text = tidy(passage.text);
  return found;
});

const passagesByNode = perRun(
  () => new Map(passages().flatMap((passage) => passage.nodes.map((node) => [node, passage]))),
);

/** The rendered text nodes that are not blank. @param {Element} element @returns {Text[]} */
function textNodesIn(element, found = /** @type {Text[]} */ ([])) {
  for (const node of childNodesOf(element)) {
    if (node instanceof Element) textNodesIn(node, found);
    else if (node instanceof Text && passagesByNode().has(node)) found.push(node);
  }
  return found;
}

/** The passage in which an element's text begins. @param {Element} element */
const passageOf = (element) => passagesByNode().get(textNodesIn(element)[0]);

/** @type {(element: Element) => string} */
const textOf = remembered((element) =>
  tidy(
    textNodesIn(element)
      .map((node) => node.data)
      .join(" "),
  ),
);

/** For each passage, the last one up to it that is a heading. */
const lastHeadings = perRun(() => {
  /** @type {Passage | undefined} */
  let last;
  return passages().map((passage) => (within(holderOf(passage.nodes[0]), HEADINGS) ? (last = passage) : last));
});

/** @param {Passage} passage */
const headingBefore = (passage) => lastHeadings()[passage.at];

/** @param {Element} first @param {Element} last */
function commonAncestor(first, last) {
  const above = new Set();
  for (let at = /** @type {Element | null} */ (first); at; at = parentOf(at)) above.add(at);
  while (!above.has(last)) last = parentOf(last) ?? first;
  return last;
}

/** The name of an element that is named by its content. @param {Element} element @returns {string} */
function nameFromContent(element) {
  if (element.hasAttribute("aria-labelledby")) return commons.text.accessibleText(element);
  let name = tidy(element.getAttribute("aria-label") ?? element.getAttribute("alt"));
  if (name) return name;
  for (const node of childNodesOf(element)) {
    if (node instanceof Text) name += node.data;
    else if (node instanceof SVGTitleElement) return node.textContent ?? "";
    else if (
      node instanceof Element &&
      node.ariaHidden !== "true" &&
      !NOT_TEXT.has(node.localName) &&
      isRendered(node)
    ) {
      const part = nameFromContent(node);
      name += styleOf(node).display === "inline" && node.firstChild ? part : ` ${part} `;
    }
  }
  return /\S/.test(name) ? name : (element.getAttribute("title") ?? name);
}

/** The name of a group or a landmark, which its content never gives. @param {Element} element */
function givenNameOf(element) {
  const legend = element instanceof HTMLFieldSetElement ? element.querySelector(":scope > legend") : null;
  const labels = referenced(element, "aria-labelledby").map(
    (label) => tidy(label.textContent) || nameFromContent(label),
  );
  return (
    tidy(labels.join(" ")) ||
    tidy(element.ariaLabel) ||
    tidy(legend && nameFromContent(legend)) ||
    tidy(element.getAttribute("title"))
  );
}

/** The accessible name. axe-core's computation is too slow for every link of a page. @type {(element: Element) => string} */
const nameOf = remembered((element) => {
  const isSimple = element.matches("a, img, [role=link], [role=button]:not(input), button, h1, h2, h3, h4, h5, h6");
  return tidy(isSimple ? nameFromContent(element) : commons.text.accessibleText(element));
});
