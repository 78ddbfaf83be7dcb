import { CONTROLS, NATIVE, clickability, isTabbable } from "#dom/controls.js";
import { parentOf, within } from "#dom/tree.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ unreached }) {
  for (const element of unreached) {
    // Clear and step buttons repeat what keys do in the field beside them.
    const isBesideField = parentOf(element)?.querySelector("input:not([tabindex='-1']), [role=combobox]");
    if (isTabbable(element)) yield failed(element, "skipped", 0.6);
    else if (!element.matches(CONTROLS)) yield failed(element, "mouse-only", clickability(element));
    else if (isBesideField || within(element, '[aria-hidden="true"]')) yield failed(element, "removed", 0.5);
    else if (element.matches(`${NATIVE}, [tabindex]`)) yield failed(element, "removed", 0.8);
    else yield failed(element, "mouse-only", 0.92);
  }
}
