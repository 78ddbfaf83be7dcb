// The forms that can be submitted wrongly, and what to type in them.

import { FIELDS, TYPED_FIELDS, labelTextOf } from "../dom/fields.js";
import { hintsOf } from "../dom/style.js";
import { shownBelow } from "../dom/tree.js";
import { isDisabled, isSeen, surfaceOf } from "../dom/visibility.js";

const SUBMIT = "button:not([type=button], [type=reset]), input:is([type=submit], [type=image])";
const HAS_FORMAT = /mail|courriel|url|website|tel|phone|zip|postal|post ?code|date|iban|siret|card|password|passe/i;
/** With its submit button, within the 20 steps that a call takes. */
const MAX_FILLED = 8;

/** @param {HTMLInputElement} field */
function wrongValueFor(field) {
  if (field.type === "number")
    return field.max ? String(Number(field.max) + 1) : field.min ? String(Number(field.min) - 1) : undefined;
  const called = `${field.type} ${field.name} ${field.autocomplete} ${hintsOf(field)} ${labelTextOf(field)}`;
  const isChecked =
    field.pattern || field.minLength > 1 || /numeric|decimal/.test(field.inputMode) || HAS_FORMAT.test(called);
  return isChecked && !/date|time|month|week/.test(field.type) ? "?" : undefined;
}

/**
 * Each way of getting it wrong. A form whose button waits for right values is only typed in.
 * @param {HTMLFormElement} form
 * @returns {{ kind: "empty" | "wrong", control: Element, submits: boolean, fills: [Element, string][] }[]}
 */
export function attemptsAt(form) {
  const parts = /** @type {HTMLInputElement[]} */ (shownBelow(form)).filter(
    (one) => surfaceOf(one) && !isDisabled(one),
  );
  const isSearch = form.matches("[role=search], search *, :has([type=search]):not(:has([required]))");
  if (isSearch || !parts.some((one) => one.matches(FIELDS))) return [];
  const outside = form.getAttribute("id")
    ? [...document.querySelectorAll(`[form="${CSS.escape(form.getAttribute("id") ?? "")}"]`)]
    : [];
  const submit = [...parts, ...outside].find(
    (one) => one.matches(SUBMIT) && !one.matches("[formnovalidate], [aria-expanded]") && isSeen(one),
  );
  const typed = parts.filter(
    (one) => one.matches(TYPED_FIELDS) && !one.readOnly && isSeen(one) && !one.matches("[role=combobox]"),
  );
  /** @param {(field: HTMLInputElement) => string | undefined} valueFor */
  const fills = (valueFor) =>
    typed
      .map((field) => /** @type {[Element, string]} */ ([field, valueFor(field)]))
      .filter(([, value]) => value !== undefined)
      .slice(0, MAX_FILLED);
  const [emptied, wrong] = [fills((field) => (field.value ? "" : undefined)), fills(wrongValueFor)];
  const last = submit ?? wrong.at(-1)?.[0];
  return [
    ...(submit ? [{ kind: /** @type {const} */ ("empty"), control: submit, submits: true, fills: emptied }] : []),
    ...(last && wrong.length > 0
      ? [{ kind: /** @type {const} */ ("wrong"), control: last, submits: Boolean(submit), fills: wrong }]
      : []),
  ];
}
