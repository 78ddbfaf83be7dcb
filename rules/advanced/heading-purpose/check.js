import { nameOf } from "#dom/name.js";
import { HEADINGS } from "#dom/text.js";
import { all } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt, isStandIn, isSymbolName } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const HEADING_STAND_INS =
  /^(untitled|sans titre|(your |add |insert )?(title|heading) (goes )?here|(votre )?titre ici|ajoutez votre titre ici|add your heading text here)$/;

/** @type {Check} */
export default function* () {
  for (const heading of all(HEADINGS)) {
    const name = isExposed(heading) ? nameOf(heading) : "";
    if (isStandIn(name, HEADING_STAND_INS) || isSymbolName(name) || /^(\{\{.*\}\}|\[object Object\])$/.test(name)) {
      // A letter of an index, an operator and a work of art can be called so.
      const mayBeMeant = name.length === 1 || /^(untitled|sans titre)/i.test(name) || heading.querySelector("code");
      yield failed(heading, "standIn", mayBeMeant ? 0.5 : 0.75, { name: excerpt(name) });
    }
  }
}
