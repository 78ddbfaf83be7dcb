import { CONTROLS } from "#dom/controls.js";
import { IMAGE_WORDS, isMadeOf, isSilenced, judgeOrnament, namedImages } from "#dom/images.js";
import { UNPROVEN, byWordList } from "#dom/language.js";
import { nameOf } from "#dom/name.js";
import { MAIN } from "#dom/navigation.js";
import { boxOf, hintsOf } from "#dom/style.js";
import { textOf } from "#dom/text.js";
import { all, parentOf, within } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { excerpt, isMachineName, tidy, vocabulary, wordsOf } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check, Finding } from "#finding" */

/** They say where an image sits in a template, not what it shows. */
const SLOT_WORDS =
  vocabulary(`user profile product message attachment card cap hero header cover featured main background
  first second third sample example generic responsive company site my utilisateur profil produit couverture principale
  fond exemple`);
/** These mean an image wherever they are used, whereas "alt" is German for old. */
const BORROWED_WORDS = /^(image|img|photo|foto|bild|imagen|immagine|logo|avatar|icon|banner|thumbnail|dscn?)$/;
const INFORMATIVE_KINDS =
  /\b(logo|chart|graph|graphique|diagram|diagramme|infographic|infographie|organigramme|qr ?code|captcha)s?\b/;

/** @param {Element} image */
function fileNameOf(image) {
  const source = image instanceof HTMLImageElement ? image.currentSrc || image.src : "";
  return /^(data|blob):/.test(source) ? "" : (source.split(/[?#]/)[0].split("/").pop() ?? "");
}

/** The text of the closest few ancestors. @param {Element} image */
function textAround(image) {
  let around = parentOf(image);
  for (let level = 0; around && level < 3; level++, around = parentOf(around))
    if (textOf(around)) return textOf(around);
  return "";
}

/** @param {Element} image @returns {Finding | undefined} */
function judgeAlternative(image) {
  const name = nameOf(image);
  const measured = { alt: excerpt(name) };
  const isStem = name === fileNameOf(image).replace(/\.\w+$/, "") && /_|-.*-|[a-z]-?\d{3}/.test(name);
  // A portrait may go by the handle that is written beside it.
  const isHandle = /^\w+_\w+$/.test(name) && textAround(image).includes(name);
  if (isHandle) return failed(image, "repeat", UNPROVEN, measured);
  if (isMachineName(name) || isStem || /^https?:\/\/\S+$/.test(name)) return failed(image, "fileName", 0.92, measured);
  if (isMadeOf(name, IMAGE_WORDS)) {
    // An icon that stands for "photo" or "chart" is rightly named so.
    const isIcon = Math.max(boxOf(image).width, boxOf(image).height) <= 32 && !/\d/.test(name);
    const isBorrowed = wordsOf(name).some((word) => BORROWED_WORDS.test(word));
    return failed(image, "placeholder", isIcon ? 0.55 : isBorrowed ? 0.88 : byWordList(image, 0.88), measured);
  }
  const control = within(image, CONTROLS);
  // "Profile photo" does say what a link or a button leads to.
  if (isMadeOf(name, IMAGE_WORDS, SLOT_WORDS))
    return failed(image, "placeholder", control && !textOf(control) ? 0.5 : 0.75, measured);
  if (/^[.\-_*#…\s]+$/.test(name)) return failed(image, "placeholder", name === "*" ? 0.3 : 0.85, measured);
  if (name.length > 3 && name.toLowerCase() === textAround(image).toLowerCase())
    return failed(image, "repeat", control ? 0.72 : 0.55, measured);
}

/** Whether nothing is drawn on it. A copy is read, since asking for its context could deny the page its own. @param {HTMLCanvasElement} canvas */
function isBlank(canvas) {
  const side = 32;
  const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(side, side).getContext("2d"));
  copy.imageSmoothingQuality = "medium";
  try {
    copy.drawImage(canvas, 0, 0, side, side);
    return copy.getImageData(0, 0, side, side).data.every((channel) => channel === 0);
  } catch {
    // It has no pixels, or it holds another origin's.
    return canvas.width * canvas.height === 0;
  }
}

/** An image that assistive technology skips. @param {Element} image @returns {Finding | undefined} */
function judgeSilence(image) {
  const [width, height] = [boxOf(image).width, boxOf(image).height].map(Math.round);
  if (width < 40 || height < 24 || (image instanceof HTMLImageElement && image.naturalWidth === 0)) return;
  // A control or a named ancestor speaks for it, and an empty control is axe-core's to report.
  const speaking = `${CONTROLS}, [role=img], :is(figure, div, span):is([aria-label], [aria-labelledby]), [aria-hidden=true], [inert]`;
  if (within(parentOf(image), speaking)) return;
  const kind = `${wordsOf(fileNameOf(image)).join(" ")} ${hintsOf(image)}`.match(INFORMATIVE_KINDS)?.[1];
  const isDrawn = () => isSeen(image) && !(image instanceof HTMLCanvasElement && isBlank(image));
  if (kind && isDrawn()) {
    const isAlone =
      kind === "logo" ? !textAround(image) : !parentOf(image)?.parentElement?.querySelector("table, figcaption");
    if (!isAlone) return cantTell(image, "silent", { kind, width, height });
    // Whoever hides a chart on purpose has often given its figures elsewhere.
    return failed(image, "silent", image.ariaHidden === "true" ? 0.6 : 0.78, { kind, width, height });
  }
  const isContent = image.localName === "canvas" || within(image, `${MAIN}, article, figure`);
  if (width >= 300 && height >= 200 && isContent && isDrawn()) return cantTell(image, "large", { width, height });
}

/** @type {Check} */
export default function* () {
  for (const image of namedImages()) {
    const finding = !judgeOrnament(image) && judgeAlternative(image);
    if (finding) yield finding;
  }
  for (const image of all("img, canvas, svg:not(svg svg)")) {
    const hasName = () => image.matches("[role], [aria-label], [aria-labelledby], [title]") || tidy(image.textContent);
    const isSkipped = isSilenced(image) || image.ariaHidden === "true" || (image.localName !== "img" && !hasName());
    const finding = isSkipped && isRendered(image) && judgeSilence(image);
    if (finding) yield finding;
  }
}
