// Fills the HTML report from its data, and filters it. Text from a scanned page only ever becomes a text node.
(() => {
  "use strict";

  /** @typedef {[page: number, x: number, y: number, width: number, height: number]} Spot */
  /** @typedef {[kind: string, message: string]} Gap */
  /** @typedef {{label: string, title: string, url: string | null, scanned: boolean, gaps: Gap[]}} Page */
  /** @typedef {[singular: string, plural: string]} Noun */
  /**
   * @typedef {object} Fault
   * @property {string} selector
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
   */
  /**
   * @typedef {Record<"finding" | "element" | "page", Noun> &
   *   Record<"on" | "onPage" | "clean" | "partly" | "noPage", string> & {impacts: Record<string, string>}} Words
   */

  const IMPACTS = ["critical", "serious", "moderate", "minor"];
  const FIRST_ELEMENTS = 5;
  const FIRST_PAGES = 10;
  const MORE = 25;
  const MAX_LISTED_PAGES = 1000;
  const THUMBNAIL = [720, 450];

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

  /** @type {Map<number, Promise<HTMLImageElement>>} */
  const images = new Map();

  /** The page's screenshot, and its size in the page's own pixels. @param {number} page */
  function screenshot(page) {
    const { textContent, dataset } = one(`#shot-${page}`);
    const load = () => {
      const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${textContent}` });
      return new Promise((loaded) => image.addEventListener("load", () => loaded(image)));
    };
    const image = images.get(page) ?? load();
    images.set(page, image);
    return { image, width: Number(dataset.width), height: Number(dataset.height) };
  }

  /**
   * Draws the page's screenshot with the element outlined: all of it, or only the element's surroundings.
   * @param {HTMLElement} parent
   * @param {Spot} spot
   * @param {boolean} whole
   */
  async function drawShot(parent, [page, x, y, width, height], whole) {
    const shot = screenshot(page);
    const [left, top] = [Math.max(x - 6, 2), Math.max(y - 6, 2)];
    const [right, bottom] = [Math.min(x + width + 6, shot.width - 2), Math.min(y + height + 6, shot.height - 2)];
    const canvas = /** @type {HTMLCanvasElement} */ (one("canvas", parent));
    [canvas.width, canvas.height] = whole ? [shot.width, shot.height] : THUMBNAIL;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    let stroke = 3;
    if (!whole) {
      const across = Math.min(shot.width, Math.max(380, (right - left) * 1.15, (bottom - top) * 1.8));
      const scale = canvas.width / across;
      /** Centred on the element, or from its start if it does not fit. @type {(...numbers: number[]) => number} */
      const origin = (from, to, span, limit) => Math.max(0, Math.min((from + to - span) / 2, from, limit - span));
      pen.scale(scale, scale);
      pen.translate(-origin(left, right, across, shot.width), -origin(top, bottom, canvas.height / scale, shot.height));
      stroke = across / 120;
    }
    pen.drawImage(await shot.image, 0, 0, shot.width, shot.height);
    // White around red shows on any background.
    Object.assign(pen, { lineJoin: "round", strokeStyle: "#fff", lineWidth: 2 * stroke });
    pen.strokeRect(left, top, right - left, bottom - top);
    Object.assign(pen, { strokeStyle: "#e0124a", lineWidth: stroke });
    pen.strokeRect(left, top, right - left, bottom - top);
  }

  /** @param {Spot} spot */
  function view(spot) {
    const [page, x, y] = spot;
    one("h2", viewer).textContent = pages[page].label;
    drawShot(viewer, spot, true);
    viewer.showModal();
    const scroller = one(".scroller", viewer);
    scroller.scrollTo(x - scroller.clientWidth / 3, y - scroller.clientHeight / 3);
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
    if (spot) {
      drawShot(button, spot, false);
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
    if (row.page.gaps.length) badges.push(make("span", words.partly, { className: "badge moderate" }));
    else one(".gaps", item).remove();
    for (const [kind, message] of row.page.gaps) {
      const line = one(".gaps", item).appendChild(make("li", ""));
      line.append(make("strong", kind), " ", make("span", message, { lang: "en" }));
    }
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
      const repeats = shown.flatMap(({ pages, countedOn }) => pages.filter((page) => chosen[page] && countedOn && chosen[countedOn[page]]));
      tallies[standing] += findings.length - repeats.length;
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
    const listed = rows.filter(
      (row, page) => chosen[page] && row.page.scanned && (everyRule || row.counts.some(Boolean)),
    );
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
