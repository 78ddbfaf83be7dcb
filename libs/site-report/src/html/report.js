// Fills the HTML report from its data, and filters it. Text from a scanned page only ever becomes a text node.
(() => {
  "use strict";

  /** @typedef {[page: number, x: number, y: number, width: number, height: number]} Spot */
  /** @typedef {{label: string, title: string, url: string | null, scanned: boolean}} Page */
  /** @typedef {[singular: string, plural: string]} Noun */
  /**
   * @typedef {object} Fault
   * @property {string} selector
   * @property {number[]} pages
   * @property {string} [fingerprint]
   * @property {string} [source]
   * @property {string} [summary]
   * @property {string | null} [fix]
   * @property {string | null} [waiver]
   * @property {Spot[]} [spots]
   */
  /**
   * @typedef {Record<"finding" | "element" | "page", Noun> & Record<"on" | "onPage" | "clean" | "noPage", string> &
   *   {impacts: Record<string, string>}} Words
   */

  const IMPACTS = ["critical", "serious", "moderate", "minor"];
  const FIRST_ELEMENTS = 5;
  const FIRST_PAGES = 10;
  const MORE = 25;
  const MAX_LISTED_PAGES = 1000;

  /** @type {(selector: string, within?: ParentNode) => HTMLElement} */
  const one = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));
  /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
  const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  /** @type {(name: string, text: string, properties?: object) => HTMLElement} */
  const make = (name, text, properties) => Object.assign(document.createElement(name), { textContent: text }, properties);
  /** @param {string} template */
  const copyOf = (template) => one("li", document.importNode(/** @type {HTMLTemplateElement} */ (one(template)).content, true));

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
  const viewer = /** @type {HTMLDialogElement} */ (one("#viewer"));
  /** Whether each page passes the filter. */
  let chosen = pages.map(() => true);

  /**
   * A list that is drawn a few items at a time.
   * @template T
   * @param {HTMLElement} list
   * @param {HTMLElement} button
   * @param {number} first
   * @param {(item: T) => HTMLElement} draw
   */
  function lazyList(list, button, first, draw) {
    /** @type {T[]} */
    let items = [];
    /** @param {number} count */
    const extend = (count) => {
      const rows = items.slice(list.childElementCount, list.childElementCount + count).map(draw);
      list.append(...rows);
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
      start: () => void (list.childElementCount || extend(first)),
    };
  }

  /** @type {(element: Element, attributes: Record<string, string | number>) => void} */
  const setAttributes = (element, attributes) =>
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));

  /**
   * Draws the page's screenshot with the element outlined: all of it, or only the element's surroundings.
   * @param {Element} svg
   * @param {Spot} spot
   * @param {boolean} whole
   */
  function drawShot(svg, [page, x, y, width, height], whole) {
    const shot = one(`#shot-${page}`);
    const size = { width: Number(shot.dataset.width), height: Number(shot.dataset.height) };
    setAttributes(one("image", svg), { href: `data:image/jpeg;base64,${shot.textContent}`, ...size });
    const [left, top] = [Math.max(x - 4, 1), Math.max(y - 4, 1)];
    const [right, bottom] = [Math.min(x + width + 4, size.width - 1), Math.min(y + height + 4, size.height - 1)];
    for (const rect of all("rect", svg)) {
      setAttributes(rect, { x: left, y: top, width: Math.max(right - left, 1), height: Math.max(bottom - top, 1), rx: 3 });
    }
    one("path", svg).setAttribute("d", `M0 0H${size.width}V${size.height}H0ZM${left} ${top}H${right}V${bottom}H${left}Z`);
    if (whole) return setAttributes(svg, { viewBox: `0 0 ${size.width} ${size.height}`, ...size });

    const across = Math.min(size.width, Math.max(380, (right - left) * 1.15, (bottom - top) * 1.8));
    const down = (across * 5) / 8;
    /** Centred on the element, or from its start if it does not fit. @type {(...numbers: number[]) => number} */
    const origin = (from, to, span, limit) => Math.max(0, Math.min((from + to - span) / 2, from, limit - span));
    const corner = `${origin(left, right, across, size.width)} ${origin(top, bottom, down, size.height)}`;
    svg.setAttribute("viewBox", `${corner} ${across} ${down}`);
  }

  /** @param {Spot} spot */
  function view(spot) {
    one("h2", viewer).textContent = pages[spot[0]].label;
    drawShot(one("svg", viewer), spot, true);
    viewer.showModal();
    one(".outline", viewer).scrollIntoView({ block: "center", inline: "center" });
  }

  /** @param {number} page */
  function pageLink(page) {
    const { label, url } = pages[page];
    return url ? make("a", label, { href: url, translate: false }) : make("span", label);
  }

  /** The fix, with what the element's markup lacks marked. @type {(fix: string, source: string) => (Node | string)[]} */
  const marked = (fix, source) =>
    fix.split(/(<!--[^]*?-->|[\w:-]+="[^"]*"|<\/?[\w-]+|>)/).map((token) => {
      if (token.startsWith("<!--")) return make("span", token, { className: "quiet" });
      return source.includes(token.trim()) ? token : make("mark", token);
    });

  /** @param {Fault} fault */
  function drawFault(fault) {
    const item = copyOf("#element");
    /** @type {(part: string, slot: string, ...content: (Node | string | null | undefined)[]) => void} */
    const fill = (part, slot, ...content) => {
      const element = one(part, item);
      if (content.some(Boolean)) (slot ? one(slot, element) : element).append(...content.map((it) => it ?? ""));
      else element.remove();
    };
    fill("h4", "code", fault.selector);
    fill(".reason", "span", fault.waiver);
    fill(".wrong", "", fault.summary);
    fill(".source", "code", fault.source);
    fill(".fix", "code", ...marked(fault.fix ?? "", fault.source ?? ""));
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
        for (const page of fault.pages.slice(0, MAX_LISTED_PAGES)) list.appendChild(make("li", "")).append(pageLink(page));
        if (fault.pages.length > MAX_LISTED_PAGES) list.append(make("li", "…"));
      };
      shared.addEventListener("toggle", listPages, { once: true });
    }

    const spot = fault.spots?.find(([page]) => chosen[page]);
    const button = one(".shot", item);
    if (spot) {
      drawShot(one("svg", button), spot, false);
      button.append(make("span", ` (${fault.selector})`, { className: "unseen" }));
      button.addEventListener("click", () => view(spot));
    } else {
      button.remove();
    }
    return item;
  }

  /** @param {{page: Page, counts: number[]} | null} row Null stands for no page at all. */
  function drawPage(row) {
    if (!row) return make("li", words.noPage);
    const item = copyOf("#page-row");
    const button = one("button", item);
    button.textContent = row.page.label;
    button.addEventListener("click", () => {
      pageField.value = row.page.label;
      filter();
      one("#open").focus();
    });
    one(".quiet", item).textContent = row.page.title;
    const badges = IMPACTS.flatMap((impact, rank) => {
      const text = `${words.impacts[impact]} ${numbers.format(row.counts[rank])}`;
      return row.counts[rank] ? [make("span", text, { className: `badge ${impact}` }), " "] : [];
    });
    one(".counts", item).append(...(badges.length ? badges : [make("span", words.clean, { className: "badge" })]));
    return item;
  }

  const pageList = lazyList(one("#page-list"), one("#more-pages"), FIRST_PAGES, drawPage);
  const rules = all(".rule").map((element, place) => {
    const card = /** @type {HTMLDetailsElement} */ (element);
    const list = lazyList(one(".elements", card), one(".more", card), FIRST_ELEMENTS, drawFault);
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

  function filter() {
    const impacts = new FormData(form).getAll("impact");
    chosen = choosePages();
    const rows = pages.map((page) => ({ page, counts: [0, 0, 0, 0] }));
    /** @type {Record<string, number>} */
    const tallies = Object.fromEntries(all("[data-standing]").map((section) => [section.dataset.standing, 0]));
    for (const { card, list, faults, standing } of rules) {
      const { impact = "", rule } = card.dataset;
      const wanted = impacts.includes(impact) && ["", rule].includes(ruleField.value);
      const shown = wanted ? faults.filter((fault) => fault.pages.some((page) => chosen[page])) : [];
      const findings = shown.flatMap((fault) => fault.pages.filter((page) => chosen[page]));
      tallies[standing] += findings.length;
      if (standing === "open" || standing === "known") {
        for (const page of findings) rows[page].counts[IMPACTS.indexOf(impact)]++;
      }
      card.hidden = shown.length === 0;
      const extent = [counted(shown.length, words.element), words.on, counted(new Set(findings).size, words.page)];
      one(".extent", card).textContent = extent.join(" ");
      list.set(shown);
      if (card.open) list.start();
    }
    for (const note of all(".unmatched")) note.hidden = tallies[note.parentElement?.dataset.standing ?? ""] > 0;

    // A page on which the chosen rules found nothing may have other findings, so it is left out, not called clean.
    const everyRule = impacts.length === IMPACTS.length && !ruleField.value;
    const listed = rows.filter((row, page) => chosen[page] && row.page.scanned && (everyRule || row.counts.some(Boolean)));
    listed.sort((a, b) => b.counts.map((count, rank) => count - a.counts[rank]).find(Boolean) ?? 0);
    pageList.set(listed.length ? listed : [null]);
    pageList.start();

    for (const [id, count] of Object.entries({ ...tallies, pages: listed.length })) {
      one(`[data-tally=${id}]`).textContent = numbers.format(count);
    }
    const affected = listed.filter((row) => row.counts.some(Boolean)).length;
    const total = tallies.open + (tallies.known ?? 0);
    one("#status").textContent = `${counted(total, words.finding)} ${words.on} ${counted(affected, words.page)}`;
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields are reset only after the event.
  form.addEventListener("reset", () => setTimeout(filter));
  one("button", viewer).addEventListener("click", () => viewer.close());
  viewer.addEventListener("click", (event) => event.target === viewer && viewer.close());

  const time = /** @type {HTMLTimeElement} */ (one("time"));
  time.textContent = new Date(time.dateTime).toLocaleString(language, { dateStyle: "long", timeStyle: "short" });
  const suggested = pages.filter((page) => page.scanned).slice(0, MAX_LISTED_PAGES);
  one("#suggestions").append(...suggested.map(({ label }) => make("option", "", { value: label })));
  if (rules[0]?.standing === "open") rules[0].card.open = true;
  form.hidden = false;
  filter();
})();
