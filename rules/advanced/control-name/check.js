import { isControl } from "#dom/controls.js";
import { exposureOf, roleOf } from "#dom/name.js";
import { below } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const element of below(document)) {
    const exposure = exposureOf(element);
    if (!exposure || exposure.isIgnored || exposure.name.trim() || !isControl(element) || !isExposed(element)) continue;
    // An option may stand for no choice, and a presentational role is no control.
    if (/^(option|none|generic)$/.test(exposure.role)) continue;
    yield failed(element, "nameless", 0.95, { role: roleOf(element) ?? exposure.role });
  }
}
