// What assistive technology is told of an element: its role, its name and its states.

import { commons, nodeOf } from "./axe.js";
import { remembered } from "./look.js";
import { tidy } from "./words.js";

/** Without child elements or these attributes, such an element's name is its text. */
const NAMED_BY_TEXT = ":is(a[href], h1, h2, h3, h4, h5, h6):not([role], [aria-label], [aria-labelledby], [title])";

const STATES = ["expanded", "pressed", "checked", "selected", "current", "disabled", "haspopup", "valuenow"];

/** @type {(element: Element) => string | null} */
export const roleOf = remembered((element) => (nodeOf(element) ? commons.aria.getRole(element) : null));

/** The accessible name. @type {(element: Element) => string} */
export const nameOf = remembered((element) => {
  // axe-core's computation is slow for the thousands of plain links that a page may have.
  if (!element.firstElementChild && !element.shadowRoot && element.matches(NAMED_BY_TEXT))
    return tidy(element.textContent);
  return nodeOf(element) ? tidy(commons.text.accessibleText(element)) : "";
});

/** @param {Element} element */
export const statesOf = (element) => {
  const states = STATES.map((state) => [state, element.getAttribute(`aria-${state}`)]);
  if (element.matches("[type=checkbox], [type=radio]")) states.push(["checked", String(element.matches(":checked"))]);
  if (element.matches("details > summary")) states.push(["expanded", String(element.matches("[open] > *"))]);
  if (element.matches(":disabled")) states.push(["disabled", "true"]);
  return /** @type {Record<string, string>} */ (Object.fromEntries(states.filter(([, value]) => value !== null)));
};
