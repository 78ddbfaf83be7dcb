import { DIALOG, FOCUSABLE, isControl } from "#dom/controls.js";
import { roleOf, statesOf } from "#dom/name.js";
import { shownBelow, within } from "#dom/tree.js";
import { failed } from "#finding";
/** @import { Check, Finding } from "#finding" */

/** @type {Record<string, string>} */
const REQUIRED = {
  checkbox: "checked",
  switch: "checked",
  radio: "checked",
  menuitemcheckbox: "checked",
  menuitemradio: "checked",
  combobox: "expanded",
  slider: "valuenow",
};

/** @param {HTMLElement} element @returns {Finding | undefined} */
function judgeAtRest(element) {
  const role = roleOf(element) ?? "";
  const isNative = element.matches("select, input:not([role=combobox])") || !element.hasAttribute("role");
  const tabs = role === "tab" ? within(element, "[role=tablist]") : null;
  const isUnmarked =
    tabs && !shownBelow(tabs).some((tab) => "selected" in statesOf(tab) || "expanded" in statesOf(tab));
  const state = isUnmarked ? "selected" : isNative ? undefined : REQUIRED[role];
  if (state && !(state in statesOf(element))) return failed(element, "required", 0.92, { role, state });
}

/** @param {HTMLElement} element @param {import("#finding").Press} press @returns {Finding | undefined} */
function judgePress(element, { before, pressed, again, changed, undone, wasHeld }) {
  if (!element.isConnected || JSON.stringify(before.states) !== JSON.stringify(pressed.states)) return;
  if (changed.some((one) => one.matches(`${DIALOG}, [aria-modal]`))) return;
  const role = roleOf(element) ?? "generic";
  // Only what the second press undoes is surely the control's doing.
  const togglesContent = changed.some((one) => undone.has(one) && one.textContent?.trim());
  const state = ["checked", "pressed", "expanded", "selected"].find((name) => name in before.states);
  /** @param {string} key @param {number} confidence @param {string} state */
  const fault = (key, confidence, state) =>
    // The change may have been waiting for a request that was held back.
    failed(element, key, wasHeld ? 0.4 : confidence, { role, state, value: before.states[state] ?? "" });
  if (!state) {
    const saysIt = before.words !== pressed.words || role in REQUIRED || role === "tab";
    if (saysIt || !isControl(element)) return;
    if (togglesContent) return fault("absent", 0.8, "expanded");
    const flips = before.marks !== pressed.marks && before.marks === again.marks;
    return flips ? fault("absent", 0.6, "pressed") : undefined;
  }
  const staysChosen = /^(tab|radio|menuitemradio|treeitem)$/.test(role) && before.states[state] === "true";
  if (staysChosen) return;
  if (state === "expanded") {
    const isSure = togglesContent || changed.some((one) => undone.has(one) && one.matches(FOCUSABLE));
    return changed.length > 0 ? fault("stale", isSure ? 0.92 : 0.55, state) : undefined;
  }
  const reacts = before.marks !== pressed.marks || before.words !== pressed.words || changed.length > 0;
  return fault("stale", reacts ? 0.9 : state === "checked" ? 0.75 : 0.55, state);
}

/** @type {Check} */
export default ({ controls, press }) =>
  controls.flatMap((one) => (press ? judgePress(one, press) : judgeAtRest(one)) ?? []);
