/* global SURVEY_BUTTON, SURVEY_FOCUSABLE, SURVEY_LINK, surveyAriaName, surveyAttr, surveyContent, surveyExposed,
   surveyGenerated, surveyName, surveyPrecedes, surveySeen, surveyShown, surveySplit, surveyTidy */
/* exported surveyLinks, surveyNavigation, surveyMisnamed */

const SURVEY_OFFICE_FILE = /\.(pdf|docx?|docm|xls[xm]?|pp[ts]x?|od[tspgf]|rtf|epub|csv|zip)\b/i;
const SURVEY_DOWNLOAD = /t[ée]l[ée]charg|download|descarg|export|attachment|\b(pdf|docx?|xlsx?|od[ts]|excel|\d+ ?[km][ob])\b/i;
/** Addresses and words that often stand for a file without saying so. */
const SURVEY_FILE_SERVICE =
  /\b(files?|fichiers?|documents?|medias?|uploads?|blob|ashx|cerfa|brochure|plaquette|rapport|report)\b|[?&](id|doc\w*|file\w*)=/i;
const SURVEY_SKIP = /\bskip|\bjump|contenu|content|aller (au|à)|passer|[ée]vit|acc[èe]s (rapide|direct)|inhalt|saltar/i;

/** Whether a name or a title leaves out the words shown on the element. @param {Element} element */
function surveyMisnamed(element) {
  const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const names = [surveyAriaName(element), surveyAttr(element, "title")].filter(Boolean).map(plain);
  if (!names.length || !(element instanceof HTMLElement) || !surveyShown(element)) return false;
  const shown = plain(element.innerText);
  return shown.length > 1 && names.some((name) => !name.includes(shown));
}

