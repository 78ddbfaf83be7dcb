// How the inventory reports a subject.

import { landmarkOf } from "../dom/surroundings.js";
import { asFacts, describeForAudit, inScope, isExcluded } from "../elements.js";

/** @typedef {import("./subjects.js").Subject} Subject */

let isNarrowed = false;

/** A state adds to the page's inventory only what it has revealed: behind a dialog, the rest is not as it was. @param {boolean} isOn */
export const listOnlyScope = (isOn) => void (isNarrowed = isOn);

/** Of one subject in one frame. The rest are counted. */
const MAX_LISTED = 1500;

/** Without what the audit exempts. @template {Element} E @param {E[]} elements */
export const audited = (elements) => elements.filter((one) => (isNarrowed ? inScope(one) : !isExcluded(one)));

/**
 * Counts all the elements, and describes the first.
 * @param {Subject} subject @param {Element[]} found @param {import("../finding.js").Measure} [measure]
 * @param {number} [characters] Of each fact.
 */
export function list(subject, found, measure = () => ({}), characters = undefined) {
  const elements = audited(found);
  const items = elements.slice(0, MAX_LISTED).map((one) => ({
    ...describeForAudit(one),
    facts: asFacts({ ...measure(one), zone: landmarkOf(one) }, characters),
  }));
  return { subject, count: elements.length, items };
}

/** Material that is no element. @param {Subject} subject @param {Record<string, string>} facts */
export const note = (subject, facts) => ({ subject, count: 1, items: [{ facts }] });

/** @param {Subject} subject @param {number | boolean} size */
export const count = (subject, size) => ({ subject, count: Number(size), items: [] });
