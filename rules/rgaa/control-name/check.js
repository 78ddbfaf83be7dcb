import { BUTTONS, LINKS } from "#dom/controls.js";
import { formButtons, isInForm } from "#dom/fields.js";
import { isRealLink, linkFacts } from "#dom/links.js";
import { attributeOf, everywhere } from "#dom/markup.js";
import { textOf } from "#dom/text.js";
import { below } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import {
  ariaNameOf,
  eventualNameOf,
  isDrawnOn,
  nameFacts,
  repeatsWords,
  withoutIcons,
  wordingOf,
} from "#dom/wording.js";
import { wordsOf } from "#dom/words.js";
import { allCantTell, cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @param {Element} control */
const isNameless = (control) => isExposed(control) && !eventualNameOf(control);

/** Whether a name or a title leaves out the words shown on it. @param {Element} control */
function isMisnamed(control) {
  const names = [ariaNameOf(control), attributeOf(control, "title")].filter(Boolean);
  const shown = names.length > 0 ? textOf(control) : "";
  return wordsOf(shown).join("").length > 1 && names.some((name) => !repeatsWords(name, shown));
}

/** Whether styles alone give it something to show. @param {Element} link */
const isDrawnByCss = (link) =>
  !link.textContent.trim() &&
  !link.querySelector("img, svg, canvas, object, embed, slot") &&
  [link, ...below(link)].some(isDrawnOn) &&
  isSeen(link);

/** @type {Check} */
export default function* () {
  for (const link of everywhere(LINKS)) {
    if (isRealLink(link) && isMisnamed(link)) yield cantTell(link, "link-misnamed", linkFacts(link));
    if (link.matches("area") ? attributeOf(link, "alt") : withoutIcons(wordingOf(link))) continue;
    if (isRealLink(link) && isNameless(link)) {
      yield failed(link, "link-nameless", 1, linkFacts(link));
      if (isDrawnByCss(link)) yield failed(link, "link-drawn-by-css", 1, linkFacts(link));
    } else if (isRealLink(link) || link.matches("[role=none], [role=presentation]")) {
      // With a widget's role, it is a component of RGAA 7.1.
      yield cantTell(link, "link-empty", linkFacts(link));
    }
  }
  for (const button of everywhere(BUTTONS).filter(isNameless)) {
    if (isInForm(button)) yield failed(button, "form-button-nameless", 1);
    // RGAA 7.1 is about what a script operates.
    else if (!button.matches(":disabled, [popovertarget], [commandfor]")) yield failed(button, "button-nameless", 1);
  }
  yield* allCantTell(formButtons().filter(isMisnamed), "form-button-misnamed", nameFacts);
}
