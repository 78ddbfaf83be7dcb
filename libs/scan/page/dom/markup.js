// The page as it is written, which is what an audit counts: what is hidden too, and what waits in a template.

import { once, remembered } from "./look.js";
import { all, below } from "./tree.js";
import { tidy } from "./words.js";
/** @import { Audit } from "../finding.js" */

const UNPARSED = "noscript, script:is([type*=template], [type*=html], [type*=tmpl])";
const CODE = "script:not([type*=json], [type=importmap], [type=speculationrules]), [href^='javascript:' i]";
const OLDER_DOCTYPES =
  /^-\/\/(W3C|IETF)\/\/DTD (HTML (2\.0|3\.2 Final|4\.01?( Transitional| Frameset)?)|XHTML (1\.0 (Strict|Transitional|Frameset)|1\.1|Basic 1\.[01]))\/\/EN$/;

/** The elements that this one holds in waiting. @param {Element} element @returns {HTMLElement[]} */
function waitingIn(element) {
  if (element instanceof HTMLTemplateElement) return below(element.content).flatMap((one) => [one, ...waitingIn(one)]);
  if (!element.matches(UNPARSED)) return [];
  const template = document.createElement("template");
  try {
    template.innerHTML = element.textContent;
  } catch {
    // Trusted Types refuse the parsing. An object could hold anything, so nothing will be called absent.
    template.content.append(template.content.ownerDocument.createElement("object"));
  }
  return waitingIn(template);
}

/** Each element, with the one that stands for it in the page: itself, or its template. @type {() => Map<Element, Element>} */
export const standIns = once(
  () => new Map(below(document).flatMap((live) => [live, ...waitingIn(live)].map((element) => [element, live]))),
);

export const everyElement = once(() => [...standIns().keys()]);

/** As `all`, with what waits in templates. */
export const everywhere = remembered((/** @type {string} */ selector) =>
  everyElement().filter((one) => one.matches(selector)),
);

/** @param {Element} element */
export const isWaiting = (element) => element.ownerDocument !== document;

/** @param {Element} element @param {string} name */
export const attributeOf = (element, name) => tidy(element.getAttribute(name));

/** @param {Element} element */
export const declaredRole = (element) => attributeOf(element, "role").toLowerCase().split(" ")[0];

/** Its text, without that of its child elements. @type {(element: Element) => string} */
export const ownTextOf = remembered((element) => {
  if (element.matches("script, style, noscript, title, template")) return "";
  const nodes = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
  return tidy(nodes.map((node) => (node instanceof Text ? node.data : " ")).join(""));
});

export const textHolders = once(() => everyElement().filter(ownTextOf));

/** @param {RegExp} words */
export const holdersSaying = (words) => textHolders().filter((element) => words.test(ownTextOf(element)));

/** Enough of its text to know it by. @type {(element: Element | null | undefined) => string} */
export const firstWordsOf = remembered((element) => tidy(element?.textContent.slice(0, 2000)));

/** @param {Element} element */
export const textFacts = (element) => ({ text: firstWordsOf(element) });

/** The types of event that have an inline handler or, as far as the debugger told, a listener. @param {Audit | null} audit */
export function eventsHeard(audit) {
  const inline = everyElement().flatMap((one) =>
    one.getAttributeNames().filter((name) => /^on/.test(name) && name in one),
  );
  const told = Object.keys(audit?.listeners ?? {}).filter((type) => audit?.listeners[type]);
  return [...new Set([...inline.map((name) => name.slice(2)), ...told])];
}

/** @param {Audit | null} audit */
export const hasScripts = (audit) =>
  all(CODE).length > 0 || Boolean(audit?.served?.hasScript) || eventsHeard(audit).length > 0;

/** The inline scripts that have this in them. @param {RegExp} code */
export const scriptsWith = (code) =>
  everywhere("script, [onload]").filter((one) =>
    code.test(one.matches("script") ? one.textContent : attributeOf(one, "onload")),
  );

export function kindOfDoctype() {
  if (!document.doctype) return "none";
  const { name, publicId, systemId } = document.doctype;
  if (name.toLowerCase() !== "html") return "invalid";
  if (OLDER_DOCTYPES.test(publicId)) return "older";
  return !publicId && (!systemId || systemId === "about:legacy-compat") ? "html5" : "unknown";
}
