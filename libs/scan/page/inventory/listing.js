// How the inventory reports a subject.

import { asFacts, describeForAudit, inScope } from "../elements.js";

/** @typedef {import("./subjects.js").Subject} Subject */

let isNarrowed = false;

/** A state adds to the page's inventory only what it has revealed: behind a dialog, the rest is not as it was. @param {boolean} isOn */
export const listOnlyScope = (isOn) => void (isNarrowed = isOn);

/**
 * Counts all the elements, and describes the first.
 * @param {Subject} subject @param {Element[]} found @param {import("../finding.js").Measure} [measure]
 */
export function list(subject, found, measure = () => ({}), limit = 50) {
  const elements = isNarrowed ? found.filter(inScope) : found;
  const items = elements.slice(0, limit).map((one) => ({ ...describeForAudit(one), facts: asFacts(measure(one)) }));
  return { subject, count: elements.length, items };
}

/** For the judge to match against findings, which it can only do if none is left out. @param {Subject} subject @param {Element[]} elements */
export const listExceptions = (subject, elements) => list(subject, elements, undefined, 500);

/** @param {Subject} subject @param {number | boolean} size */
export const count = (subject, size) => ({ subject, count: Number(size), items: [] });
