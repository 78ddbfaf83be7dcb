import { DIALOG } from "#dom/controls.js";
import { FIELDS } from "#dom/fields.js";
import { liveRegionOf } from "#dom/live.js";
import { fieldBeside, looksLikeError, messagesIn } from "#dom/messages.js";
import { hintsOf } from "#dom/style.js";
import { HEADINGS, textOf } from "#dom/text.js";
import { active, all, holds, lineage, referenced, shownBelow, within } from "#dom/tree.js";
import { excerpt, vocabulary, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const CALLED_SO = /\b(toast|snackbar|status|alert|notification|flash|feedback|success|confirmation)\b/;
const FLEETING = /\b(toast|snackbar|flash)\b/;
const OUTCOMES =
  vocabulary(`saved added removed deleted copied sent updated applied submitted subscribed uploaded success
  successful successfully thanks thank failed error enregistre enregistree enregistres enregistrees sauvegarde ajoute
  ajoutee supprime supprimee copie copiee envoye envoyee succes merci echec erreur gespeichert hinzugefugt kopiert gesendet
  guardado anadido copiado enviado`);
const COUNTS_RESULTS =
  /^(\d+|no|aucune?) (\p{L}+ )?(results?|matches|resultats?|ergebnisse|resultados)\b|^\d+ \p{L}+ (found|trouvee?s?)$/u;
const MAX_WORDS = 14;
/** More than this is new content, of which a word may well be "saved". */
const MAX_SHOWN = 3;

/** @param {Element} message @param {number} shown How many parts have appeared. */
function likelihoodOf(message, shown) {
  const words = wordsOf(textOf(message));
  if (words.length > MAX_WORDS * 2 || within(message, `${HEADINGS}, a, button, label, td, ${DIALOG}:not(:has(form))`))
    return 0;
  if (COUNTS_RESULTS.test(words.join(" "))) return 0.8;
  if (shown > MAX_SHOWN) return 0;
  const hints = lineage(message).slice(0, 3).map(hintsOf).join(" ");
  const tellsOutcome = words.length <= MAX_WORDS && words.some((word) => OUTCOMES.has(word));
  if (CALLED_SO.test(hints) && tellsOutcome) return 0.9;
  // "Updated 3 May" is a fact about something, and no outcome.
  const isDated = /\b(last|derni[eè]re)\b|\d+[ ./-]\S+[ ./-]\d|\b(on|le|am) \d|\b(19|20)\d\d\b/i.test(textOf(message));
  if (FLEETING.test(hints) || (tellsOutcome && !isDated)) return 0.75;
  return CALLED_SO.test(hints) || tellsOutcome ? 0.5 : 0.4;
}

/** @type {Check} */
export default function* ({ attempt }) {
  if (!attempt || attempt.wasAnnounced) return;
  const { control, shown } = attempt;
  // Focus that moves is a change of context, which screen readers do tell.
  const focused = active();
  if (focused && !holds(control, focused) && !focused.matches(FIELDS)) return;
  const described = all(`${FIELDS}, button`).flatMap((one) => [
    ...referenced(one, "aria-describedby"),
    ...referenced(one, "aria-errormessage"),
  ]);
  for (const message of messagesIn(shown.filter((one) => ![one, ...shownBelow(one)].some(liveRegionOf)))) {
    const isFieldError = looksLikeError(message) && fieldBeside(message) !== undefined;
    if (isFieldError || described.some((one) => holds(one, message) || holds(message, one))) continue;
    yield failed(message, "silent", likelihoodOf(message, shown.length), { text: excerpt(textOf(message)) });
  }
}
