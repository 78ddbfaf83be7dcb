// Fills the HTML report from its data, and filters it. Text from a scanned page only ever becomes a text node.
(() => {
  "use strict";

  /** @typedef {[page: number, x: number, y: number, width: number, height: number]} Spot */
  /** @typedef {{text: string, lang: string}} Message */
  /**
   * @typedef {{label: string, title: string, url: string | null, scanned: boolean, isRedirected: boolean,
   *   gaps: [kind: string, message: Message][], notes: Message[]}} Page
   */
  /** @typedef {[singular: string, plural: string]} Noun */
  /**
   * @typedef {object} Fault
   * @property {string} selector
   * @property {number} component
   * @property {number[]} pages
   * @property {Record<number, number>} [countedOn] For a page that repeats it under other conditions, the first.
   * @property {string} [fingerprint]
   * @property {string[]} [places]
   * @property {string | null} [state]
   * @property {string | null} [steps]
   * @property {string | null} [around]
   * @property {string | null} [colour]
   * @property {string} [source]
   * @property {string} [summary]
   * @property {string | null} [fix]
   * @property {string | null} [waiver]
   * @property {Spot[]} [spots]
   * @property {string | null} [noPicture]
   */
  /**
   * @typedef {Record<"finding" | "element" | "page" | "known" | "alike", Noun> &
   *   Record<"on" | "onPage" | "clean" | "partly" | "redirected" | "noted" | "noPage" | "printed", string> &
   *   {newFinding: Noun | null, impacts: Record<string, string>}} Words
   */

  const IMPACTS = ["critical", "serious", "moderate", "minor"];
  const FIRST_ELEMENTS = 5;
  const FIRST_PAGES = 10;
  const MORE = 25;
  const MAX_LISTED_PAGES = 1000;
  const CHANGES = ["open", "fixed"];

  /** @type {(selector: string, within?: ParentNode) => HTMLElement} */
  const one = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));
  /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
  const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  /** @type {(name: string, text: string, properties?: object) => HTMLElement} */
  const make = (name, text, properties) =>
    Object.assign(document.createElement(name), { textContent: text }, properties);
  /** @param {string} template */
  const copyOf = (template) =>
    one("li", document.importNode(/** @type {HTMLTemplateElement} */ (one(template)).content, true));

  /** @type {{words: Words, pages: Page[], groups: Fault[][]}} */
  const { words, pages, groups } = JSON.parse(one("#data").textContent ?? "");
  const language = document.documentElement.lang;
  const numbers = new Intl.NumberFormat(language);
  const plurals = new Intl.PluralRules(language);
  /** @type {(count: number, noun: Noun) => string} */
  const counted = (count, noun) => `${numbers.format(count)} ${noun[plurals.select(count) === "one" ? 0 : 1]}`;

  const form = /** @type {HTMLFormElement} */ (one("#filters"));
  const ruleField = /** @type {HTMLSelectElement} */ (one("#rule"));
  const pageField = /** @type {HTMLInputElement} */ (one("#page"));
  /** Whether each page passes the filter. */
  let chosen = pages.map(() => true);
  /** Every list is then drawn whole, and only its first elements in full. */
  let isPrinting = false;

  /**
   * A list that is drawn a few items at a time.
   * @template T
   * @param {HTMLElement} list
   * @param {HTMLElement} button
   * @param {number} first
   * @param {(item: T, place: number) => HTMLElement} draw
   */
  function lazyList(list, button, first, draw) {
    /** @type {T[]} */
    let items = [];
    /** @param {number} count */
    const extend = (count) => {
      const from = list.childElementCount;
      const rows = items.slice(from, from + count).map((item, place) => draw(item, from + place));
      for (const row of rows) list.append(row);
      button.hidden = list.childElementCount >= items.length;
      return rows[0];
    };
    button.addEventListener("click", () => extend(MORE)?.focus());
    return {
      /** @param {T[]} next */
      set(next) {
        items = next;
        list.replaceChildren();
      },
      start: () => void (list.childElementCount || extend(isPrinting ? Infinity : first)),
    };
  }

  /** @param {number} page */
  function pageLink(page) {
    const { label, url } = pages[page];
    return url ? make("a", label, { href: url, translate: false }) : make("span", label);
  }

  /** Without the indentation that the element had in its page. @param {string | null | undefined} markup */
  function outdented(markup) {
    const [first, ...rest] = (markup ?? "").split("\n").filter((line) => line.trim());
    const indent = Math.min(...rest.map((line) => line.search(/\S/)));
    return [first, ...rest.map((line) => line.slice(indent))].join("\n");
  }

  /** The fix, with what the element's markup lacks marked. @type {(fix: string, source: string) => (Node | string)[]} */
  const marked = (fix, source) =>
    fix.split(/(<!--[^]*?-->|[\w:-]+="[^"]*"|<\/?[\w-]+|>)/).map((token) => {
      if (token.startsWith("<!--")) return make("span", token, { className: "quiet" });
      return token.split(/\s+/).every((word) => source.includes(word)) ? token : make("mark", token);
    });

  /** For paper: its selector and its pages. @param {Fault} fault */
  function drawLine(fault) {
    const item = make("li", "", { className: "line" });
    const on = fault.pages.length > 1 ? counted(fault.pages.length, words.page) : pages[fault.pages[0]].label;
    item.append(make("code", fault.selector), ` ${words.on} ${on}`);
    return item;
  }

  /** Its first element in full, and the others behind a disclosure. @param {Fault[]} faults @param {number} place */
  function drawComponent([first, ...others], place) {
    const item = drawFault(first, !isPrinting || place < FIRST_ELEMENTS, others.length > 0);
    if (others.length === 0) return item;
    const alike = /** @type {HTMLDetailsElement} */ (one(".alike", item));
    one("summary", alike).textContent = counted(others.length, words.alike);
    /** @param {Fault} fault */
    const draw = (fault) => (isPrinting ? drawLine(fault) : drawFault(fault, true, false));
    const list = lazyList(one("ol", alike), one(".more", alike), FIRST_ELEMENTS, draw);
    list.set(others);
    alike.addEventListener("toggle", () => alike.open && list.start());
    alike.open = isPrinting;
    if (isPrinting) list.start();
    return item;
  }

  /** @param {Fault} fault @param {boolean} hasPicture @param {boolean} hasRepeats */
  function drawFault(fault, hasPicture, hasRepeats) {
    const item = copyOf("#element");
    item.dataset.component = String(fault.component);
    if (!hasRepeats) one(".alike", item).remove();
    /** @type {(part: string, slot: string, ...content: (Node | string | null | undefined)[]) => void} */
    const fill = (part, slot, ...content) => {
      const element = one(part, item);
      if (content.some(Boolean)) (slot ? one(slot, element) : element).append(...content.map((it) => it ?? ""));
      else element.remove();
    };
    fill("h4", "code", fault.selector);
    fill(".written", "code", fault.places?.join(", "));
    fill(".state", "span", fault.state);
    fill(".steps", "code", fault.steps);
    fill(".around", "span", fault.around);
    fill(".colour", "code", fault.colour);
    fill(".reason", "span", fault.waiver);
    fill(".source", "code", outdented(fault.source));
    fill(".fix", "code", ...marked(outdented(fault.fix), fault.source ?? ""));
    // axe-core indents each check under a line that says how many to mend. A long list of them is folded.
    const lines = (fault.summary ?? "").split("\n").filter((line) => line.trim());
    one(".wrong", item).toggleAttribute("open", lines.length <= 2 || !fault.fix);
    fill(".wrong", "div", ...lines.map((line) => make("p", line, { className: line.startsWith(" ") ? "check" : "" })));
    fill(".fingerprint", "code", fault.fingerprint);
    if (fault.spots) one(".bare", item).remove();

    const shared = one(".shared", item);
    if (fault.pages.length === 1) {
      fill(".where", "", `${words.onPage} `, pageLink(fault.pages[0]));
      shared.remove();
    } else {
      fill(".where", "");
      fill(".shared", "summary", `${words.onPage} ${counted(fault.pages.length, words.page)}`);
      const listPages = () => {
        const list = one("ul", shared);
        for (const page of fault.pages.slice(0, MAX_LISTED_PAGES))
          list.appendChild(make("li", "")).append(pageLink(page));
        if (fault.pages.length > MAX_LISTED_PAGES) list.append(make("li", "…"));
      };
      shared.addEventListener("toggle", listPages, { once: true });
    }

    const spot = fault.spots?.find(([page]) => chosen[page]);
    const button = one(".shot", item);
    fill(".no-shot", "span", spot ? null : fault.noPicture);
    if (spot && hasPicture) {
      document.dispatchEvent(new CustomEvent("picture", { detail: { button, spot, label: pages[spot[0]].label } }));
      button.append(make("span", ` (${fault.selector})`, { className: "unseen" }));
    } else {
      button.remove();
    }
    return item;
  }

  /** @param {{page: Page, counts: number[], known: number} | null} row Null stands for no page at all. */
  function drawPage(row) {
    if (!row) return make("li", words.noPage);
    const item = copyOf("#page-row");
    const button = one("button", item);
    button.textContent = row.page.label;
    button.addEventListener("click", () => {
      pageField.value = row.page.label;
      form.dispatchEvent(new Event("input"));
      one("#open").focus();
    });
    one(".quiet", item).textContent = row.page.title;
    const badges = IMPACTS.flatMap((impact, rank) => {
      const text = `${words.impacts[impact]} ${numbers.format(row.counts[rank])}`;
      return row.counts[rank] ? [make("span", text, { className: `badge ${impact}` }), " "] : [];
    });
    if (row.known) badges.push(make("span", counted(row.known, words.known), { className: "badge" }), " ");
    // A page that was not seen as it was meant is never called clean.
    const { gaps, notes, isRedirected } = row.page;
    const caveats = [gaps.length && words.partly, isRedirected ? words.redirected : notes.length && words.noted];
    for (const caveat of caveats.filter(Boolean))
      badges.push(make("span", `${caveat}`, { className: "badge moderate" }), " ");
    const lines = one(".gaps", item);
    for (const [kind, { text, lang }] of gaps)
      lines.appendChild(make("li", "")).append(make("strong", kind), " ", make("span", text, { lang }));
    for (const { text, lang } of notes) lines.append(make("li", text, { lang }));
    if (!lines.childElementCount) lines.remove();
    one(".counts", item).append(...(badges.length ? badges : [make("span", words.clean, { className: "badge" })]));
    return item;
  }

  const pageList = lazyList(one("#page-list"), one("#more-pages"), FIRST_PAGES, drawPage);
  const rules = all(".rule").map((element, place) => {
    const card = /** @type {HTMLDetailsElement} */ (element);
    const list = lazyList(one(".elements", card), one(".more", card), FIRST_ELEMENTS, drawComponent);
    card.addEventListener("toggle", () => card.open && list.start());
    return { card, list, faults: groups[place], standing: card.parentElement?.dataset.standing ?? "" };
  });

  /** A page's whole label chooses that page alone; other text, every page that has it. */
  function choosePages() {
    const wanted = pageField.value.trim();
    const exact = pages.map(({ label, url }) => wanted === label || wanted === url);
    if (exact.includes(true)) return exact;
    return pages.map(({ label, title }) => `${label}\n${title}`.toLowerCase().includes(wanted.toLowerCase()));
  }

  /** Without case or accents. @param {string} text */
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

  /** Gives whether a fault of this rule has every word that is searched for. @param {HTMLElement} card */
  function searchIn(card) {
    const wanted = folded(String(new FormData(form).get("search")))
      .split(/\s+/)
      .filter(Boolean);
    const ofRule = `${card.dataset.rule} ${one("h3", card).textContent}`;
    return (/** @type {Fault} */ { selector, source, summary, places, around, colour, state, waiver, fingerprint }) => {
      const texts = wanted.length
        ? [ofRule, selector, source, summary, places, around, colour, state, waiver, fingerprint]
        : [];
      const text = folded(texts.join("\n"));
      return wanted.every((word) => text.includes(word));
    };
  }

  /** @param {Fault[]} faults In the order of their components. */
  function byComponent(faults) {
    /** @type {Map<number, Fault[]>} */
    const components = new Map();
    for (const fault of faults)
      components.get(fault.component)?.push(fault) ?? components.set(fault.component, [fault]);
    return [...components.values()];
  }

  function filter() {
    const choices = new FormData(form);
    const impacts = choices.getAll("impact");
    /** @param {string} standing */
    const isInView = (standing) => !choices.has("changes") || CHANGES.includes(standing);
    chosen = choosePages();
    const rows = pages.map((page) => ({ page, counts: [0, 0, 0, 0], known: 0 }));
    /** @type {Record<string, number>} */
    const tallies = Object.fromEntries(all("[data-standing]").map((section) => [section.dataset.standing, 0]));
    let elements = 0;
    for (const { card, list, faults, standing } of rules) {
      const { impact = "", rule } = card.dataset;
      const wanted = isInView(standing) && impacts.includes(impact) && ["", rule].includes(ruleField.value);
      const shown = wanted
        ? faults.filter((fault) => fault.pages.some((page) => chosen[page])).filter(searchIn(card))
        : [];
      const findings = shown.flatMap((fault) => fault.pages.filter((page) => chosen[page]));
      const repeats = shown.flatMap(({ pages, countedOn }) =>
        pages.filter((page) => chosen[page] && countedOn && chosen[countedOn[page]]),
      );
      tallies[standing] += findings.length - repeats.length;
      elements += shown.length;
      for (const page of findings) {
        if (standing === "open") rows[page].counts[IMPACTS.indexOf(impact)]++;
        if (standing === "known") rows[page].known++;
      }
      card.hidden = shown.length === 0;
      const extent = [counted(shown.length, words.element), words.on, counted(new Set(findings).size, words.page)];
      one(".extent", card).textContent = extent.join(" ");
      list.set(byComponent(shown));
      if (card.open) list.start();
    }
    for (const note of all(".unmatched")) note.hidden = tallies[note.parentElement?.dataset.standing ?? ""] > 0;
    for (const section of all("[data-standing]")) section.hidden = !isInView(section.dataset.standing ?? "");

    // A page on which the chosen rules found nothing may have other findings, so it is left out, not called clean.
    const everyRule =
      impacts.length === IMPACTS.length && !ruleField.value && !choices.get("search") && !choices.has("changes");
    const isAffected = (/** @type {typeof rows[0]} */ row) => row.known > 0 || row.counts.some(Boolean);
    const listed = rows.filter((row, page) => chosen[page] && row.page.scanned && (everyRule || isAffected(row)));
    listed.sort((a, b) => b.counts.map((count, rank) => count - a.counts[rank]).find(Boolean) ?? b.known - a.known);
    pageList.set(listed.length ? listed : [null]);
    pageList.start();

    for (const [id, count] of Object.entries({ ...tallies, pages: listed.length })) {
      one(`[data-tally=${id}]`).textContent = numbers.format(count);
    }
    const totals = [
      counted(tallies.open, words.newFinding ?? words.finding),
      tallies.known && counted(tallies.known, words.known),
    ];
    const status = `${totals.filter(Boolean).join(", ")} ${words.on} ${counted(listed.filter(isAffected).length, words.page)}`;
    one("#status").textContent = status;
    const inForce = [
      choices.get("search"),
      ruleField.value,
      pageField.value,
      impacts.length < IMPACTS.length && impacts.map((impact) => words.impacts[`${impact}`]),
    ];
    const narrowing = inForce.flat().filter(Boolean).join(", ");
    one("#printed").textContent =
      `${words.printed} ${counted(elements, words.element)}${narrowing && ` (${narrowing})`}.`;
  }

  /** Those that were closed before printing began. @type {HTMLDetailsElement[]} */
  let unfolded = [];

  /** @param {boolean} printing */
  function setPrinting(printing) {
    if (printing === isPrinting) return;
    isPrinting = printing;
    if (printing) unfolded = /** @type {HTMLDetailsElement[]} */ (all(".rule:not([open]), .earlier:not([open])"));
    for (const details of unfolded) details.open = printing;
    filter();
  }

  /** Leads from one of the first fixes to its element, whatever the filters were. @param {MouseEvent} event */
  function showFix(event) {
    const { group, component } = /** @type {HTMLElement} */ (event.currentTarget).dataset;
    const { card } = rules[Number(group)];
    event.preventDefault();
    form.reset();
    setTimeout(() => {
      card.open = true;
      filter();
      one(`.element[data-component="${component}"]`, card).focus();
    });
  }

  /** What a search or a chosen rule leaves is shown open, if it is little. */
  function unfoldMatches() {
    const left = rules.filter(({ card }) => !card.hidden);
    const isNarrowed = ruleField.value || new FormData(form).get("search");
    if (isNarrowed && left.length <= FIRST_ELEMENTS) left.forEach(({ card }) => (card.open = true));
  }

  form.addEventListener("input", () => (filter(), unfoldMatches()));
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields are reset only after the event.
  form.addEventListener("reset", () => setTimeout(filter));
  for (const link of all("#first-fixes a")) link.addEventListener("click", showFix);
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  // A program that makes a PDF may only change the medium.
  matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches));

  const time = /** @type {HTMLTimeElement} */ (one("time"));
  time.textContent = new Date(time.dateTime).toLocaleString(language, { dateStyle: "long", timeStyle: "short" });
  const suggested = pages.filter((page) => page.scanned).slice(0, MAX_LISTED_PAGES);
  one("#suggestions").append(...suggested.map(({ label }) => make("option", "", { value: label })));
  if (rules[0]?.standing === "open") rules[0].card.open = true;
  form.hidden = false;
  filter();
})();
