// Links, their context, and those that share a name.

import { cantTell, failed } from "../finding.js";
import { LINKS } from "./controls.js";
import { languageOf } from "./language.js";
import { once, remembered } from "./look.js";
import { everywhere, firstWordsOf } from "./markup.js";
import { nameOf } from "./name.js";
import { MENUS } from "./navigation.js";
import { isInline } from "./style.js";
import { HEADINGS, headingBefore, holderOf, passageOf, textOf } from "./text.js";
import { all, groupBy, parentOf, referenced, within } from "./tree.js";
import { isExposed, isRendered } from "./visibility.js";
import { eventualNameOf } from "./wording.js";
import { excerpt, faultOfName, isGlyphName, mayNameSubject, tellsSomething, tidy, wordsOf } from "./words.js";
/** @import { Finding } from "../finding.js" */
/** @import { Passage } from "./text.js" */

export const namedLinks = once(() =>
  all("a[href]:not([role]), area[href], [role=link]").filter((link) => isExposed(link) && nameOf(link)),
);
const holdsContext = remembered((/** @type {Element} */ element) => tellsSomething(textOf(element)));
const passageHoldsContext = remembered((/** @type {Passage} */ { text }) => tellsSomething(text));

const CONTEXT_HOLDERS =
  "p, li, [role=listitem], dd, td, th, [role$=cell], figcaption, blockquote, h1, h2, h3, h4, h5, h6";

/** Whether its sentence, paragraph, list items, table or description say more. @param {Element} link */
function hasContext(link) {
  const described = referenced(link, "aria-describedby").map((element) => element.textContent);
  if (tellsSomething(`${described.join(" ")} ${link.getAttribute("title") ?? ""}`)) return true;
  for (let holder = within(link, CONTEXT_HOLDERS); holder; holder = within(parentOf(holder), CONTEXT_HOLDERS)) {
    if (holder.matches("dd") || holdsContext(holder)) return true;
    if (holder.matches("td, [role$=cell]") && holdsContext(parentOf(holder) ?? holder)) return true;
  }
  const passage = passageOf(link);
  return passage ? passageHoldsContext(passage) : holdsContext(parentOf(link) ?? link);
}

/** RGAA, unlike ACT, takes the heading before a link as its context. @param {Element} link */
function followsHeading(link) {
  const passage = passageOf(link) ?? passageOf(parentOf(link) ?? link);
  const heading = passage && headingBefore(passage);
  return heading !== undefined && (passage?.at ?? 0) - heading.at <= 6 && !within(holderOf(heading.nodes[0]), "nav");
}

/** The links whose names say nothing, with how sure it is that their context does not help either. */
export const vagueLinks = once(() =>
  namedLinks().flatMap((link) => {
    const name = nameOf(link);
    const key = faultOfName(name);
    if (!key) return [];
    // No context makes up for a name that cannot be said.
    if (isGlyphName(name)) return [{ link, key, name, inContext: 0.95, mayBeSubject: false }];
    // "More" rightly names what opens the rest of a menu, and "Download" a section of a site.
    const isEntry = key !== "symbol" && key !== "machine" && wordsOf(name).length === 1 && within(link, MENUS);
    // In code, a sign or a small word is the name of something.
    if (isEntry || link.matches("[aria-haspopup], [aria-expanded], :is(code, pre) *, :has(code)")) return [];
    const isExplained = hasContext(link);
    // A sentence may speak of a sign, or of "null".
    const isTerm = isExplained && !/^(\[object|\{\{)/.test(name);
    const mayBeSubject = key === "format" || (key === "vague" ? mayNameSubject(name, languageOf(link)) : isTerm);
    const sure = mayBeSubject ? 0.6 : key === "machine" ? 0.95 : key === "vague" ? 0.85 : 0.8;
    const inContext =
      key === "machine" ? sure : isExplained ? 0 : key !== "symbol" && followsHeading(link) ? 0.4 : sure;
    return [{ link, key, name: excerpt(name), inContext, mayBeSubject }];
  }),
);

/** Where a link leads, without what leaves the resource the same. @param {Element} link */
function destinationOf(link) {
  const written =
    link.getAttribute("href") ?? link.getAttribute("onclick")?.match(/location(?:\.href)?\s*=\s*['"]([^'"]+)/)?.[1];
  const url = written && !written.startsWith("#") ? URL.parse(written, document.baseURI) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return null;
  const query = new Map(
    [...url.searchParams].filter(
      ([name]) => !/^(utm_|mtm_|pk_|at_|xtor|ref|src|source|from|origin|.*clid$|session)/i.test(name),
    ),
  );
  const site = url.hostname.replace(/^www\./, "");
  return { site, path: url.pathname.replace(/\/(index\.\w+)?$/, ""), query };
}

/**
 * Two addresses may serve one page, and nothing is fetched: only how they differ is known.
 * @param {Element[]} links @returns {Finding | undefined}
 */
export function judgeNamesakes(links) {
  const placed = links.flatMap((link) => {
    const destination = destinationOf(link);
    return destination ? { link, ...destination } : [];
  });
  const [first] = placed;
  const other =
    placed.find(({ site }) => site !== first.site) ??
    placed.find(
      ({ path, query }) =>
        path === first.path && [...query].some(([name, value]) => (first.query.get(name) ?? value) !== value),
    );
  if (!other && placed.every(({ path }) => path === first.path)) return;
  const measured = { name: excerpt(nameOf(first.link)), count: placed.length };
  const finding = other ? failed(first.link, "differ", 0.6, measured) : cantTell(first.link, "differ", measured);
  return { ...finding, related: placed.slice(1).map(({ link }) => link) };
}

export const namesakes = once(() =>
  groupBy(namedLinks(), (link) => nameOf(link).toLowerCase()).filter(
    (links) => links.length > 1 && !faultOfName(nameOf(links[0])),
  ),
);

/** What two links must share to have one context. @param {Element} link */
function contextOf(link) {
  const description = tidy(link.getAttribute("aria-describedby") ?? link.getAttribute("title"));
  let block = parentOf(link);
  while (block && isInline(block)) block = parentOf(block);
  return description || (within(link, CONTEXT_HOLDERS) ?? block);
}

export const namesakesInContext = once(() =>
  namesakes()
    .flatMap((links) => groupBy(links, contextOf).map(judgeNamesakes))
    .filter((found) => found !== undefined),
);

/** For each link, the last heading written before it. */
const headingsOfLinks = once(() => {
  /** @type {Element | undefined} */
  let heading;
  return new Map(
    everywhere(`${HEADINGS}, ${LINKS}`).map((one) => [one, one.matches(HEADINGS) ? (heading = one) : heading]),
  );
});

/** With another role, an anchor is a scripted component and no longer a link. @param {Element} link */
export const isRealLink = (link) => link.matches(":not([role]), [role~=link]");

/** @param {Element} link */
export const linkFacts = (link) => ({
  name: eventualNameOf(link),
  href: link.getAttribute("href"),
  context: firstWordsOf(link.closest("p, li, td, th")),
  heading: firstWordsOf(headingsOfLinks().get(link)),
  newWindow: link.matches("[target=_blank]"),
  hidden: !isRendered(link),
});
