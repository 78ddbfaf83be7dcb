import { FIELDS, GROUPS, choicesWithoutQuestion } from "#dom/fields.js";
import { nameOf } from "#dom/name.js";
import { all } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const group of all("fieldset:not([role]), [role=radiogroup]")) {
    if (!isExposed(group) || nameOf(group) || choicesWithoutQuestion().some((set) => set.group === group)) continue;
    const count = [...group.querySelectorAll(`${FIELDS}, [role=radio]`)].filter(
      (field) => isExposed(field) && field.closest(GROUPS) === group,
    ).length;
    // A fieldset also serves to disable a whole form.
    if (count > 1 && !group.hasAttribute("disabled")) yield failed(group, "unnamed", 0.8, { count });
  }
}
