// Tells the repeats of one component, so that only one of them is tried.

import { DIALOG, drivenBy } from "../dom/controls.js";
import { MAIN, mainZone, targetOf } from "../dom/navigation.js";
import { textOf } from "../dom/text.js";
import { below, groupBy, holds, lineage, parentOf, referenced, within } from "../dom/tree.js";
import { withoutNumbers, wordsOf } from "../dom/words.js";
import { labelOf } from "./naming.js";

const ROWS = "tr, li, article, [role=row], [role=listitem]";
const AROUND_CONTENT =
  "nav, [role=navigation], [role=banner], [role=contentinfo], :is(header, footer):not(:is(main, article, section) *)";

/** What it says that it opens, if that is already in the document. @param {Element} control @returns {Element[]} */
export function contentOf(control) {
  if (control.matches("summary")) return [...(control.parentElement?.children ?? [])].filter((one) => one !== control);
  const pointed = (control.getAttribute("data-bs-target") ?? control.getAttribute("data-target"))?.match(/^#([\w-]+)$/);
  const byAddress = pointed ? document.getElementById(pointed[1]) : control.matches("[href^='#']") && targetOf(control);
  const named = [...drivenBy(control), ...["popovertarget", "commandfor"].flatMap((name) => referenced(control, name))];
  const isDropdown = control.matches("[data-toggle=dropdown], [data-bs-toggle=dropdown]");
  const beside = isDropdown ? (control.parentElement?.querySelectorAll(":scope > .dropdown-menu") ?? []) : [];
  return [...new Set([...named, ...beside, ...(byAddress ? [byAddress] : [])])].filter(
    (one) => one.firstElementChild || one.textContent.trim(),
  );
}

/** Its elements and the names of their attributes, each once. @param {Element} element */
const shapeOf = (element) => [
  ...new Set(
    [element, ...below(element)].map((one) =>
      [one.localName, one.getAttribute("class"), one.getAttributeNames()].join(),
    ),
  ),
];

/** @param {Element} element */
const lookOf = (element) =>
  withoutNumbers(
    [element, parentOf(element)].map((one) => [one?.localName, one?.role, one?.getAttribute("class")]).join(),
  );

/** The row or the card that it is about. @param {Element} control @param {Element[]} alike Those of its look and words. */
function rowOf(control, alike) {
  const isOnlyItsOwn = (/** @type {Element} */ outer) =>
    !alike.some((other) => other !== control && holds(outer, other));
  return within(control, ROWS) ?? (alike.length > 1 ? lineage(control).findLast(isOnlyItsOwn) : undefined);
}

/** Its label, without what only says which row it is in. @param {Element} control @param {Element[]} alike */
function purposeOf(control, alike) {
  const [label, row] = [labelOf(control), control.matches("[role=tab]") ? undefined : rowOf(control, alike)];
  // The days of a calendar, or the numbers of pages.
  if (!/\p{L}/u.test(label) || (within(control, "nav, [role=grid]") && contentOf(control).length === 0))
    return withoutNumbers(label);
  const around = row ? wordsOf(textOf(row).replace(textOf(control), "")) : [];
  if (around.length === 0) return label;
  return (
    withoutNumbers(
      wordsOf(label)
        .filter((word) => !around.includes(word))
        .join(" "),
    ) || label
  );
}

/** The address, with any segment that may be an id left out. */
export const routeTemplate = () =>
  `${location.pathname}${/^#[/!]/.test(location.hash) ? location.hash : ""}`.replace(
    /\/(\d+|[^/]*\d{3}[^/]*|[\da-f-]{16,})(?=\/|$)/g,
    "/*",
  );

/**
 * `purpose` lasts from one build to the next, and `build` tells apart those that share one. Call it in a look.
 * @param {Element[]} controls @returns {Map<Element, { purpose: string, build: string, isSiteWide: boolean }>}
 */
export function componentsOf(controls) {
  const groups = groupBy(controls, (one) => `${lookOf(one)} ${withoutNumbers(labelOf(one))}`);
  return new Map(
    groups.flatMap((alike) =>
      alike.map((control) => {
        const [content, script] = [contentOf(control), control.getAttribute("onclick")];
        // What a script will bring in the content of one page may not be what it brings in another's.
        const isAround =
          within(control, AROUND_CONTENT) || (mainZone() && !within(control, MAIN) && !within(control, DIALOG));
        const isShared = isAround || content.length > 0 || script;
        const icon = /^[<#]/.test(labelOf(control)) ? withoutNumbers(control.innerHTML) : "";
        const build = [lookOf(control), icon, withoutNumbers(script ?? ""), content.map(shapeOf)].join();
        return /** @type {const} */ ([
          control,
          {
            purpose: `${isShared ? "" : routeTemplate()} ${purposeOf(control, alike)}`,
            build,
            isSiteWide: Boolean(isAround),
          },
        ]);
      }),
    ),
  );
}
