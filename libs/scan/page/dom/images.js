// Images, and the words of their text alternatives.

import { failed } from "../finding.js";
import { CONTROLS } from "./controls.js";
import { nameOf } from "./name.js";
import { boxOf } from "./style.js";
import { textOf } from "./text.js";
import { all, within } from "./tree.js";
import { isExposed } from "./visibility.js";
import { excerpt, vocabulary, wordsOf } from "./words.js";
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
  if (isMadeOf(name, ORNAMENT_WORDS, IMAGE_WORDS)) return failed(image, "saysSo", 0.9, { alt });
  const [width, height] = [boxOf(image).width, boxOf(image).height].map(Math.round);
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
