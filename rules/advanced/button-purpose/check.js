import { UNPROVEN } from "#dom/language.js";
import { nameOf } from "#dom/name.js";
import { styleOf } from "#dom/style.js";
import { holderOf, textNodesIn } from "#dom/text.js";
import { all } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { isIconFont } from "#dom/wording.js";
import { excerpt, isMachineName, isSymbolName, namesNoAction } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @param {Element} button */
const isLigature = (button) => textNodesIn(button).some((node) => isIconFont(styleOf(holderOf(node))));

/** @type {Check} */
export default function* () {
  for (const button of all("button:not([role]), [role=button], input:is([type=button], [type=submit], [type=reset])")) {
    const name = isExposed(button) ? nameOf(button) : "";
    const isUnclear = namesNoAction(name) || isMachineName(name) || isSymbolName(name) || /^x$/i.test(name);
    if (
      !isUnclear ||
      /\p{L}{3}/u.test(button.title.replace(name, "")) ||
      /** @type {HTMLButtonElement} */ (button).labels?.length
    )
      continue;
    if (button.hasAttribute("aria-describedby")) continue;
    // On a keypad or a stepper the sign is the meaning; in an editor, so is "Image"; in a file list, the file's name.
    const mayBeMeant = /^([-−+=*/÷%.,#?]|x|image|icon|icône|label|link|lien|\S+\.\w+)$/i.test(name);
    // Unlike an icon font's ligature or the key of a translation, "jane_doe" may be who is signed in.
    const mayBeHandle = /^\w+_\w+$/.test(name) && !/(^|_)(btn|button|label)(_|$)/.test(name) && !isLigature(button);
    const key = isSymbolName(name) || name.length === 1 ? "symbol" : "standIn";
    yield failed(button, key, mayBeMeant ? 0.45 : mayBeHandle ? UNPROVEN : 0.8, { name: excerpt(name) });
  }
}
