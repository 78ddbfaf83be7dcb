// What a page is and where it leads, for the scan that it is part of.

import { holderOf } from "../dom/text.js";
import { below, parentOf, referenced, within } from "../dom/tree.js";
import { isRendered } from "../dom/visibility.js";
import { tidy } from "../dom/words.js";

const MAX_LINKS = 5000;
const SURROUNDINGS =
  "header, nav, aside, footer, [role=banner], [role=navigation], [role=complementary], [role=contentinfo]";
const PASSWORD = 'input[type="password" i]';

/**
 * Every node below, through open shadow roots, but for the elements that `isLeftOut` names and what they hold.
 * @param {Node} root @param {(element: Element) => boolean} isLeftOut @returns {Generator<Node>}
 */
function* nodesBelow(root, isLeftOut = () => false) {
  for (const parent of [root instanceof Element ? root.shadowRoot : null, root]) {
    for (let node = parent?.firstChild; node; node = node.nextSibling) {
      if (node instanceof Element && isLeftOut(node)) continue;
      yield node;
      if (node instanceof Element) yield* nodesBelow(node, isLeftOut);
    }
  }
}

/** @param {ParentNode} root @param {string} css */
const matching = (root, css) => below(root).filter((one) => one.matches(css));

/** @param {Node} node */
const shownText = (node) =>
  node instanceof Text && node.data.trim() && isRendered(holderOf(node)) ? node.data.trim() : "";

/** @param {string | null | undefined} text */
const clipped = (text) => tidy(text).slice(0, 200).toWellFormed();

/** What Vite, webpack or Next.js shows over a page whose code does not build or run. */
export function developmentError() {
  const inside = (/** @type {string} */ host, /** @type {string} */ css) => document.querySelector(host)?.shadowRoot?.querySelector(css);
  const ofWebpack = /** @type {HTMLIFrameElement | null} */ (document.querySelector("iframe#webpack-dev-server-client-overlay"));
  const overlay = inside("vite-error-overlay", ".message") ?? inside("nextjs-portal", "[data-nextjs-dialog]") ?? ofWebpack?.contentDocument?.body;
  return overlay ? clipped(/** @type {HTMLElement} */ (overlay).innerText) : null;
}

/** @param {Document | Element} root */
const fieldsIn = (root) => /** @type {HTMLInputElement[]} */ (matching(root, "input").filter(isRendered));

/** @param {HTMLInputElement} field */
const takesName = ({ type }) => ["text", "email", "tel"].includes(type);

/** Its form or, with none, the nearest element that also holds a button. @param {Element} field */
const formOf = (field) => {
  let around = within(field, "form");
  for (let outer = parentOf(field); !around && outer; outer = parentOf(outer)) {
    if (fieldsIn(outer).length > 1 && matching(outer, "button, [type=submit]").length > 0) around = outer;
  }
  return around ?? field;
};

/** Unlike a form to register or to choose a password. @param {HTMLInputElement} password */
const logsIn = (password) => {
  const fields = fieldsIn(formOf(password));
  const passwords = fields.filter((field) => field.matches(PASSWORD));
  return passwords.length <= 1 && fields.filter(takesName).length <= 3 && !within(password, SURROUNDINGS);
};

const NOT_CONTENT = "script, style, noscript, template, link, meta, [role=progressbar], progress";
/** What holds content and is none by itself. */
const CONTAINER =
  ":is(div, span, main, section, article, header, footer, p, br, slot):not([role], [tabindex], [aria-label])";
const LANDMARK_ROLE = "[role=main], [role=application], [role=status], [role=alert], [role=presentation], [aria-live]";
const LOADER = /spinner|loader|loading|splash|skeleton/i;
const LOADING =
  /^(loading|chargement|please wait|veuillez patienter|patientez|wird geladen|lädt|cargando|caricamento|carregando|読み込み中|加载中)(.{0,30}(\.\.\.|…)| en cours)?[.!]?$/i;
const MOUNT_POINT = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root";

/** @param {Element} element */
const isContainer = (element) =>
  (element.matches(`${CONTAINER}, :is(div, span, main, section, p):is(${LANDMARK_ROLE})`) ||
    element.localName.includes("-")) &&
  !getComputedStyle(element).backgroundImage.includes("url(");

/** @param {Element} element */
const isSpinner = (element) =>
  element.matches("img, svg") &&
  (LOADER.test(element.getAttribute("src")?.slice(-80) ?? "") ||
    ["alt", "aria-label"].some((name) => LOADING.test(element.getAttribute(name)?.trim() ?? "")));

