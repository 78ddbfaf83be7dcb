// Which elements are controls, by their markup or by how they behave.

import { internalRoleOf, nameOf } from "./name.js";
import { all, below, lineage, parentOf, referenced, shownBelow, within } from "./tree.js";
import { isDisabled, isLaidOut, isRendered, isSeen, surfaceOf } from "./visibility.js";
import { vocabulary } from "./words.js";

/** @param {string} roles */
export const byRole = (roles) => [...vocabulary(roles)].map((role) => `[role~="${role}" i]`).join();

export const NATIVE = `a[href], area[href], button, input:not([type="hidden" i]), select, textarea, summary`;
const CONTROL_ROLES = `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox
  slider spinbutton textbox searchbox treeitem`;
export const CONTROLS = `${NATIVE}, ${byRole(CONTROL_ROLES)}`;
export const LINKS = "a[*|href], area[href], [role~=link]";
export const BUTTONS = "button, input:is([type=submit], [type=reset], [type=button], [type=image]), [role~=button]";
const COMPOSITE_ROLES = "tablist menu menubar radiogroup grid treegrid listbox tree toolbar application";
export const DIALOG = `dialog, ${byRole("dialog alertdialog")}`;
export const FOCUSABLE = `${NATIVE}, iframe, audio[controls], video[controls], [tabindex], [contenteditable]:not([contenteditable="false" i])`;

const CLICK = /^(click|mousedown|mouseup|pointerdown|pointerup)$/;
const CLOSING =
  /^[×✕✖✗x]$|\b(close|dismiss|cancel|got it|no,? thanks|ok|done|fermer|annuler|masquer|compris|schlie|cerrar|chiudi)/i;
const HARMFUL =
  /\b(delete|remove|destroy|erase|reset|clear|log ?(out|off)|sign ?out|pay|buy|order|purchase|send|publish|unsubscribe|supprim|effac|réinitialis|d[ée]connex|d[ée]connect|payer|achet|command|envoy|publi|désinscri|désabonn)/i;

/** As the debugger tells them, since a script cannot see listeners. @type {WeakMap<Element, string[]>} */
const listeners = new WeakMap();

/** @param {string[][]} events @param {Element[]} nodes */
export const noteListeners = (events, ...nodes) => nodes.forEach((node, at) => listeners.set(node, events[at]));

/** @param {Event} event From `delegated.js`. */
function noteTold(event) {
  const element = /** @type {Element} */ (event.composedPath()[0]);
  listeners.set(element, [...(listeners.get(element) ?? []), event.type]);
}

export function hearDelegated() {
  for (const type of ["a11yfarm-delegated", "a11yfarm-keyless", "a11yfarm-hovered"]) addEventListener(type, noteTold, true);
}

/** It has a handler for the mouse, and nothing on the page listens for its keys. @param {Element} element */
export const ignoresKeys = (element) =>
  listens(element, /-keyless$/) && (listens(element, CLICK) || listens(element, /-delegated$/));

/** @type {WeakSet<Element>} */
const dropping = new WeakSet();

/** A script took focus from it as Tab arrived, and gave it to nothing. @param {Element} element */
export const noteDroppedFocus = (element) => dropping.add(element);

/** @param {Element} element */
export const dropsFocus = (element) => dropping.has(element);

/** @param {string} selector @param {string} roles @returns {(element: Element) => boolean} */
const byMarkupOrTree = (selector, roles) => {
  const known = vocabulary(roles);
  return (element) => element.matches(selector) || known.has(internalRoleOf(element) ?? "");
};

export const isControl = byMarkupOrTree(CONTROLS, CONTROL_ROLES);
const isComposite = byMarkupOrTree(byRole(COMPOSITE_ROLES), COMPOSITE_ROLES);

/** The widget, such as a tab list, that it is or is part of. @param {Element} element */
export const compositeOf = (element) => lineage(element).find(isComposite);

/** What it works from outside, as a combobox does its list. @param {Element} element */
export const drivenBy = (element) => [...referenced(element, "aria-controls"), ...referenced(element, "aria-owns")];

/** @param {Element} element @param {RegExp} events */
export const listens = (element, events) => listeners.get(element)?.some((event) => events.test(event)) ?? false;

/** @param {HTMLElement} element */
export const isTabbable = (element) =>
  element.matches(FOCUSABLE) &&
  (element.tabIndex >= 0 || (element.isContentEditable && !element.hasAttribute("tabindex"))) &&
  !element.matches(":disabled") &&
  isRendered(element) &&
  !within(element, "[inert]");

