// What a press has done to the fields and the live regions, for the checks of the stage `explore`.

import { FIELDS, labelsOf } from "../dom/fields.js";
import { watchLiveRegions } from "../dom/live.js";
import { styleOf } from "../dom/style.js";
import { active, all, lineage, roots, within } from "../dom/tree.js";
/** @import { Attempt } from "../finding.js" */

const MAX_FIELDS = 100;
/** The browser's own ways of telling of an error. The second comes from `hold.js`. */
const TELLING = ["invalid", "a11yfarm-alert"];

/** Of a field, its frame and its labels. @param {HTMLElement} field */
const coloursOf = (field) =>
  [...lineage(field).slice(0, 3), ...(field.nextElementSibling ? [field.nextElementSibling] : []), ...labelsOf(field)]
    .map(styleOf)
    .flatMap((style) => [style.color, style.backgroundColor, style.borderBottomColor, style.outlineColor]);

/** Icons and marks that styles draw. @param {HTMLElement} field */
const marksOf = (field) =>
  [...lineage(field).slice(0, 3), ...labelsOf(field)]
    .flatMap((one) => [
      styleOf(one).backgroundImage,
      ...["::before", "::after"].map((part) => getComputedStyle(one, part).content),
    ])
    .join();

/**
 * Call it in a look, just before the press. It gives the function that ends the watch.
 * @param {HTMLElement} control @param {import("./sight.js").Sight} seen
 * @returns {() => Omit<Attempt, "control" | "shown" | "wasHeld">}
 */
export function watchAttempt(control, seen) {
  const fields = all(FIELDS)
    .filter((field) => seen.has(field))
    .slice(0, MAX_FIELDS);
  const before = fields.map((field) => ({ field, colours: coloursOf(field), marks: marksOf(field) }));
  const [endLiveWatch, listening] = [watchLiveRegions(), new AbortController()];
  /** @type {Event[]} */
  const told = [];
  for (const target of [window, ...roots().slice(1)])
    for (const type of TELLING)
      target.addEventListener(type, (event) => told.push(event), { capture: true, signal: listening.signal });
  // A script that only asks whether a field is valid shows no bubble, and gives it no focus.
  const wasShown = (/** @type {Event} */ { type, defaultPrevented }) =>
    type !== "invalid" || (!defaultPrevented && active()?.matches(":invalid"));
  return () => {
    listening.abort();
    return {
      isSubmission: within(control, "form") !== null && !control.matches("[type=button]"),
      fields: before
        .filter(({ field }) => field.isConnected)
        .map(({ field, colours, marks }) => ({
          field: /** @type {HTMLInputElement} */ (field),
          colours: coloursOf(field).filter((colour, at) => colour !== colours[at]),
          hasNewMark: marksOf(field) !== marks,
        })),
      wasValidated: told.some(wasShown),
      wasAnnounced: endLiveWatch().length > 0,
    };
  };
}