/** @param {Node} node */
const isContent = (node) => {
  if (!(node instanceof Element)) return Boolean(shownText(node)) && !LOADING.test(shownText(node));
  // A component may draw inside a closed shadow root.
  const mayDraw =
    node.localName.includes("-") && node.matches(":defined") && !node.shadowRoot && !node.firstElementChild;
  if (!mayDraw && (isContainer(node) || !isRendered(node))) return false;
  const { width, height } = node.getBoundingClientRect();
  return !(mayDraw || node.matches("img, iframe, svg")) || (width > 1 && height > 1);
};

/** @param {Element} body */
const showsContent = (body) => {
  const isUnmounted = [...body.querySelectorAll(MOUNT_POINT)].some(
    (point) => !point.firstElementChild && !point.shadowRoot,
  );
  /** @param {Element} element */
  const isLeftOut = (element) =>
    element.matches(NOT_CONTENT) ||
    isSpinner(element) ||
    (isUnmounted && element.matches(`${SURROUNDINGS}, a[href^="#"]`)) ||
    (LOADER.test(`${element.id} ${element.getAttribute("class")}`) &&
      (element.textContent ?? "").trim().length < 40 &&
      !element.querySelector("a, button, input"));
  for (const node of nodesBelow(body, isLeftOut)) if (isContent(node)) return true;
  return false;
};

/** @param {Element} link */
const namesOf = (link) => {
  const labelsOf = (/** @type {Element} */ one) => [
    referenced(one, "aria-labelledby")
      .map((label) => label.textContent)
      .join(" "),
    ...["aria-label", "title", "alt"].map((name) => one.getAttribute(name)),
  ];
  const inside = [...nodesBelow(link, (one) => one.matches("style, script"))].slice(0, 50);
  const slotted = inside.flatMap((node) =>
    node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : [],
  );
  const text = [...inside.filter((node) => node instanceof Text), ...slotted].map((node) => node.textContent).join(" ");
  const generated = text.trim() ? [] : ["::before", "::after"].map((part) => getComputedStyle(link, part).content);
  const names = [text, ...[link, ...inside.filter((node) => node instanceof Element)].flatMap(labelsOf), ...generated];
  return [...new Set(names.map(clipped))].filter((name) => name && name !== "none");
};

