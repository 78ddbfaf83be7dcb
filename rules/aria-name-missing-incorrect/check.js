import { declaredDialog, isControl } from "#dom/controls.js";
import { nameOf } from "#dom/name.js";
import { within } from "#dom/tree.js";
import { namesNoAction } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check, Finding } from "#finding" */

/** @param {Element} control @returns {Finding | undefined} */
function judgeControl(control) {
  if (!isControl(control) || within(control, '[aria-hidden="true"]')) return;
  const name = nameOf(control);
  if (name === "") return failed(control, "missing", 0.95, { name });
  if (/^[\p{Co}\s]+$/u.test(name)) return failed(control, "unhelpful", 0.9, { name });
  // Signs such as + or an emoji are read out, and may be all that a sighted user gets too.
  if (!/[\p{L}\p{N}]/u.test(name)) return failed(control, "unhelpful", /^[×✕✖☰≡⋮]$/.test(name) ? 0.75 : 0.5, { name });
  if (namesNoAction(name) || /^(undefined|null)$/i.test(name))
    return failed(control, "unhelpful", control.matches("a[href]") ? 0.6 : 0.75, { name });
}

/** @param {Element} element @returns {Finding | undefined} */
function judgeDialog(element) {
  const dialog = declaredDialog(element);
  if (dialog && nameOf(dialog) === "") return failed(dialog, "dialog", dialog.matches("dialog") ? 0.6 : 0.85);
}

/** @type {Check} */
export default ({ stage, controls, press }) =>
  press ? [] : controls.flatMap((one) => (stage === "modal" ? judgeDialog(one) : judgeControl(one)) ?? []);
