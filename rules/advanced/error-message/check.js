import { FIELDS, fieldsLike, labelTextOf } from "#dom/fields.js";
import { hintsOf } from "#dom/style.js";
import { textOf } from "#dom/text.js";
import { all, parentOf, referenced, within } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { excerpt, vocabulary, wordsOf } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const FAULT_WORDS = vocabulary(
  "error errors invalid incorrect incorrectly correctly wrong erreur erreurs invalide incorrecte correctement errone erronee",
);
const FAULT_FILLERS =
  vocabulary(`a an the this is was has there for in please fill enter entered value field input entry data
  occurred un une le la l ce cette est il y pour de du dans veuillez remplir saisir saisie valeur champ survenue`);

/** @type {Check} */
export default function* () {
  const fields = fieldsLike(FIELDS);
  if (fields.length === 0) return;
  const descriptions = (/** @type {Element} */ field) => [
    ...referenced(field, "aria-describedby"),
    ...referenced(field, "aria-errormessage"),
  ];
  const tied = new Set(fields.flatMap(descriptions));
  const labelWords = new Set(fields.flatMap((field) => wordsOf(labelTextOf(field))));
  const messages = all("form :is([class*=err i], [id*=err i], [class*=invalid i], [role=alert])").filter(
    (element) =>
      (element.role === "alert" || /\b(err|errors?|erreurs?|invalid)\b/.test(hintsOf(element))) &&
      isRendered(element) &&
      !element.matches(`label[for], legend, ${FIELDS}`) &&
      !element.querySelector(FIELDS) &&
      wordsOf(textOf(element)).length > 0 &&
      isSeen(element),
  );
  for (const message of messages) {
    const [text, words] = [excerpt(textOf(message)), wordsOf(textOf(message))];
    const isVague =
      words.some((word) => FAULT_WORDS.has(word)) &&
      words.every((word) => FAULT_WORDS.has(word) || FAULT_FILLERS.has(word) || labelWords.has(word));
    if (message.ariaHidden === "true" && !tied.has(message) && words.length > 1)
      yield failed(message, "unspoken", 0.7, { text });
    else if (isVague && !messages.includes(/** @type {HTMLElement} */ (parentOf(message))))
      yield failed(message, "vague", 0.55, { text });
  }
  const formsWithMessages = new Set(messages.map((message) => within(message, "form")));
  for (const field of fields) {
    // Many forms mark an empty required field as invalid before anything is typed.
    if (field.ariaInvalid !== "true" || !field.value || formsWithMessages.has(field.form)) continue;
    if (!descriptions(field).some(textOf)) yield cantTell(field, "missing", { label: excerpt(labelTextOf(field)) });
  }
}
