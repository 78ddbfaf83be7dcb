// What assistive technology is told of an element: its role, its name and its states. They are worked out from the
// markup, until Chromium's accessibility tree has been asked and says otherwise.

import { commons, nodeOf } from "./axe.js";
import { remembered } from "./look.js";
import { tidy } from "./words.js";

/** Without child elements or these attributes, such an element's name is its text. */
const NAMED_BY_TEXT = ":is(a[href], h1, h2, h3, h4, h5, h6):not([role], [aria-label], [aria-labelledby], [title])";

const NEEDS_NAME = "a[href], button, input, select, textarea, [role][tabindex]";

const STATES = ["expanded", "pressed", "checked", "selected", "current", "disabled", "haspopup", "valuenow"];

/**
 * An element's node in the tree.
 * @typedef {{ isIgnored: boolean, role: string, name: string, nameSource: string, states: Record<string, string> }} Exposure
 */

/** Null for an element that has no node. @type {WeakMap<Element, Exposure | null>} */
const exposures = new WeakMap();
/** @type {WeakMap<Element, { role?: string, name?: string }>} */
const corrections = new WeakMap();
/** Those whose role or name a check has gone by. @type {WeakSet<Element>} */
const consulted = new WeakSet();

/** Only its own script can give it a role, a name or states through `ElementInternals`. @param {Element} element */
export const isCustomElement = (element) => element.localName.includes("-") && element.matches(":defined");

/** @type {(element: Element) => string | null} */
const markupRoleOf = remembered((element) => (nodeOf(element) ? commons.aria.getRole(element) : null));

/** @type {(element: Element) => string} */
const markupNameOf = remembered((element) => {
  // axe-core's computation is slow for the thousands of plain links that a page may have.
  if (!element.firstElementChild && !element.shadowRoot && element.matches(NAMED_BY_TEXT) && tidy(element.textContent))
    return tidy(element.textContent);
  return nodeOf(element) ? tidy(commons.text.accessibleText(element)) : "";
});

/** The role that the tree gives it, and its markup does not. @param {Element} element */
export const internalRoleOf = (element) => corrections.get(element)?.role;

/** @param {Element} element */
export function roleOf(element) {
  consulted.add(element);
  return internalRoleOf(element) ?? markupRoleOf(element);
}

/** The accessible name. @param {Element} element */
export function nameOf(element) {
  consulted.add(element);
  return corrections.get(element)?.name ?? markupNameOf(element);
}

/** The accessible name, without what styles add to its content. @param {Element} element */
export const writtenNameOf = (element) =>
  exposures.get(element)?.nameSource === "contents" ? markupNameOf(element) : nameOf(element);

/** @param {Element} element */
export function statesOf(element) {
  const states = STATES.map((state) => [state, element.getAttribute(`aria-${state}`)]);
  if (element.matches("[type=checkbox], [type=radio]")) states.push(["checked", String(element.matches(":checked"))]);
  if (element.matches("details > summary")) states.push(["expanded", String(element.matches("[open] > *"))]);
  if (element.matches(":disabled")) states.push(["disabled", "true"]);
  const written = /** @type {Record<string, string>} */ (
    Object.fromEntries(states.filter(([, value]) => value !== null))
  );
  return isCustomElement(element) ? { ...exposures.get(element)?.states, ...written } : written;
}

/** Undefined until the tree has been asked. @param {Element} element */
export const exposureOf = (element) => exposures.get(element);

/** @param {Element} element */
export const isUnconfirmed = (element) =>
  !exposures.has(element) && (consulted.has(element) || isCustomElement(element));

/** The name that its author gave, and not one that the browser makes up, such as "Submit". @param {Element} element @param {Exposure} exposure */
export function authoredName(element, { name, nameSource }) {
  const isWritten =
    nameSource === "relatedElement" || element.ariaLabel || !element.matches("input, summary, audio, video");
  return isWritten ? tidy(name) : "";
}

/** Case and spaces follow styles, and the glyphs of icon fonts say nothing. @param {string} name */
const gistOf = (name) => name.replace(/[\s\p{Co}]/gu, "").toLowerCase();

/** Whether that changes what was thought of it. @param {Element} element @param {Exposure | null} exposure */
export function noteExposure(element, exposure) {
  exposures.set(element, exposure);
  if (!exposure || exposure.isIgnored) return false;
  const role = exposure.role === "image" ? "img" : exposure.role;
  const isInternal =
    isCustomElement(element) && /^[a-z]/.test(role) && role !== "generic" && role !== markupRoleOf(element);
  const [name, believed] = [authoredName(element, exposure), markupNameOf(element)];
  // The tree names a paragraph or a cell by nothing, where a check may want its text.
  const isRenamed =
    gistOf(name) !== gistOf(believed) && (gistOf(name) !== "" || (exposure.name === "" && element.matches(NEEDS_NAME)));
  corrections.set(element, { role: isInternal ? role : undefined, name: isRenamed ? name : undefined });
  return isInternal || isRenamed;
}
