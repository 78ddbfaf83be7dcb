// Which elements are controls, by their markup or by how they behave.

import { nameOf } from "./name.js";
import { below, parentOf, within } from "./tree.js";
import { isDisabled, isLaidOut, isRendered, isSeen, surfaceOf } from "./visibility.js";
import { vocabulary } from "./words.js";

/** @param {string} roles */
export const byRole = (roles) => [...vocabulary(roles)].map((role) => `[role~="${role}" i]`).join();

export const NATIVE = `a[href], area[href], button, input:not([type="hidden" i]), select, textarea, summary`;
export const CONTROLS = `${NATIVE}, ${byRole(`button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option
  combobox slider spinbutton textbox searchbox treeitem`)}`;
export const LINKS = "a[*|href], area[href], [role~=link]";
export const BUTTONS = "button, input:is([type=submit], [type=reset], [type=button], [type=image]), [role~=button]";
export const COMPOSITE = byRole("tablist menu menubar radiogroup grid treegrid listbox tree toolbar application");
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

/** @param {Element} element @param {RegExp} events */
export const listens = (element, events) => listeners.get(element)?.some((event) => events.test(event)) ?? false;

/** @param {HTMLElement} element */
export const isTabbable = (element) =>
  element.matches(FOCUSABLE) &&
  (element.tabIndex >= 0 || (element.isContentEditable && !element.hasAttribute("tabindex"))) &&
  !element.matches(":disabled") &&
  isRendered(element) &&
  !within(element, "[inert]");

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
  const reacts = listens(element, CLICK) || element.hasAttribute("onclick");
  if (!(reacts || (isLaidOut(element) && hasOwnPointer(element)))) return 0;
  const isOwnWidget = element.matches("html, body, label, canvas, video, audio, iframe, form, dialog, option");
  // A container that listens for its controls, or widens their target, adds nothing to reach.
  const wraps = below(element).some((inner) => inner.matches(`${CONTROLS}, [tabindex], label`));
  if (isOwnWidget || wraps || within(element, `${CONTROLS}, ${COMPOSITE}, label, svg *`)) return 0;
  const { width, height } = element.getBoundingClientRect();
  const isBackdrop = width * height > (innerWidth * innerHeight) / 3;
  if (isBackdrop) return 0;
  if (!reacts) return 0.45;
  const isOnlyClick = listens(element, /^click$/) || element.hasAttribute("onclick");
  const isShort = (element.textContent ?? "").trim().length <= 60;
  return getComputedStyle(element).cursor === "pointer" ? 0.9 : isOnlyClick && isShort ? 0.72 : 0.5;
};

/** Every control that can be seen and used. @param {ParentNode} root */
export const usableControls = (root = document) =>
  below(root).filter(
    (element) =>
      (element.matches(CONTROLS) || clickability(element) > 0) &&
      surfaceOf(element) &&
      !isDisabled(element) &&
      !element.matches(".disabled"),
  );

/** @param {Element} element */
export const looksLikeClosing = (element) =>
  CLOSING.test(nameOf(element) || (element.textContent ?? "").trim().slice(0, 40)) ||
  element.matches('[class*="close" i], [id*="close" i], [data-dismiss], [data-bs-dismiss]');

/** Never pressed, even with requests held back: an image's address can do harm too. @param {Element} element */
export const looksHarmful = (element) => HARMFUL.test(nameOf(element) || (element.textContent ?? ""));

/** The element that declares a dialog, around or inside what was taken for one. @param {Element} element */
export const declaredDialog = (element) =>
  within(element, DIALOG) ?? below(element).find((one) => one.matches(DIALOG) && isSeen(one));
