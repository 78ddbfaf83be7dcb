import { utils } from "#dom/axe.js";
import { isWaiting, ownTextOf, textHolders } from "#dom/markup.js";
import {
  againstDirection,
  directionsOf,
  isPageRightToLeft,
  languageCodeOf,
  languageFacts,
  languageOwnerOf,
} from "#dom/prose.js";
import { all, isTopDocument, within } from "#dom/tree.js";
import { isRendered } from "#dom/visibility.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** Any three letters may be an ISO 639-2 code, which the RGAA accepts and axe-core's list leaves out. @param {Element} element */
function hasInvalidCode(element) {
  const [primary] = languageCodeOf(element).toLowerCase().split("-");
  return !/^[a-z]{3}$/.test(primary) && !(primary.length === 2 && utils.isValidLang(primary));
}

function* judgeCodes() {
  const root = document.documentElement;
  const unmarked = textHolders().filter((holder) => !isWaiting(holder) && !languageOwnerOf(holder));
  if (isTopDocument()) {
    if (unmarked.some(isRendered)) yield failed(root, "top-language-missing", 1);
    if (languageCodeOf(root) && hasInvalidCode(root))
      yield failed(root, "top-language-invalid", 1, languageFacts(root));
  } else if (unmarked.length > 0) yield cantTell(root, "frame-language-missing");
  for (const owner of new Set(textHolders().filter(isRendered).map(languageOwnerOf))) {
    if (owner && owner !== root && hasInvalidCode(owner))
      yield failed(owner, "language-change-invalid", 1, languageFacts(owner));
  }
}

function* judgeDirections() {
  const unmarked = againstDirection().filter((element) => !within(element, "[dir]:not(html, body)"));
  // A page that is mostly right to left lacks its default direction, which is not a change of direction.
  const { rtl, ltr } = directionsOf(unmarked.length > 0 ? textHolders().map(ownTextOf).join("") : "");
  for (const element of unmarked) {
    const isPassage = directionsOf(ownTextOf(element)).rtl > 2 && isRendered(element) && !element.closest("bdi");
    if (isPassage && rtl <= ltr && !isPageRightToLeft())
      yield failed(element, "direction-unmarked", 1, languageFacts(element));
    else yield cantTell(element, "direction-doubtful", languageFacts(element));
  }
  for (const element of all("[dir]:not(html, body, [dir=ltr i], [dir=rtl i], [dir=auto i])").filter(isRendered)) {
    if (directionsOf(element.textContent).rtl > 0)
      yield failed(element, "direction-invalid", 1, languageFacts(element));
  }
}

/** @type {Check} */
export default () => [...judgeCodes(), ...judgeDirections()];
