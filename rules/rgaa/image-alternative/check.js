import { IMAGE_WORDS, alternativeOf, controlAround, everyImage, imageFacts, isMadeOf, isSilenced } from "#dom/images.js";
import { attributeOf, declaredRole } from "#dom/markup.js";
import { boxOf } from "#dom/style.js";
import { all, within } from "#dom/tree.js";
import { isExposed, isRendered } from "#dom/visibility.js";
import { wordingOf } from "#dom/wording.js";
import { isMachineName, isSymbolName, tidy } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check, Finding } from "#finding" */

/** @param {Element} area */
const isInShownMap = (area) =>
  all("img[usemap]").some(
    (image) => isExposed(image) && attributeOf(image, "usemap") === `#${area.closest("map")?.name}`,
  );

/** Why an image that has no alternative needs one, or may. @param {Element} image @returns {Finding | undefined} */
function judgeUnnamed(image) {
  const fails = (/** @type {string} */ key) => failed(image, key, 1, imageFacts(image));
  const doubts = (/** @type {string} */ key) => cantTell(image, key, imageFacts(image));
  if (image.matches("area[href]:not([aria-hidden=true])") && isInShownMap(image)) return fails("area-unnamed");
  // A parent image speaks for its parts.
  if (!isExposed(image) || isSilenced(image) || within(image.parentElement, "[role~=img]")) return;
  if (image.matches("input")) return fails("image-button-unnamed");
  // An image in a link or a button is that control's label, or adorns it.
  if (controlAround(image)) return image.matches("img:not([alt])") ? doubts("img-undeclared") : undefined;
  if (image instanceof HTMLImageElement) {
    if (image.hasAttribute("alt")) return;
    if (Math.min(boxOf(image).width, boxOf(image).height) > 2) return fails("img-unnamed");
    return image.naturalWidth > 0 ? fails("spacer-not-ignored") : doubts("img-undeclared");
  }
  if (image.matches("canvas")) return wordingOf(image) ? undefined : doubts("canvas-undeclared");
  if (declaredRole(image) !== "img" || image.matches("[title], object, embed")) return;
  if (!image.matches("svg")) return fails("img-unnamed");
  if (!tidy(image.textContent)) return fails("svg-unnamed");
}

/** @type {Check} */
export default function* () {
  for (const image of everyImage()) {
    const alternative = alternativeOf(image);
    const finding = alternative ? undefined : judgeUnnamed(image);
    if (finding) yield finding;
    const doubts = (/** @type {string} */ key) => cantTell(image, key, imageFacts(image));
    if (alternative.length > 80) yield doubts("alternative-long");
    // The alternative of an image that shows is left to advanced/image-informative-has-alt.
    const saysNothing = isMachineName(alternative) || isSymbolName(alternative) || isMadeOf(alternative, IMAGE_WORDS);
    if (saysNothing && !isRendered(image)) yield doubts("hidden-alternative-odd");
    if (alternative && image.matches("img[alt='']") && isExposed(image)) yield doubts("empty-alt-but-named");
    if (image.matches("svg") && declaredRole(image) !== "img" && isExposed(image)) yield doubts("svg-undeclared");
    if (/captcha/i.test(image.outerHTML.slice(0, 1000))) yield doubts("captcha");
  }
}
