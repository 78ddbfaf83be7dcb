// The words from which a language can be told. The telling is done outside the page.

import { utils } from "./axe.js";
import { tidy } from "./words.js";

export const SAMPLE_LENGTH = 1500;
export const NOT_PROSE =
  "script, style, noscript, template, code, pre, kbd, samp, var, math, iframe, textarea, [translate=no]";

/** Filler text is in no language. */
export const FILLER =
  /\b(lorem|ipsum|dolor sit|consectetur|adipiscing|vestibulum|pellentesque|suspendisse|phasellus|curabitur|aliquam|nullam|donec|vivamus|praesent|maecenas|quisque|eiusmod|ullamco|excepteur)\b/i;

/** Drops addresses, identifiers, figures and, in a sentence, the capitalised words that are likely names. */
export function proseWords(/** @type {string} */ passage) {
  const words = passage.split(" ").filter((word) => /\p{L}/u.test(word) && !/[\d@/_=<>{}]|\p{L}\.\p{L}/u.test(word));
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