/** Tab stops on one radio button of a group, and arrows reach the others. @param {HTMLInputElement} radio */
function leadsGroup(radio) {
  const radios = /** @type {HTMLInputElement[]} */ (all("input[type=radio]:enabled"));
  const group = radios.filter(
    (one) => one.name === radio.name && one.form === radio.form && one.getRootNode() === radio.getRootNode(),
  );
  return radio === (group.find(({ checked }) => checked) ?? group[0]);
}

/** Whether the browser's Tab stops on it, short of a script. @param {HTMLElement} element */
export function isTabStop(element) {
  if (!isTabbable(element)) return false;
  if (element instanceof HTMLInputElement && element.type === "radio" && element.name && !leadsGroup(element))
    return false;
  const isSkippedScope = (/** @type {Element} */ one) =>
    (one.shadowRoot || one.matches("slot")) && one.matches("[tabindex^='-']");
  return (
    (element.getRootNode() === document && !element.assignedSlot) || !lineage(element).slice(1).some(isSkippedScope)
  );
}

/** The label that stands for a choice or a file field which is not rendered, and so takes no focus. @param {Element} element */
export function standsForHiddenField(element) {
  const field = element instanceof HTMLLabelElement ? element.control : null;
  const isChoice = field?.matches("input:is([type=checkbox], [type=radio], [type=file]):enabled");
  return Boolean(
    field &&
    isChoice &&
    !isRendered(field) &&
    !shownBelow(element).some((one) => one.matches(FOCUSABLE) && isRendered(one)),
  );
}

/** A click on it passes to the control that it names, as on a label. @param {Element} element */
const labelsControl = (element) =>
  element.id !== "" &&
  all("[aria-labelledby]").some((one) => isControl(one) && referenced(one, "aria-labelledby").includes(element));

/** @param {Element} element */
const hasOwnPointer = (element) => {
  const [parent, isPointer] = [
    parentOf(element),
    (/** @type {Element} */ one) => getComputedStyle(one).cursor === "pointer",
  ];
  return isPointer(element) && !(parent && isPointer(parent));
};

/**
 * How sure it is that an element which is no control by its markup is one for the mouse.
 * @param {HTMLElement} element
 */
export const clickability = (element) => {
  if (standsForHiddenField(element)) return 0.9;
  const reacts = listens(element, CLICK) || element.hasAttribute("onclick");
  if (!(reacts || (isLaidOut(element) && hasOwnPointer(element)))) return 0;
  const isOwnWidget = element.matches("html, body, label, canvas, video, audio, iframe, form, dialog, option, slot");
  // A container that listens for its controls, or widens their target, adds nothing to reach.
  const wraps = shownBelow(element).some((inner) => isControl(inner) || inner.matches("[tabindex], label"));
  const isPart = lineage(element).some((one) => isControl(one) || isComposite(one) || one.matches("label, svg *"));
  if (isOwnWidget || wraps || isPart || labelsControl(element)) return 0;
  const { width, height } = element.getBoundingClientRect();
  const isBackdrop = width * height > (innerWidth * innerHeight) / 3;
  if (isBackdrop) return 0;
  if (!reacts) return listens(element, /-delegated$/) ? 0.85 : 0.45;
  if (getComputedStyle(element).cursor === "pointer") return 0.9;
  // Libraries listen on every instance of a component, whether or not it was given anything to do.
  return element.hasAttribute("onclick") && element.textContent.trim().length <= 60 ? 0.72 : 0.5;
};

/** Every control that can be seen and used. @param {ParentNode} root */
export const usableControls = (root = document) =>
  /** @type {HTMLElement[]} */ (root instanceof Element ? shownBelow(root) : below(root)).filter(
    (element) =>
      (isControl(element) || clickability(element) > 0) &&
      isRendered(element) &&
      surfaceOf(element) &&
      !isDisabled(element) &&
      !element.matches(".disabled"),
  );

/** @param {Element} element */
export const looksLikeClosing = (element) =>
  CLOSING.test(nameOf(element) || (element.textContent ?? "").trim().slice(0, 40)) ||
  element.matches('[class*="close" i], [id*="close" i], [data-dismiss], [data-bs-dismiss]');

/** Never pressed while even an image may load, since its address can do harm too. @param {Element} element */
export const looksHarmful = (element) => HARMFUL.test(nameOf(element) || (element.textContent ?? ""));

/** The element that declares a dialog, around or inside what was taken for one. @param {Element} element */
export const declaredDialog = (element) =>
  within(element, DIALOG) ?? below(element).find((one) => one.matches(DIALOG) && isSeen(one));
