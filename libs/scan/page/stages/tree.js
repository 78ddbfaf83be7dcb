// Picks the elements to look up in Chromium's accessibility tree, and tells which findings of axe-core's it refutes.

import { commons, forgetTree } from "../dom/axe.js";
import { CONTROLS, FOCUSABLE, drivenBy } from "../dom/controls.js";
import { isBehindCover } from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { authoredName, exposureOf, internalRoleOf, isCustomElement, noteExposure, roleOf } from "../dom/name.js";
import { textOf } from "../dom/text.js";
import { all, below, childrenOf, holds, lineage } from "../dom/tree.js";
import { isExposed, isRendered } from "../dom/visibility.js";
import { vocabulary } from "../dom/words.js";
import { elementAt, idOf, inScope, select } from "../elements.js";
/** @import { Exposure } from "../dom/name.js" */

/**
 * @typedef {{ reason: "name" | "role" | "states" | "structure" | "ignored" | "words" | "keys", value?: string }} Refutation
 * @typedef {(element: Element, exposure: Exposure) => Refutation | false | undefined} Refuter
 */

const MAX_CUSTOM_ELEMENTS = 1500;

/** @type {Refuter} */
function byName(element, exposure) {
  const name = authoredName(element, exposure);
  return /[\p{L}\p{N}]/u.test(name) && { reason: "name", value: name.slice(0, 80) };
}

/** @type {Refuter} */
function byRole(element) {
  const role = internalRoleOf(element);
  return role !== undefined && { reason: "role", value: role };
}

/** @type {Refuter} */
const byStates = (element, { states }) =>
  isCustomElement(element) &&
  Object.keys(states).length > 0 && { reason: "states", value: Object.keys(states).join(", ") };

/** The shell of a component, which the tree looks through. @param {Element} element */
const isShell = (element) =>
  (isCustomElement(element) || element.getRootNode() !== document) &&
  /^(generic|none|presentation)?$/.test(roleOf(element) ?? "");

/** @param {Element} element @returns {Element[]} */
const ownedBy = (element) =>
  childrenOf(element)
    .filter(isExposed)
    .flatMap((child) => (isShell(child) ? ownedBy(child) : [child]));

/** @param {Element} element */
const hasComponents = (element) =>
  [...lineage(element).slice(1, 4), ...childrenOf(element)].some((one) => isCustomElement(one) || one.matches("slot"));

/** @type {Refuter} */
function byChildren(element, { role }) {
  const [allowed, owned] = [commons.aria.requiredOwned(role) ?? [], ownedBy(element)];
  const fits = owned.length > 0 && owned.every((child) => allowed.includes(roleOf(child)));
  return hasComponents(element) && fits && { reason: "structure" };
}

/** @type {Refuter} */
function byParent(element, { role }) {
  const owner = lineage(element).find((one) => one !== element && !isShell(one));
  const fits = owner !== undefined && (commons.aria.requiredContext(role) ?? []).includes(roleOf(owner));
  return hasComponents(element) && fits && { reason: "structure" };
}

/** A hyphen, or a word cut short by a full stop, changes nothing for someone who says the label. @type {Refuter} */
function byWords(element, { name }) {
  const spoken = (/** @type {string} */ text) =>
    text
      .toLowerCase()
      .replace(/(?<=\p{L})-(?=\p{L})/gu, "")
      .match(/[\p{L}\p{N}]+\.?/gu) ?? [];
  const [shown, said] = [spoken(textOf(element)), spoken(name).map((word) => word.replace(".", ""))];
  const isSaid = (/** @type {string} */ word, /** @type {string | undefined} */ other) =>
    word.endsWith(".") ? other?.startsWith(word.slice(0, -1)) : word === other;
  const fits = shown.length > 0 && said.some((_, start) => shown.every((word, at) => isSaid(word, said[start + at])));
  return fits && { reason: "words", value: name.slice(0, 80) };
}

/** The options of a list scroll as the arrow keys of its field go through them. @type {Refuter} */
function byKeys(element) {
  const drivers = all("[role=combobox], [aria-activedescendant]").filter((one) => one.matches(FOCUSABLE));
  const driven = drivers.flatMap(drivenBy);
  return driven.some((list) => holds(element, list) || holds(list, element)) && { reason: "keys" };
}

/** @type {Refuter} */
const byAbsence = (element, { isIgnored }) => isIgnored && isBehindCover(element) && { reason: "ignored" };

/** @type {[string, Refuter][]} */
const TABLE = [
  [
    `area-alt aria-command-name aria-dialog-name aria-input-field-name aria-meter-name aria-progressbar-name aria-tab-name
    aria-toggle-field-name aria-tooltip-name aria-treeitem-name button-name empty-heading empty-table-header frame-title
    image-alt input-button-name input-image-alt label link-name object-alt role-img-alt select-name summary-name svg-img-alt`,
    byName,
  ],
  ["aria-allowed-attr aria-prohibited-attr focus-order-semantics", byRole],
  ["aria-required-attr", byStates],
  ["list aria-required-children", byChildren],
  ["listitem aria-required-parent", byParent],
  ["label-content-name-mismatch", byWords],
  ["scrollable-region-focusable", byKeys],
  ["frame-focusable-content", byAbsence],
];
const REFUTERS = new Map(TABLE.flatMap(([rules, refuter]) => [...vocabulary(rules)].map((rule) => [rule, refuter])));

/** A name that passes through a component, a hidden label or a reference may not be what the markup suggests. @param {Element} control */
function mayBeMisread(control) {
  const labels = control.matches("input, select, textarea") && control.id ? all("label[for]") : [];
  return (
    control.getRootNode() !== document ||
    control.hasAttribute("aria-labelledby") ||
    labels.some((label) => label.getAttribute("for") === control.id && !isRendered(label))
  );
}

/**
 * The elements of these findings, and those whose markup may mislead.
 * @param {[string, string[]][]} findings Each with its rule and its path.
 */
export function elementsToLookUp(findings) {
  forgetTree();
  return inOneLook(() => {
    const accused = findings.flatMap(([rule, path]) => (REFUTERS.has(rule) && select(path)) || []);
    const custom = below(document).filter((one) => isCustomElement(one) && isRendered(one));
    const isFocusable = (/** @type {Element} */ one) => Number(one.matches(FOCUSABLE));
    custom.sort((one, other) => isFocusable(other) - isFocusable(one));
    const controls = all(CONTROLS).filter((one) => mayBeMisread(one) && isExposed(one) && inScope(one));
    return {
      ids: [...new Set([...accused, ...custom.slice(0, MAX_CUSTOM_ELEMENTS), ...controls])].map(idOf),
      leftOut: custom.slice(MAX_CUSTOM_ELEMENTS).filter(isFocusable).length,
    };
  });
}

/** Whether the tree says anything new. @param {number[]} ids @param {(Exposure | null)[]} exposures */
export const noteExposures = (ids, exposures) =>
  inOneLook(() => ids.map((id, at) => noteExposure(elementAt(id), exposures[at]))).includes(true);

/** @param {[string, string[]][]} findings @returns {(Refutation | null)[]} */
export const refutations = (findings) =>
  inOneLook(() =>
    findings.map(([rule, path]) => {
      const element = REFUTERS.has(rule) ? select(path) : null;
      const exposure = element && exposureOf(element);
      return (element && exposure && REFUTERS.get(rule)?.(element, exposure)) || null;
    }),
  );
