// Lists what exploring can try in a frame, or in what has just appeared there.

import { forgetTree } from "../dom/axe.js";
import { DIALOG, clickability, isControl, looksHarmful, looksLikeClosing, usableControls } from "../dom/controls.js";
import { isBehindCover } from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { nameOf, roleOf } from "../dom/name.js";
import { skipLinks, staysInPage, targetOf } from "../dom/navigation.js";
import { textOf } from "../dom/text.js";
import { all, holds, isTopDocument, within } from "../dom/tree.js";
import { isDisabled, isRendered, isSeen } from "../dom/visibility.js";
import { withoutNumbers } from "../dom/words.js";
import { elementAt, inScope } from "../elements.js";
import { componentsOf, contentOf, routeTemplate } from "./component.js";
import { consent } from "./consent.js";
import { attemptsAt } from "./forms.js";
import { declaresTooltip, hoverTriggers } from "./hover.js";
import { labelOf, stepSelectorOf } from "./naming.js";
import { currentTrial } from "./trial.js";

/** @typedef {"opener" | "tab" | "button" | "decliner" | "empty" | "wrong" | "hover" | "skip" | "keys"} Kind */

const TOGGLES = ["collapse", "dropdown", "modal", "offcanvas", "popover", "tab", "pill"];
const OPENERS = `[aria-expanded=false i], [aria-haspopup]:not([aria-haspopup=false i]), [role~=tab i], details > summary,
  [popovertarget]:not([popovertargetaction=hide]), [commandfor]:is([command^=show], [command^=toggle]),
  ${TOGGLES.flatMap((name) => [`[data-toggle=${name}]`, `[data-bs-toggle=${name}]`]).join()}`;
const OPEN =
  "[aria-expanded=true i], [role~=tab i][aria-selected=true i], [open] > summary, select, .active:is([data-toggle=tab], [data-toggle=pill])";
const PRESSED_ROLES = /^(button|link|menuitem|menuitemcheckbox|switch|checkbox)$/;
const PROMISES_SKIP =
  /^(skip (to|nav|main|content|menu|the)|jump to|go to (main|content)|aller (au|à|directement)|passer (au|à|l[ae])|acc[èé](s|der) (\S+ )?au (contenu|menu)|(zum|direkt zum) (haupt)?inhalt|(saltar|ir) al contenido)|^(main content|contenu( principal)?)$/i;
/** Of one frame or state. Naming each costs a search of the page. */
const MAX_LISTED = 300;

/** @param {Element} element */
const leaves = (element) =>
  element.matches("[href]:not([role~=tab], [role~=button], [data-toggle], [data-bs-toggle])") &&
  (!staysInPage(element) || element.matches("[href^='#/'], [href^='#!/']"));

/** The DSFR, among others, says what a button opens with `aria-controls` alone. @param {Element} element */
const opensDialog = (element) =>
  element.matches("button[aria-controls]") &&
  contentOf(element).some((content) => content.matches(DIALOG) && !content.contains(element) && !isSeen(content));

/** @param {Element} element */
const isOpener = (element) => element.matches(OPENERS) || opensDialog(element);

/** @param {Element} element */
const isClosedOpener = (element) =>
  isOpener(element) && !element.matches(OPEN) && !isDisabled(element) && isSeen(element);

const closedOpeners = () => all(`${OPENERS}, button[aria-controls]`).filter(isClosedOpener);

/** Whether pressing it may do something that its markup does not tell. @param {HTMLElement} element */
function isButton(element) {
  if (isOpener(element) || leaves(element)) return false;
  if (element.matches(`${OPEN}, input:not([type=button]), textarea, area`)) return false;
  if (element instanceof HTMLButtonElement && element.form && element.type !== "button") return false;
  if (element.matches("a[href]:not([href='#'], [href=''], [href^='javascript:' i], [role], [onclick])")) {
    const target = targetOf(element);
    return Boolean(target && !isSeen(target) && target.textContent.trim());
  }
  return isControl(element) ? PRESSED_ROLES.test(roleOf(element) ?? "") : clickability(element) > 0;
}

/** The name of such a control is a subject, such as "Orders", and no action. @param {Element} control */
const namesContent = (control) =>
  control.matches("summary") ||
  (control.matches("[role~=tab i]:not([href]:not([href^='#']))") &&
    (within(control, "[role=tablist]")?.querySelector("[aria-controls]") ?? null) !== null);

/** By a name that promises it: another link to a place in the page may do anything. @param {Element} link */
const isSkipLink = (link) => link.matches("a[href]") && isRendered(link) && PROMISES_SKIP.test(nameOf(link));

