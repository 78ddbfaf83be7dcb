import { isTopDocument } from "#dom/tree.js";
import { tidy } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  if (isTopDocument() && !tidy(document.title)) yield failed(document.documentElement, "top-title-missing", 1);
}
