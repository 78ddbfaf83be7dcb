// Which elements HTML lets each one hold.

import { vocabulary } from "./words.js";

const ANYWHERE = vocabulary("script template");
const PHRASING =
  vocabulary(`a abbr area audio b bdi bdo br button canvas cite code data datalist del dfn em embed i iframe
  img input ins kbd label link map mark math meta meter noscript object output picture progress q ruby s samp select slot
  small span strong sub sup svg textarea time u var video wbr`);
const BLOCKS =
  vocabulary(`address article aside blockquote details dialog div dl fieldset figure footer form h1 h2 h3 h4
  h5 h6 header hgroup hr main menu nav ol p pre search section table ul`);
const HOLDS_BLOCKS =
  vocabulary(`address article aside blockquote body caption dd details dialog div dt fieldset figcaption
  figure footer form header li main nav search section td th`);
const HOLDS_PHRASING =
  vocabulary(`abbr b bdi bdo button cite code data dfn em h1 h2 h3 h4 h5 h6 i kbd label mark meter output
  p pre progress q s samp small span strong sub sup time u var`);
/** They hold whatever their own parent may. */
const TRANSPARENT = "a, del, ins, map, slot, object, canvas, audio, video, noscript";

/** The elements that hold only these, or these beside what their kind holds. @type {Record<string, string | undefined>} */
const OWN_CHILDREN = {
  ul: "li",
  ol: "li",
  menu: "li",
  dl: "dt, dd, div",
  table: "caption, colgroup, thead, tbody, tfoot, tr",
  colgroup: "col",
  thead: "tr",
  tbody: "tr",
  tfoot: "tr",
  tr: "td, th",
  select: "option, optgroup, hr",
  optgroup: "option",
  datalist: "option",
  picture: "source, img",
  audio: "source, track",
  video: "source, track",
  fieldset: "legend:first-child",
  details: "summary:first-child",
  figure: "figcaption:is(:first-child, :last-child)",
  legend: "h1, h2, h3, h4, h5, h6",
  summary: "h1, h2, h3, h4, h5, h6",
};
const ONLY_OWN = vocabulary("ul ol menu dl table thead tbody tfoot tr");

/** What some ancestor forbids, however deep it lies. */
const FORBIDDEN = `:is(a, button) :is(a, button, select, textarea, label, details, iframe, [tabindex], input:not([type=hidden])),
  form form, label label, :is(header, footer, address, dt, th) :is(header, footer), caption table,
  :is(address, dt, th) :is(article, aside, nav, section, h1, h2, h3, h4, h5, h6), address address,
  :not(html, body, div, form) main`;

/** The element whose content model applies to this one's children. @param {Element | null} parent */
function governorOf(parent) {
  while (parent?.matches(TRANSPARENT)) parent = parent.parentElement;
  return parent;
}

/** @param {Element} element @returns {boolean | undefined} Nothing if this table cannot tell. */
function isAllowed(element) {
  const [name, parent] = [element.localName, element.parentElement];
  if (!parent || parent.closest("svg, math") || ANYWHERE.has(name)) return true;
  const own = parent.matches("dl > div") ? "dt, dd" : OWN_CHILDREN[parent.localName];
  if (own && element.matches(own)) return true;
  const isBlock = BLOCKS.has(name);
  const isPhrasing = PHRASING.has(name) || name.includes("-");
  if (!isBlock && !isPhrasing) return undefined;
  if (ONLY_OWN.has(parent.localName)) return name.includes("-") || name === "slot" ? undefined : false;
  const governor = governorOf(parent)?.localName ?? "";
  if (HOLDS_BLOCKS.has(governor) && !parent.matches("dl > div")) return true;
  if (HOLDS_PHRASING.has(governor) || governor === "legend" || governor === "summary") return isPhrasing;
  return governor.includes("-") && isPhrasing ? true : undefined;
}

/** @param {Element} element */
export const isMisnested = (element) =>
  isAllowed(element) === false ||
  element.matches(":is(a[href], button) :is(a[href], button, select, textarea, input:not([type=hidden]))");

/** @param {Element} element */
export const isNestingUnproven = (element) => !isAllowed(element) || element.matches(FORBIDDEN);
