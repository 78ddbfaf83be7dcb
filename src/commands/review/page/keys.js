// Single-key shortcuts, their list and their off switch (WCAG 2.1.4). A key presses the button of its action.
/** @import { Action } from "./types.d.ts" */
import { byId, el } from "./dom.js";
import { words } from "./words.js";

/** @type {Map<string, Exclude<Action, "bulk">>} */
const SHORTCUTS = new Map([
  ["C", "compliant"],
  ["N", "fault"],
  ["A", "notApplicable"],
  ["P", "accept"],
  ["J", "previous"],
  ["K", "next"],
  ["U", "undo"],
]);
const STORED_AS = "a11yfarm-review-shortcuts";
/** Where a letter has a use of its own. */
const FIELDS = "input:not([type=checkbox]), textarea, select";

const onOff = /** @type {HTMLInputElement} */ (byId("use-keys"));

/** @param {Action} action */
const buttonOf = (action) => document.querySelector(`main [data-action=${action}]`);

/** Lists the shortcuts, and marks the buttons that are now shown with theirs. */
export function showShortcuts() {
  const rows = [...SHORTCUTS].map(([key, action]) => [key, words.actions[action]]).concat(words.formKeys);
  byId("keys").replaceChildren(...rows.flatMap(([key, use]) => [el("dt", {}, el("kbd", {}, key)), el("dd", {}, use)]));
  for (const [key, action] of SHORTCUTS) {
    const button = buttonOf(action);
    if (button) button.ariaKeyShortcuts = onOff.checked ? key : null;
  }
}

/** @param {(button: Element, event: Event) => void} press */
export function listenForShortcuts(press) {
  try {
    onOff.checked = localStorage.getItem(STORED_AS) !== "off";
    onOff.addEventListener("change", () => localStorage.setItem(STORED_AS, onOff.checked ? "on" : "off"));
  } catch {
    // A browser may refuse storage: the switch then lasts until a reload.
    onOff.checked = true;
  }
  onOff.addEventListener("change", showShortcuts);

  document.addEventListener("keydown", (event) => {
    if (!onOff.checked || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (document.querySelector("dialog[open]") || document.activeElement?.matches(FIELDS)) return;
    const action = SHORTCUTS.get(event.key.toUpperCase());
    const button = action && buttonOf(action);
    if (!button) return;
    event.preventDefault();
    // A key that is held down would answer one question after another.
    if (!event.repeat || action === "previous" || action === "next") press(button, event);
  });
}
