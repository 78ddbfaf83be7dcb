// The short texts that a press has brought, and the fields that they are about.

import { isReddish } from "./colour.js";
import { FIELDS } from "./fields.js";
import { ownTextOf } from "./markup.js";
import { hintsOf, styleOf } from "./style.js";
import { textOf } from "./text.js";
import { comesBefore, holds, lineage, shownBelow } from "./tree.js";
import { surfaceOf } from "./visibility.js";
import { vocabulary, wordsOf } from "./words.js";

const MAX_LENGTH = 200;
const ERROR_WORDS = vocabulary(`error invalid required must missing wrong incorrect enter choose select
  erreur invalide obligatoire requis doit manquant saisissez saisir choisissez renseignez renseigner`);

/** The element that holds each one's text. @param {Element[]} shown What appeared, or has other words. */
export const messagesIn = (shown) =>
  shown
    .filter(
      (one) => textOf(one) && textOf(one).length <= MAX_LENGTH && !shownBelow(one).some((part) => part.matches(FIELDS)),
    )
    .map((one) => [one, ...shownBelow(one)].find((part) => /\p{L}/u.test(ownTextOf(part))) ?? one);

/** By its class or its words. @param {Element} message */
export const isCalledError = (message) =>
  lineage(message)
    .slice(0, 2)
    .some((one) => /\b(err|errors?|erreurs?|invalid|danger)\b/.test(hintsOf(one))) ||
  wordsOf(textOf(message)).some((word) => ERROR_WORDS.has(word));

/** A price may be red too. @param {Element} message */
export const looksLikeError = (message) =>
  isCalledError(message) || (isReddish(styleOf(message).color) && /\p{L}{3}/u.test(textOf(message)));

/** The field that a message stands with: alone in a wrapper with it, or just before it. @param {Element} message */
export function fieldBeside(message) {
  const isField = (/** @type {Element} */ one) =>
    one.matches(FIELDS) && !one.matches("[aria-hidden=true]") && surfaceOf(one) !== null;
  const wrapper = lineage(message)
    .slice(1, 5)
    .find((one) => shownBelow(one).some(isField));
  if (!wrapper) return undefined;
  const parts = shownBelow(wrapper);
  const fields = /** @type {HTMLInputElement[]} */ (parts.filter(isField));
  const isOneQuestion = fields.length === 1 || fields.every(({ name }) => name && name === fields[0].name);
  if (isOneQuestion && !wrapper.matches("form, main, body")) return fields[0];
  const previous = fields.findLast((field) => comesBefore(field, message));
  const between = previous ? parts.slice(parts.indexOf(previous) + 1, parts.indexOf(message)) : [];
  const separates = (/** @type {Element} */ one) =>
    !holds(one, message) && !holds(previous ?? one, one) && one.matches("label, button, [type=submit]");
  return between.some(separates) ? undefined : previous;
}
