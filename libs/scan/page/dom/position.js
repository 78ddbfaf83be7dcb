// Where an element is, in terms that outlast a change of text, of data and of generated names.

import { once, remembered } from "./look.js";
import { NOT_TEXT } from "./text.js";
import { childNodesOf, childrenOf, lineage, parentOf } from "./tree.js";
import { tidy } from "./words.js";

const MAX_LINEAGE = 16;
const MAX_CLASSES = 3;
const MAX_NAME = 40;
const MAX_TEXTS = 3000;
const MAX_TEXT = 200;
/** Of the texts on one side of an element, those that are looked at and those that are kept. */
const [REACH, MAX_MARKS] = [40, 3];
/** A shorter text, such as a figure or a unit, comes and goes with the data. */
const HAS_WORD = /\p{L}{3}|[\p{sc=Han}\p{sc=Hangul}]{2}/u;
const ITEM = "tr, li, [role=row], [role=listitem], [role=option], [role=treeitem]";

/** @param {string | null} name */
const isPlainName = (name) => name !== null && name.length <= MAX_NAME && /^[\w-]+$/.test(name);

/** As `tag[role]#id.class`. @type {(element: Element) => string} */
const nameOf = remembered((element) => {
  const [role, id] = ["role", "id"].map((attribute) => element.getAttribute(attribute));
  const classes = [...element.classList].filter(isPlainName).slice(0, MAX_CLASSES);
  const parts = [element.localName, isPlainName(role) ? `[${role}]` : "", isPlainName(id) ? `#${id}` : ""];
  return [...parts, ...classes.map((name) => `.${name}`)].join("").toWellFormed();
});

/** @param {Element} element */
const kindOf = (element) => `${element.localName}.${element.classList[0] ?? ""}`;

/** For each child, its place among those of its tag. */
const ranksIn = remembered((/** @type {Element} */ parent) => {
  const [ranks, counts] = [new Map(), new Map()];
  for (const child of childrenOf(parent)) {
    counts.set(child.localName, (counts.get(child.localName) ?? 0) + 1);
    ranks.set(child, counts.get(child.localName));
  }
  return ranks;
});

/** @param {Element} element @returns {number} */
function rankOf(element) {
  const parent = parentOf(element);
  return (parent && ranksIn(parent).get(element)) ?? 1;
}

/** Whether a loop over data is likely to have made it. Paragraphs, and a row of icon buttons, are written by hand. @param {Element} element */
function isItem(element) {
  if (element.matches(ITEM)) return true;
  const isComponent = element.classList.length > 0 || element.localName.includes("-") || element.matches("article");
  const showsData = Boolean(element.textContent?.trim() || element.matches("img, :has(img)") || element.shadowRoot);
  const isBesideItsLike = [element.previousElementSibling, element.nextElementSibling].some(
    (sibling) => sibling && kindOf(sibling) === kindOf(element),
  );
  return isBesideItsLike && isComponent && showsData && !element.matches("p");
}

/** The texts that the page has only once, in order, and how many of them precede the start and the end of each element. */
const reading = once(() => {
  /** @type {string[]} */
  const texts = [];
  /** @type {Map<Element, [start: number, end: number]>} */
  const spans = new Map();
  /** @param {Element} element */
  const visit = (element) => {
    const start = texts.length;
    const isTyped = element instanceof HTMLElement && element.isContentEditable;
    for (const node of NOT_TEXT.has(element.localName) || isTyped ? [] : childNodesOf(element)) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text && HAS_WORD.test(node.data)) texts.push(tidy(node.data).slice(0, MAX_TEXT));
    }
    spans.set(element, [start, texts.length]);
  };
  visit(document.body ?? document.documentElement);

  const repeats = Map.groupBy(texts, (text) => text);
  /** @type {string[]} */
  const single = [];
  const singleBefore = texts.map((text) =>
    repeats.get(text)?.length === 1 ? single.push(text.toWellFormed()) - 1 : single.length,
  );
  singleBefore.push(single.length);
  /** @param {Element} element */
  const spanOf = (element) => spans.get(element)?.map((place) => singleBefore[place]);
  return { single, spanOf };
});

export const singleTexts = () => reading().single.slice(0, MAX_TEXTS);

/** The nearest, and in case that is reworded a few more, without figures. @param {string[]} texts From the nearest. */
const marks = (texts) => texts.filter((text, place) => place === 0 || !/\d/.test(text)).slice(0, MAX_MARKS);

/** @param {Element} element */
export function positionOf(element) {
  const isAround = (/** @type {Element} */ one) => one === element || !one.matches("html, body, slot");
  const line = lineage(element).filter(isAround).slice(0, MAX_LINEAGE);
  const item = line.findIndex(isItem);
  const { single, spanOf } = reading();
  const [start, end] = element.matches("body") ? [] : (spanOf(element) ?? []);
  return {
    lineage: line.map(nameOf),
    ranks: line.map(rankOf),
    item: item < 0 ? null : item,
    textsBefore: start === undefined ? [] : marks(single.slice(Math.max(start - REACH, 0), start).reverse()),
    textInside: start < end ? single[start] : undefined,
    textsAfter: end === undefined ? [] : marks(single.slice(end, end + REACH)),
  };
}
