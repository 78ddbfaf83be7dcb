// Finds elements within one frame and readies them for input. A function that returns text is
// saying what still stands in the way; one that throws is saying that waiting will not help.

import { holds } from "../dom/tree.js";
import { isDisabled, takesRoom } from "../dom/visibility.js";
import { matches } from "./find.js";

export { noteHolders, ownDocument, pickHolders, rolesIn } from "./find.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ Ok: Point } | { Err: string }} Hit */

/**
 * What a person would aim at. Styled checkboxes hide their input behind its label.
 * @param {Element} element
 */
const surfaces = (element) => {
  const isTickable = element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type);
  return [element, ...(isTickable ? (element.labels ?? []) : [])].filter(takesRoom);
};

/** @param {Element} element */
const control = (element) => (element instanceof HTMLLabelElement && element.control) || element;

/**
 * The element that would get a click on `target` at `point` in its place, if any.
 * @param {Element} target
 * @param {Point} point
 */
const coverAt = (target, { x, y }) => {
  const hit = /** @type {Document | ShadowRoot} */ (target.getRootNode()).elementFromPoint(x, y);
  if (!hit) return "the edge of the viewport";
  // Slotted text is reported as its host, and slotted elements are not the target's descendants.
  if (holds(target, hit)) return null;
  return hit.shadowRoot?.contains(target) ? null : `<${hit.localName}${hit.id ? ` id="${hit.id}"` : ""}>`;
};

/** @param {Element} element @param {boolean} mustBeEnabled */
const obstacle = (element, mustBeEnabled) => {
  if (surfaces(element).length === 0) return "the element is not visible";
  return mustBeEnabled && isDisabled(element) ? "the element is disabled" : null;
};

/** @param {Element} element */
const announceChange = (element) => {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
};

/**
 * How many segments lead to the first frame that the path enters, or 0.
 * @param {string[]} path @param {boolean} isForStep
 */
export const lengthToFrame = (path, isForStep) =>
  path.slice(0, -1).findIndex((_, at) => matches(path.slice(0, at + 1), isForStep)[0]?.matches("iframe, frame")) + 1;

/** @param {string[]} path @param {boolean} isForStep */
export const first = (path, isForStep) => matches(path, isForStep)[0] ?? null;

/** @param {string[]} path @param {boolean} isForStep */
export const exists = (path, isForStep) => matches(path, isForStep).length > 0;

/** @param {string[]} path @param {boolean} isForStep */
export const isShown = (path, isForStep) => matches(path, isForStep).some(takesRoom);

/** @param {Element} element @param {boolean} mustBeEnabled */
export function reveal(element, mustBeEnabled) {
  surfaces(element)[0]?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return obstacle(element, mustBeEnabled);
}

/** @param {Element} element @returns {Hit} */
export function hitPoint(element) {
  let cover = null;
  for (const surface of surfaces(element)) {
    for (const box of surface.getClientRects()) {
      const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
      const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
      cover = coverAt(surface, { x, y });
      if (!cover) return { Ok: { x, y } };
    }
  }
  // The middle of the viewport is clear of sticky headers and footers.
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return { Err: cover ? `the element is covered by ${cover}` : "the element is not visible" };
}

/**
 * A point within a frame, in the coordinates of the frame's parent.
 * @param {HTMLElement} frame @param {Point} inner @returns {Hit}
 */
export function throughFrame(frame, inner) {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const x = box.left + (frame.clientLeft + parseFloat(paddingLeft) + inner.x) * (box.width / frame.offsetWidth);
  const y = box.top + (frame.clientTop + parseFloat(paddingTop) + inner.y) * (box.height / frame.offsetHeight);
  const cover = coverAt(frame, { x, y });
  if (!cover) return { Ok: { x, y } };
  frame.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return { Err: `the element's frame is covered by ${cover}` };
}

/** @param {Element} target @param {boolean} toType Whether to select its text, for typing over. */
export function focus(target, toType) {
  const element = /** @type {HTMLElement} */ (control(target));
  const isField = element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
  const takesText = isField
    ? !/^(checkbox|radio|file|button|submit|reset|image)$/.test(element.type)
    : element.isContentEditable;
  if (toType && !takesText) throw new Error("the element is not a text field");
  const waiting = obstacle(element, true) ?? (toType && isField && element.readOnly ? "the field is read-only" : null);
  if (waiting) return waiting;
  element.focus();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  if (!root.activeElement?.contains(element) || (root.activeElement !== element && !element.isContentEditable)) {
    return "the element does not take focus";
  }
  if (toType && isField) element.select();
  else if (toType) getSelection()?.selectAllChildren(element);
  return null;
}

/**
 * Whether it is a list, or a field whose typed form depends on the browser's language.
 * @param {Element} target
 */
export const isPicker = (target) => {
  const element = control(target);
  if (element instanceof HTMLSelectElement) return true;
  return (
    element instanceof HTMLInputElement && /^(date|time|datetime-local|month|week|color|range)$/.test(element.type)
  );
};

/** @param {Element} target @param {string} value */
export function pick(target, value) {
  if (control(target) instanceof HTMLSelectElement) return select(target, value);
  const field = /** @type {HTMLInputElement} */ (control(target));
  const waiting = obstacle(field, true);
  if (waiting) return waiting;
  field.focus();
  field.value = value;
  if (field.value.toLowerCase() !== value.toLowerCase())
    throw new Error(`the value does not fit a ${field.type} field`);
  announceChange(field);
  return null;
}

/** @param {Element} target @param {string} wanted An option's value, or else its label. */
export function select(target, wanted) {
  const list = control(target);
  if (!(list instanceof HTMLSelectElement)) throw new Error("the element is not a <select>");
  const options = [...list.options].filter((option) => !option.matches(":disabled"));
  const option =
    options.find(({ value }) => value === wanted) ?? options.find(({ label }) => label.trim() === wanted.trim());
  const waiting = obstacle(list, true);
  if (waiting || !option) return waiting ?? "no enabled option has that value or label";
  list.focus();
  list.selectedIndex = option.index;
  announceChange(list);
  return null;
}

/** @param {Element} target */
export function isChecked(target) {
  const element = control(target);
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)) return element.checked;
  if (element.hasAttribute("aria-checked")) return element.getAttribute("aria-checked") === "true";
  throw new Error("the element is not a checkbox, a radio button or a switch");
}
