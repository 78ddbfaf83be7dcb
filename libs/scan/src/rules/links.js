// Link names that do not say where the link leads.
/* global defineRule, perRun, remembered, all, parentOf, within, isExposed, isInline, referenced, groupBy, nameOf, textOf,
   tidy, excerpt, wordsOf, vocabulary, passageOf, headingBefore, isMachineName, holderOf */
/* exported isSymbolName */

/** Words that point without naming. A name is vague when it has one, and nothing else but fillers. */
const POINTING_WORDS = vocabulary(`here more click link go details this see view read reading learn
  ici plus cliquez cliquer clic lien detail suite voir lire savoir consulter decouvrir decouvrez davantage
  hier mehr klicken weiterlesen aqui mas leer qui`);
const FORMAT_WORDS = vocabulary(`html pdf epub doc docx odt ods xls xlsx csv rtf txt zip xml json plain
  download telecharger telechargez telechargement brut`);
const LINK_FILLERS = vocabulary(`a the to for on in out of it and please now find show get continue follow further full
  info infos information informations page text texte file fichier document version format article kb mb ko mo
  en d de du le la les l ce cet cette sur pour au y afficher continuer lecture erfahren ver haga`);

/** Punctuation or arrows alone. @param {string} name */
const isSymbolName = (name) => /^[\p{P}\p{Sm}\p{Co}\u2190-\u21ff\u25a0-\u25ff☰✕✖✗❮❯\s]+$/u.test(name);

/** @param {string} word */
const isTelling = (word) => !POINTING_WORDS.has(word) && !FORMAT_WORDS.has(word) && !LINK_FILLERS.has(word);

/** @param {string} name @returns {"vague" | "format" | "symbol" | "machine" | undefined} */
function faultOfName(name) {
  if (name.length > 50) return;
  if (isSymbolName(name)) return "symbol";
  if (/^(undefined|null|\[object|\{\{)/.test(name) && isMachineName(name)) return "machine";
  const words = wordsOf(name.replace(/\d[\d.,]*\s*[km][bo]\b/i, ""));
  if (words.some(isTelling)) return;
  if (words.some((word) => FORMAT_WORDS.has(word))) return "format";
  if (words.some((word) => POINTING_WORDS.has(word))) return "vague";
}

const namedLinks = perRun(() =>
  all("a[href]:not([role]), area[href], [role=link]").filter((link) => isExposed(link) && nameOf(link)),
);

/** @param {string} text */
const tellsSomething = (text) =>
  wordsOf(text.slice(0, 2000)).some((word) => isTelling(word) && (word.length > 1 || word > "\u024f"));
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
const vagueLinks = perRun(() =>
  namedLinks().flatMap((link) => {
    const key = faultOfName(nameOf(link));
    // "More" rightly names what opens the rest of a menu, and "Download" a section of a site.
    const isEntry =
      key !== "symbol" &&
      key !== "machine" &&
      wordsOf(nameOf(link)).length === 1 &&
      within(link, "nav, [role=navigation]");
    // In code, a sign or a small word is the name of something.
    if (!key || isEntry || link.matches("[aria-haspopup], [aria-expanded], :is(code, pre) *, :has(code)")) return [];
    const sure = { vague: 0.85, format: 0.65, symbol: 0.8, machine: 0.95 }[key];
    const inContext =
      key === "machine" ? sure : hasContext(link) ? 0 : key !== "symbol" && followsHeading(link) ? 0.4 : sure;
    return [{ link, key, inContext, name: excerpt(nameOf(link)) }];
  }),
);

defineRule("link-purpose", function* () {
  for (const { link, key, inContext, name } of vagueLinks())
    if (inContext) yield [link, { key, confidence: inContext, name }];
});

defineRule("link-purpose-alone", function* () {
  for (const { link, key, inContext, name } of vagueLinks()) {
    const confidence = tellsSomething(link.title) ? 0.6 : key === "format" ? 0.75 : 0.9;
    if (inContext < 0.5) yield [link, { key: "needsContext", confidence, name }];
  }
  for (const link of namedLinks()) {
    const name = nameOf(link);
    const refersBack =
      /^(this|that|these|ce|cet|cette|ces) \p{Ll}+$/u.test(name) &&
      !/ (week|month|year|semaine|mois|année|soir)$/.test(name);
    if (refersBack && !faultOfName(name)) yield [link, { key: "needsContext", confidence: 0.7, name }];
  }
});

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
 * @param {Element[]} links @returns {[Element, Suspicion] | undefined}
 */
function judgeNamesakes(links) {
  const placed = links.flatMap((link) => ((to) => (to ? [{ link, ...to }] : []))(destinationOf(link)));
  const [first] = placed;
  const other =
    placed.find(({ site }) => site !== first.site) ??
    placed.find(
      ({ path, query }) =>
        path === first.path && [...query].some(([name, value]) => (first.query.get(name) ?? value) !== value),
    );
  const elsewhere = other ?? placed.find(({ path }) => path !== first.path);
  if (!elsewhere) return;
  const related = placed.slice(1).map(({ link }) => link);
  return [
    first.link,
    { key: "differ", confidence: other ? 0.6 : 0.45, name: excerpt(nameOf(first.link)), count: placed.length, related },
  ];
}

const namesakes = perRun(() =>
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

const namesakesInContext = perRun(() =>
  namesakes()
    .flatMap((links) => groupBy(links, contextOf).map(judgeNamesakes))
    .filter((found) => found !== undefined),
);

defineRule("link-same-name", function* () {
  yield* namesakesInContext();
});

defineRule("link-same-name-alone", function* () {
  const reported = new Set(namesakesInContext().map(([link]) => link));
  for (const links of namesakes()) {
    const found = judgeNamesakes(links);
    if (found && !reported.has(found[0])) yield found;
  }
});

defineRule("link-target", function* () {
  for (const link of namedLinks()) {
    const [, id] = link.getAttribute("href")?.match(/^#([\p{L}][\p{L}\p{N}_.:-]*)$/u) ?? [];
    if (!id || id.toLowerCase() === "top" || document.getElementById(id) || document.getElementsByName(id).length > 0)
      continue;
    // A script may take the fragment for a route, or for what to open.
    const isScripted = link
      .getAttributeNames()
      .some((name) =>
        /^(on|aria-(controls|expanded|haspopup)|data-.*(toggle|target|action|open|modal|tab|slide|route|box))/.test(
          name,
        ),
      );
    if (!isScripted) yield [link, { key: "nowhere", confidence: 0.6, id: excerpt(id) }];
  }
});

const WINDOW_WORDS = /\b(windows?|tabs?|external|fenetres?|onglets?|externe|fenster|ventana|pestana|finestra|scheda)\b/;

defineRule("link-new-window", function* () {
  for (const link of namedLinks()) {
    if (link.getAttribute("target")?.toLowerCase() !== "_blank") continue;
    const generated = getComputedStyle(link, "::after").content;
    const said = [
      nameOf(link),
      link.title,
      generated,
      ...referenced(link, "aria-describedby").map(({ textContent }) => textContent),
    ];
    if (!WINDOW_WORDS.test(wordsOf(said.join(" ")).join(" ")))
      yield [link, { key: "unannounced", confidence: 0.6, name: excerpt(nameOf(link)) }];
  }
});
