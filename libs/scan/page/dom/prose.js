// The language and direction of text, and the words from which a language can be told, outside the page.

import { utils } from "./axe.js";
import { attributeOf, everyElement, ownTextOf } from "./markup.js";
import { styleOf } from "./style.js";
import { lineage } from "./tree.js";
import { tidy } from "./words.js";

export const SAMPLE_LENGTH = 1500;
export const NOT_PROSE =
  "script, style, noscript, template, code, pre, kbd, samp, var, math, iframe, textarea, [translate=no]";

/** Filler text is in no language. */
export const FILLER =
  /\b(lorem|ipsum|dolor sit|consectetur|adipiscing|vestibulum|pellentesque|suspendisse|phasellus|curabitur|aliquam|nullam|donec|vivamus|praesent|maecenas|quisque|eiusmod|ullamco|excepteur)\b/i;

/** Runs of the scripts that do not space their words. */
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}]+/gu;

/** Those scripts count by characters. @param {string} text */
export const wordCountOf = (text) => text.split(" ").length + (text.match(UNSPACED)?.join("").length ?? 0) / 2;

/** Drops addresses, identifiers, figures and, in a sentence, the capitalised words that are likely names. */
export function proseWords(/** @type {string} */ passage) {
  const pieces = passage.replace(UNSPACED, " $& ").split(" ");
  const words = pieces.filter((word) => /\p{L}/u.test(word) && !/[\d@/_=<>{}]|\p{L}\.\p{L}/u.test(word));
  // So is a short run of nothing else, such as a table's cell that names a customer.
  if (words.length > 1 && words.length < 4 && words.every((word) => /^\p{Lu}\p{Ll}/u.test(word))) return [];
  const plain = words.filter((word, at) => at === 0 || !/^\P{L}*\p{Lu}/u.test(word));
  return plain.length * 2 >= words.length ? plain : words;
}

/** Its own `lang`, if that is a valid one. @param {Element | null} element */
export function declaredLanguage(element) {
  const declared = tidy(element?.getAttribute("lang"));
  return declared && utils.isValidLang(utils.getBaseLang(declared)) ? declared : "";
}

/** Its own language code, valid or not. @param {Element} element */
export const languageCodeOf = (element) => attributeOf(element, "lang") || attributeOf(element, "xml:lang");

/** The element whose code applies to this one. @param {Element} element */
export const languageOwnerOf = (element) => lineage(element).find(languageCodeOf);

/** @param {Element} element */
export const languageFacts = (element) => ({
  lang: languageCodeOf(languageOwnerOf(element) ?? element),
  text: ownTextOf(element),
});

export const RIGHT_TO_LEFT_LETTERS = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;

/** How many of its letters are read each way. @param {string} text */
export function directionsOf(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const rtl = letters.join("").match(RIGHT_TO_LEFT_LETTERS)?.length ?? 0;
  return { rtl, ltr: letters.length - rtl };
}

export const isPageRightToLeft = () => styleOf(document.body ?? document.documentElement).direction === "rtl";

/** The elements with words that run against the page's direction. */
export const againstDirection = () =>
  everyElement().filter((element) => {
    const hidden = ["alt", "title", "aria-label"].map((name) => attributeOf(element, name));
    return directionsOf(ownTextOf(element) + hidden.join(""))[isPageRightToLeft() ? "ltr" : "rtl"] > 0;
  });