/** As Rails, Turbo, htmx, Livewire, Yii and their like mark a link that is an action. @param {Element} link */
const guardOf = (link) => {
  const attributes = [...link.attributes];
  /** @param {Attr} attribute */
  const setsMethod = ({ name, value }) =>
    /(^|-)(hx|ic)-(post|put|patch|delete)/.test(name) ||
    (/(^|[-:])(method|verb)$/.test(name) && /^(post|put|patch|delete)$/i.test(value.trim())) ||
    (name === "onclick" && /\.(submit|requestSubmit)\s*\(/.test(value));
  /** @param {Attr} attribute */
  const confirms = ({ name, value }) =>
    /confirm/.test(name) ||
    (/^(class|data-(bs-)?toggle|data-action)$|click/.test(name) && /confirm(?!ed)/i.test(value));
  return attributes.some(setsMethod) ? "method" : attributes.some(confirms) ? "confirmation" : null;
};

export const title = () => document.title.slice(0, 500).toWellFormed();

export const heading = () => clipped(matching(document, "h1, [role=heading][aria-level='1']").find(isRendered)?.textContent);

/** The address that the page says is its own, if it names one only. */
export function canonical() {
  const named = /** @type {NodeListOf<HTMLLinkElement>} */ (document.querySelectorAll('head link[rel~="canonical" i]'));
  const addresses = new Set([...named].map((link) => link.href));
  return addresses.size === 1 ? { url: [...addresses][0], title: title() } : null;
}

export function content() {
  const { body, documentElement: root, head } = document;
  if (!body || showsContent(body)) return "shown";
  if (document.querySelector('script:not([type*="json" i])')) return "shell";
  const isMarkup = (/** @type {Node} */ node) =>
    node instanceof Element ? !isContainer(node) : node instanceof Text && node.data.trim();
  // With no script to wait for, whatever the page holds is what there is to judge.
  if ([...nodesBelow(body, (one) => one.matches("style, noscript"))].some(isMarkup)) return "shown";
  return head?.firstElementChild || root.attributes.length > 0 ? "bare" : "void";
}

/** An application has a root to fill, or a bundle that makes one. */
export const mayBeApplication = () =>
  document.querySelector("script[src], body > :not(script, template, style, noscript, link)") !== null;

export function loginForm() {
  const fields = fieldsIn(document);
  const passwords = fields.filter((field) => field.matches(PASSWORD));
  const password = passwords.find(logsIn);
  const names = fields.filter((field) => takesName(field) && !within(field, SURROUNDINGS));
  const name = passwords.length === 0 && names.length === 1 ? names[0] : undefined;
  const around = passwords[0]?.form ?? /** @type {ParentNode | undefined} */ (passwords[0]?.getRootNode());
  const beside = [...(around?.querySelectorAll("input") ?? [])].filter(isRendered);
  const field = password ?? name;
  const form = field && formOf(field);

  let otherCharacters = 0;
  for (const node of nodesBelow(
    document,
    (one) => one === form || one.matches(`head, ${NOT_CONTENT}, ${SURROUNDINGS}`),
  )) {
    if ((otherCharacters += shownText(node).length) > 2000) break;
  }
  const buttons = form
    ? matching(form, "button, [type=submit]").map((one) => one.textContent || one.getAttribute("value"))
    : [];
  return {
    passwordFields: passwords.length,
    asksWho: beside.some(takesName) || (form !== undefined && fieldsIn(form).some(takesName)),
    fields: beside
      .map(({ type, name }) => `${type}:${name}`)
      .join()
      .toWellFormed(),
    asksPassword: password !== undefined,
    asksNameFirst: name !== undefined,
    wantsUsername: /username/i.test(name?.autocomplete ?? ""),
    headings: [document.title, document.querySelector("h1, h2")?.textContent].map(clipped).join(" | "),
    buttons: buttons.map(clipped).join(" | "),
    otherFields: form ? names.length - fieldsIn(form).filter(takesName).length : 0,
    otherCharacters,
  };
}

/** Whether the server's own markup has the password field, rather than a script having put it there. */
export async function wasFormServed() {
  const answer = await fetch(location.href, { cache: "force-cache", signal: AbortSignal.timeout(3000) });
  const markup = (await answer.text()).replace(/<(script|template)\b(?![^>]*shadowrootmode).*?<\/\1>/gis, "");
  return /<[^>]+\btype\s*=\s*["']?password/i.test(markup);
}

/** Whether what is typed there is as secret as a password, however short. @param {Element} field */
export const takesSecret = (field) =>
  field.matches(PASSWORD) ||
  /password|one-time-code|cc-/i.test(field.getAttribute("autocomplete") ?? "") ||
  /pass|pwd|mdp|secret|token|otp|cv[vc]|(^|[^a-z])pin([^a-z]|$)/i.test(`${field.id} ${field.getAttribute("name")}`);

/** Another site's frame must not steer a crawl. @param {Window} view @returns {boolean} */
const isOfTopOrigin = (view) => view === top || (view.frameElement !== null && isOfTopOrigin(view.parent));

export const links = () =>
  (isOfTopOrigin(window) ? matching(document, "a[href], area[href], frame[src]") : [])
    .slice(0, MAX_LINKS)
    .map((link) => ({
      url: URL.parse(link.getAttribute("href") ?? link.getAttribute("src") ?? "", link.baseURI)?.href ?? "",
      names: namesOf(link),
      guard: guardOf(link),
      download: link.hasAttribute("download"),
      rel: link.getAttribute("rel")?.toWellFormed() ?? "",
    }));

/** Tags and first classes tell templates apart, whatever a page says. @param {Element | null} element */
const shapeOf = (element) => `${element?.localName}.${element?.classList[0]?.replace(/\d+/g, "") ?? ""}`.toWellFormed();

/** For the sample of an audit. */
export function sketch() {
  const content = document.querySelector("main, [role=main]") ?? document.body;
  const shown = below(content).filter((one) => isRendered(one) && !one.matches("svg *, p *"));
  const fieldsOf = (/** @type {Element} */ form) => [...form.querySelectorAll("input:not([type=hidden], [type=submit]), select, textarea")];
  const forms = shown.filter((one) => one.matches("form:not([role=search])") && fieldsOf(one).length > 1);
  const contents = { table: "table", media: "video, audio, canvas", frame: "iframe" };
  return {
    structure: [...new Set(shown.map((one) => `${shapeOf(parentOf(one))} ${shapeOf(one)}`))].slice(0, MAX_LINKS),
    forms: forms.map((form) => fieldsOf(form).map((field) => field.getAttribute("name") ?? field.id).join().toWellFormed()),
    hasPassword: shown.some((one) => one.matches("input[type=password]")),
    contents: Object.entries(contents).flatMap(([name, css]) => (shown.some((one) => one.matches(css)) ? name : [])),
  };
}