/** @param {SurveyScope} scope */
function surveyLinks({ all, find, list, count }) {
  const links = find(SURVEY_LINK);
  const headings = new Map();
  let heading;
  for (const element of all) {
    if (element.matches("h1, h2, h3, h4, h5, h6, [role=heading]")) heading = element;
    else if (heading && element.matches(SURVEY_LINK)) headings.set(element, heading);
  }
  /** @param {Element} link */
  const facts = (link) => ({
    name: surveyName(link),
    href: link.getAttribute("href"),
    context: surveyTidy(link.closest("p, li, td, th")?.textContent?.slice(0, 2000)),
    heading: surveyTidy(headings.get(link)?.textContent),
    newWindow: link.matches("[target=_blank]"),
    hidden: !surveyShown(link),
  });
  list("links", links, facts, 300);

  // With another role, an anchor is a scripted component and no longer a link.
  const real = links.filter((link) => link.matches(":not([role]), [role~=link]"));
  const wording = (/** @type {Element} */ link) =>
    link.matches("area") ? surveyAttr(link, "alt") : surveyContent(link).replace(/\p{Co}/gu, "").trim();
  const blank = real.filter((link) => !wording(link));
  const [nameless, empty] = surveySplit(blank, (link) => surveyExposed(link) && !surveyName(link));
  list("link-nameless", nameless, facts);
  list("link-empty", empty, facts);
  count("real-links", real.length);
  list("recast-links-empty", links.filter((link) => !real.includes(link) && !wording(link)), facts);
  const drawn = (/** @type {Element} */ link) =>
    [link, ...link.querySelectorAll("*")].some(
      (part) => /[^\s"]/.test(surveyGenerated(part)) || getComputedStyle(part).backgroundImage.includes("url("),
    );
  const pictures = "img, svg, canvas, object, embed";
  const hollow = nameless.filter((link) => !link.textContent.trim() && !link.querySelector(`${pictures}, slot`));
  list("link-drawn-by-css", hollow.filter((link) => surveySeen(link) && drawn(link)), facts);
  // An icon, an address or a place in a menu tells a link for what it is.
  const evident = (/** @type {Element} */ link) =>
    link.querySelector(`${pictures}, :empty:not(br, wbr), b, strong, u`) ||
    link.closest("nav, [role=navigation]") ||
    /https?:|www\.|@/.test(link.textContent);
  list("links-evident", links.filter(evident), undefined, 500);
  list("link-misnamed", real.filter(surveyMisnamed), facts);
  const vague = /^(cliquez |cliquer |click )?(ici|here)$|^(en savoir |voir |lire )?(plus|la suite)$|^(read |learn )?more/i;
  list("link-vague", real.filter((link) => vague.test(surveyContent(link))), facts);

  const documents = find(`${SURVEY_LINK}, ${SURVEY_BUTTON}, form, iframe, object, embed, option`).filter((element) => {
    const target = ["href", "src", "data", "action", "type", "value", "onclick"].map((name) => surveyAttr(element, name));
    const label = element.matches("form") ? "" : `${element.textContent} ${surveyAttr(element, "title")}`;
    const clues = `${target.join(" ")} ${label} ${surveyAttr(element, "aria-label")} ${surveyAttr(element, "class")}`;
    const opaque = element.matches("a[href]") && !/^#|\.html?([?#]|$)/.test(surveyAttr(element, "href"));
    const patterns = [SURVEY_OFFICE_FILE, SURVEY_DOWNLOAD, ...(opaque ? [SURVEY_FILE_SERVICE] : [])];
    return element.hasAttribute("download") || patterns.some((pattern) => pattern.test(clues));
  });
  list("office-documents", documents, facts);
}

/** @param {SurveyScope} scope */
function surveyNavigation({ all, find, list, count, scripted }) {
  const anchors = find("a[href]").filter((link) => link instanceof HTMLAnchorElement);
  const here = (/** @type {HTMLAnchorElement} */ link) =>
    surveyAttr(link, "href").startsWith("#") || link.href.split("#")[0] === location.href.split("#")[0];
  /** @param {HTMLAnchorElement} link */
  function target(link) {
    const written = link.hash.slice(1);
    const id = new URLSearchParams(`id=${written.replace(/[+&]/g, encodeURIComponent)}`).get("id") ?? "";
    return id && here(link) ? (document.getElementById(id) ?? document.getElementsByName(id)[0]) : undefined;
  }
  const internal = anchors.filter((link) => !here(link) && link.origin === location.origin && surveyShown(link));
  const menu = internal.filter((link) => link.closest("nav, header, ul, [role=navigation], [role=banner]"));
  const main = find("main, [role=main]").find(surveyShown);
  const ahead = menu.filter((link) => !main || (surveyPrecedes(link, main) && !main.contains(link)));
  // A menu that leads to other pages rules out the exception for a site of one page.
  const site = new Set(ahead.map((link) => link.pathname + link.search)).size >= 2;

  const controls = find(`${SURVEY_LINK}, ${SURVEY_BUTTON}`);
  const toggle = "[role=tab], [aria-expanded], [data-toggle], [data-bs-toggle], [data-slide], [data-bs-slide]";
  const skips = controls.filter((control, index) => {
    const local = !(control instanceof HTMLAnchorElement) || here(control) || control.protocol === "javascript:";
    if (!local || control.matches(toggle)) return false;
    const to = control instanceof HTMLAnchorElement && target(control);
    if (to && (surveyPrecedes(control, to) || to === main)) return true;
    const name = surveyAttr(control, "aria-label") || surveyContent(control);
    const early = index < 3 && name && control.matches("a[href*='#'], a[href^=javascript], [role=link]");
    return early || (name.length < 60 && SURVEY_SKIP.test(name + surveyAttr(control, "class")));
  });
  const ranks = new Map(all.map((element, index) => [element, index]));
  /** @param {Element} element */
  const place = (element) => ({
    name: surveyAriaName(element) || (element.matches("a") && surveyName(element)),
    side: main && ((ranks.get(element) ?? 0) < (ranks.get(main) ?? 0) ? "before main" : "after main"),
  });
  const dead = skips.filter((link) => link instanceof HTMLAnchorElement && link.hash && !target(link));
  const broken = site && !scripted && dead.length === skips.length && dead.filter((a) => SURVEY_SKIP.test(a.textContent));
  list("top-skip-links", skips, place);
  list("top-skip-link-missing", site && !skips.length ? [document.body] : []);
  list("top-skip-link-broken", broken || []);
  list("top-skip-link-doubtful", broken && broken.length ? [] : dead);

  const menus = find("nav, [role=navigation]");
  const links = (/** @type {Element} */ nav) => [...nav.querySelectorAll("a")].slice(0, 12).map(surveyContent).join(" | ");
  list("top-menus", menus.filter(surveySeen), (nav) => ({ ...place(nav), links: links(nav) }));
  const search = find("search, [role=search], input, [role=searchbox]").filter(
    (element) => !element.matches("input") || /search|recherch|name="[qs]"/i.test(element.outerHTML),
  );
  list("top-search", search, place);
  const maps = anchors.filter((link) => /plan.du.site|site.?map/i.test(link.textContent + link.href));
  list("top-site-map-links", maps, place);
  list("navigation-systems", [...menus, ...search, ...maps], place);
  const systems = [menus.length || menu.length, search.length, maps.length].filter(Boolean).length;
  list("top-navigation-single", site && systems < 2 ? [document.body] : []);

  const roles = "[role=banner], [role=navigation], [role=main], [role=contentinfo], [role=search]";
  const zones = find(`header, nav, main, footer, search, ${roles}`);
  list("landmarks", zones, (zone) => ({ role: surveyAttr(zone, "role"), name: surveyAriaName(zone) }));
  const ways = find(`h1, h2, h3, h4, h5, h6, [role=heading], ${SURVEY_BUTTON}, summary, a[href*='#'], iframe, frame`);
  const unreachable = site && !zones.length && !ways.length && !skips.length;
  list("top-zones-unreachable", unreachable ? [document.body] : []);
  list("top-main-landmark-missing", main || unreachable || !document.body ? [] : [document.body]);

  const scrolls = (/** @type {Element} */ element) => /auto|scroll/.test(getComputedStyle(element).overflow);
  const focusable = find(SURVEY_FOCUSABLE);
  count("focusable", focusable.length || all.filter(scrolls).length);
  // A walk with Tab opens nothing, and a script can make any control open something.
  const idle = (/** @type {Element} */ element) =>
    surveyShown(element) && element instanceof HTMLAnchorElement && element.href && !here(element) && /^http/.test(element.href);
  count("may-trap-later", scripted && !focusable.every(idle));
  list("tabindex-positive", find("[tabindex]").filter((element) => Number(surveyAttr(element, "tabindex")) > 0));
}
