import { clickability, isControl, standsForHiddenField } from "#dom/controls.js";
import { roleOf } from "#dom/name.js";
import { repeatsNeighbour } from "#dom/neighbours.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ controls, press }) {
  for (const element of press ? [] : controls) {
    const hasOwnRole = isControl(element) || element.isContentEditable || standsForHiddenField(element);
    const sureness = element.isConnected && !hasOwnRole ? clickability(element) : 0;
    if (sureness === 0) continue;
    const role = roleOf(element) ?? "generic";
    // A sortable header keeps its role, and says the rest with aria-sort.
    const isHeader = /header$/.test(role) && element.tabIndex >= 0;
    if (repeatsNeighbour(element)) {
      yield cantTell(element, "generic", { role });
      continue;
    }
    // Focus shows that the author meant a control, whatever script listens for it.
    const confidence = isHeader ? 0.5 : element.tabIndex >= 0 ? Math.max(sureness, 0.8) : sureness;
    yield failed(element, "generic", confidence, { role });
  }
}
