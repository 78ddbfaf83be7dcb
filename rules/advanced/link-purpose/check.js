import { vagueLinks } from "#dom/links.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const { link, key, inContext, name } of vagueLinks())
    if (inContext) yield failed(link, key, inContext, { name });
}
