// Images, and the words of their text alternatives.

import { failed } from "../finding.js";
import { BUTTONS, CONTROLS, LINKS } from "./controls.js";
import { UNPROVEN, byWordList } from "./language.js";
import { attributeOf, everywhere, firstWordsOf } from "./markup.js";
import { nameOf } from "./name.js";
import { boxOf } from "./style.js";
import { textOf } from "./text.js";
import { all, within } from "./tree.js";
import { isExposed, isRendered } from "./visibility.js";
import { ariaNameOf, referencedText } from "./wording.js";
import { excerpt, tidy, vocabulary, wordsOf } from "./words.js";
/** @import { Finding } from "../finding.js" */

export const IMAGE_WORDS =
  vocabulary(`image images img photo photos photograph photographie picture pic graphic graphique
  illustration visuel visual thumbnail thumb vignette miniature banner banniere icon icone picto pictogramme logo avatar
  figure chart diagram schema screenshot slide alt alternative alternatif placeholder untitled default defaut dsc dscn
  bild foto imagen immagine`);
const IMAGE_FILLERS = vocabulary("a an the of here text texte un une le la l de d par ici sans titre description");
const ORNAMENT_WORDS = vocabulary(`spacer espaceur blank transparent pixel decorative decoratif decoration deco ornament
  ornement separator separateur divider bullet puce filet shim`);

/** Whether all the words are of a kind, fillers and numbers aside. @param {string} name @param {Set<string>[]} kinds */
export function isMadeOf(name, ...kinds) {
  const words = wordsOf(name).filter((word) => !IMAGE_FILLERS.has(word) && !/^\d+$/.test(word));
  return words.some((word) => kinds[0].has(word)) && words.every((word) => kinds.some((kind) => kind.has(word)));
}

/** @param {Element} image */
export const isSilenced = (image) =>
  image.matches("img[alt='']:not([aria-label], [aria-labelledby]), [role=none], [role=presentation]");

export const namedImages = () =>
  all("img, [role=img], input[type=image]").filter((image) => isExposed(image) && !isSilenced(image) && nameOf(image));

/** An image that has a name, and seems to need none. @param {Element} image @returns {Finding | undefined} */
export function judgeOrnament(image) {
  const name = nameOf(image);
  const control = within(image, CONTROLS);
  if (control && !textOf(control)) return;
  const alt = excerpt(name);
  const [width, height] = [boxOf(image).width, boxOf(image).height].map(Math.round);
  if (isMadeOf(name, ORNAMENT_WORDS, IMAGE_WORDS)) {
    // A photograph may show a decoration, a fillet or, in Polish, a walk: "spacer".
    const isPicture = Math.min(width, height) > 32;
    const confidence = /\bd[eé]corati[fv]|spacer|espaceur/i.test(name) ? byWordList(image, 0.9) : UNPROVEN;
    return failed(image, "saysSo", isPicture ? confidence : 0.9, { alt });
  }
  const isLoaded = image instanceof HTMLImageElement && image.naturalWidth > 0;
  // An image shrunk on purpose may be there for screen readers, and one of a pixel may be awaiting its real source.
  const isThin = isLoaded && Math.min(width, height) <= 3 && Math.min(image.naturalWidth, image.naturalHeight) <= 3;
  if (isThin && !image.matches("[data-src], [data-srcset]"))
    return failed(image, "thin", /\d/.test(name) ? 0.4 : 0.8, { alt, width, height });
  if (control && Math.max(width, height) <= 48) {
    const said = new Set(wordsOf(textOf(control)));
    const words = wordsOf(name);
    const addsNothing = words.length > 0 && words.every((word) => said.has(word) || IMAGE_WORDS.has(word));
    // A logo is commonly given a name, and the page is no worse for it.
    if (addsNothing) return failed(image, "icon", words.includes("logo") ? 0.6 : 0.8, { alt });
  }
}

/** Each has RGAA tests of its own. */
export const IMAGE_KINDS = /** @type {const} */ ([
  ["img", "img, [role~=img]:not(svg, canvas, object, embed)"],
  ["area", "area"],
  ["image-button", "input[type=image]"],
  ["svg", "svg:not(svg svg)"],
  ["object", "object"],
  ["embed", "embed"],
  ["canvas", "canvas"],
]);

export const everyImage = () => everywhere(IMAGE_KINDS.map(([, selector]) => selector).join());

/** The text alternative, from the sources that the RGAA accepts for this kind of image. @param {Element} image */
export function alternativeOf(image) {
  if (image.matches("area")) return attributeOf(image, "aria-label") || attributeOf(image, "alt");
  if (image.matches("svg")) return ariaNameOf(image) || tidy(image.querySelector(":scope > title")?.textContent);
  const alt = image.matches("img, input") && attributeOf(image, "alt");
  return ariaNameOf(image) || alt || (image.matches("img, input, object, embed") ? attributeOf(image, "title") : "");
}

/** Whether an image would pass the tests of RGAA 1.2, were it decorative. @param {Element} image */
export function isIgnoredImage(image) {
  const labelled = "[title], [aria-label], [aria-labelledby]";
  if (image.matches(labelled)) return false;
  if (image.matches("img, area")) return isSilenced(image) || image.matches("[alt=''], [aria-hidden=true]");
  // What it takes from another file is no part of the page's markup.
  const uses = [...image.querySelectorAll("use")].filter(({ href }) => href.baseVal.startsWith("#"));
  const used = uses.map(({ href }) => document.getElementById(href.baseVal.slice(1)));
  const isSilent = (/** @type {Element | null} */ part) =>
    part && !tidy(part.textContent) && !part.querySelector(labelled);
  return image.matches("[aria-hidden=true]") && [image, ...used].every(isSilent);
}

/** @param {Element} image */
export const captionOf = (image) =>
  image.closest("figcaption") ? "" : tidy(image.closest("figure")?.querySelector(":scope > figcaption")?.textContent);

/** The label of its figure, if that has a role which ties an image to its caption. @param {Element} image */
export function figureLabelOf(image) {
  const figure = image.closest("figure");
  return figure?.matches("[role=figure], [role=group]") ? attributeOf(figure, "aria-label") : "";
}

/** @param {Element} image */
export const controlAround = (image) => image.parentElement?.closest(`${LINKS}, ${BUTTONS}`);

/** @param {Element} image */
export const imageFacts = (image) => ({
  alternative: alternativeOf(image),
  file:
    image instanceof HTMLImageElement && !image.src.startsWith("data:") && image.src.split(/[?#]/)[0].split("/").pop(),
  ignored: isIgnoredImage(image),
  hidden: !isRendered(image),
  caption: captionOf(image),
  description: referencedText(image, "aria-describedby"),
  in: controlAround(image)?.localName,
  context: (firstWordsOf(image.parentElement) || firstWordsOf(image.parentElement?.previousElementSibling)).slice(
    0,
    160,
  ),
});