export const countClosed = () => inOneLook(() => closedOpeners().filter((one) => inScope(one)).length);

/** @param {boolean} isInState @returns {{ kind: Kind, control: Element, isDeclared: boolean, showsOnFocus?: boolean, submits?: boolean, fills?: [Element, string][] }[]} */
function candidates(isInState) {
  const [openers, { panel, decliner } = {}] = [closedOpeners(), consent() ?? undefined];
  // What closes a state is tried by closing it.
  const isTried = (/** @type {HTMLElement} */ one) =>
    isButton(one) && !(panel && holds(panel, one)) && !(isInState && looksLikeClosing(one));
  // A popup listens for the pointer only to stay open.
  const isTrigger = (/** @type {Element} */ one) =>
    !(isInState && (currentTrial().revealed.includes(one) || one.matches("[role=menu], :has([role=menuitem])")));
  const triggers = hoverTriggers();
  const nested = [...new Set([...triggers.keys(), ...openers.filter(leaves)])].filter(isTrigger);
  // The pointer is then over the wrapper too.
  const wraps = (/** @type {Element} */ outer) =>
    nested.some((one) => one !== outer && outer.contains(one) && textOf(one) === textOf(outer));
  const hovered = nested.filter((one) => !wraps(one));
  const skips = isInState || !isTopDocument() ? [] : skipLinks().filter(isSkipLink);
  /** @param {Kind} kind @param {Element[]} controls @param {boolean} isDeclared */
  const as = (kind, controls, isDeclared) => controls.map((control) => ({ kind, control, isDeclared }));
  const isTab = (/** @type {Element} */ one) => one.matches("[role~=tab i], [data-bs-toggle=tab], [data-toggle=tab]");
  return [
    ...as(
      "opener",
      openers.filter((one) => !leaves(one) && !isTab(one)),
      true,
    ),
    ...as("tab", openers.filter(isTab), true),
    ...as("skip", skips, true),
    ...as("decliner", decliner ? [decliner] : [], true),
    ...hovered.map((control) => ({
      kind: /** @type {const} */ ("hover"),
      control,
      isDeclared: declaresTooltip(control) || isClosedOpener(control),
      showsOnFocus: triggers.get(control),
    })),
    ...all("form")
      .flatMap((form) => attemptsAt(/** @type {HTMLFormElement} */ (form)))
      .map((attempt) => ({ ...attempt, isDeclared: false })),
    ...as(
      "button",
      usableControls().filter((one) => isTried(one) && !skips.includes(one)),
      false,
    ),
  ];
}

/**
 * One of each component, and how many more there are than were listed.
 * @param {boolean} isInState In what the last act revealed. @param {boolean} isDeclaredOnly
 */
export function listWidgets(isInState, isDeclaredOnly) {
  forgetTree();
  return inOneLook(() => {
    const isThere = (/** @type {Element} */ one) =>
      isInState
        ? currentTrial().revealed.some((root) => holds(root, one)) && one !== currentTrial().control
        : !isBehindCover(one);
    const found = candidates(isInState).filter(
      ({ control, isDeclared }) => (isDeclared || !isDeclaredOnly) && isThere(control) && inScope(control),
    );
    const components = componentsOf([...new Set(found.map(({ control }) => control))]);
    const distinct = [
      ...Map.groupBy(found, ({ kind, control }) => JSON.stringify([kind, components.get(control)])).values(),
    ];
    const widgets = distinct
      .slice(0, MAX_LISTED)
      .map(([{ kind, control, isDeclared, showsOnFocus = false, submits = true, fills = [] }]) => ({
        ...components.get(control),
        kind,
        isDeclared,
        showsOnFocus,
        submits,
        label: labelOf(control),
        selector: stepSelectorOf(control),
        fills: fills.map(([field, value]) => [stepSelectorOf(field), value]),
        isHarmful: kind !== "hover" && !namesContent(control) && looksHarmful(control),
        takesText: control.matches("input, textarea, [contenteditable]"),
        hasContent: kind === "skip" || contentOf(control).length > 0,
      }));
    return {
      widgets,
      repeats: found.length - distinct.length,
      unlisted: distinct.length - widgets.length,
      route: routeTemplate(),
    };
  });
}

/** Whether a selector still names the control that it was made for. @param {number} id @param {string} label */
export function isStill(id, label) {
  forgetTree();
  return withoutNumbers(labelOf(elementAt(id))) === withoutNumbers(label);
}
