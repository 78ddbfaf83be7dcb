/* global axe, surveyTidy */
/* exported surveyScope */

const SURVEY_LISTED = 50;
const SURVEY_MAX_TEXT = 300;

/**
 * Adds every element under a root to `all`. Markup that waits to be shown is tied to its holder in `holders`.
 * @param {ParentNode} root
 * @param {Element[]} all
 * @param {Map<Element, Element>} holders
 * @param {Element} [holder]
 */
function surveyCollect(root, all, holders, holder) {
  for (const element of root.querySelectorAll("*")) {
    all.push(element);
    if (holder) holders.set(element, holder);
    if (element.shadowRoot) surveyCollect(element.shadowRoot, all, holders, holder);
    if (element instanceof HTMLTemplateElement) surveyCollect(element.content, all, holders, holder ?? element);
    else if (!holder && element.matches("noscript, script:is([type*=template], [type*=html], [type*=tmpl])")) {
      const waiting = document.createElement("template");
      try {
        waiting.innerHTML = element.textContent ?? "";
      } catch {
        // Trusted Types refuse the parsing. An object could hold anything, so nothing will be called absent.
        waiting.content.append(waiting.content.ownerDocument.createElement("object"));
      }
      surveyCollect(waiting.content, all, holders, element);
    }
  }
}

/** @param {string} text */
const surveyCut = (text) => (text.length > SURVEY_MAX_TEXT ? `${text.slice(0, SURVEY_MAX_TEXT)}…` : text).toWellFormed();

/** @param {Element} element */
function surveyMarkup(element) {
  const whole = element.getElementsByTagName("*").length < 12 && !element.matches("textarea, :has(input, textarea)");
  if (whole && !element.matches("input")) return surveyTidy(element.outerHTML);
  const typed = element.matches("input:not([type=submit], [type=button], [type=reset], [type=radio], [type=checkbox])");
  const attributes = [...element.attributes].filter(({ name }) => !(typed && name === "value"));
  const written = attributes.map(({ name, value }) => ` ${name}="${value.replaceAll('"', "&quot;")}"`);
  return surveyTidy(`<${element.localName}${written.join("")}>`);
}

/**
 * @param {SurveyGiven} given
 * @param {Record<string, SurveySet>} sets Filled as the probes report.
 * @returns {SurveyScope}
 */
function surveyScope(given, sets) {
  /** @type {Element[]} */
  const all = [];
  const holders = new Map();
  surveyCollect(document, all, holders);

  const texts = new Map();
  const listeners = { ...given.listeners };
  for (const element of all) {
    for (const name of element.getAttributeNames()) {
      if (name.startsWith("on") && name in element) listeners[name.slice(2)] ||= 1;
    }
    if (element.matches("script, style, noscript, title, template")) continue;
    const nodes = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    const text = nodes.map((node) => (node instanceof Text ? node.data : " ")).join("");
    if (text.trim()) texts.set(element, surveyTidy(text));
  }
  const find = (/** @type {string} */ selector) => all.filter((element) => element.matches(selector));
  const code = "script:not([type*=json], [type=importmap], [type=speculationrules]), [href^='javascript:' i]";

  const described = new Map();
  /** @param {Element} element */
  function describe(element) {
    if (described.has(element)) return described.get(element);
    let placed = holders.get(element) ?? element;
    // axe-core knows no element that its host leaves out of every slot.
    while (!(/** @type {any} */ (axe.utils).getNodeFromTree(placed)) && placed.parentElement) {
      placed = placed.parentElement;
    }
    const { x, y, width, height } = element.getBoundingClientRect();
    const item = {
      selector: [/** @type {any} */ (axe.utils).getSelector(placed)].flat(),
      html: surveyCut(surveyMarkup(element)),
      rect: width && height ? { x: x + scrollX, y: y + scrollY, width, height } : undefined,
    };
    described.set(element, item);
    return item;
  }

  return {
    given,
    all,
    texts,
    listeners,
    scripted: find(code).length > 0 || Object.values(listeners).some(Boolean),
    values: {},
    find,
    list(name, elements, facts = () => ({}), limit = SURVEY_LISTED) {
      const items = elements.slice(0, limit).map((element) => {
        const known = Object.entries(facts(element)).filter(([, value]) => value || value === 0);
        return { ...describe(element), facts: Object.fromEntries(known.map(([k, v]) => [k, surveyCut(`${v}`)])) };
      });
      sets[name] = { count: elements.length, items };
    },
    count(name, size) {
      sets[name] = { count: Number(size), items: [] };
    },
  };
}
