import { GROUPS, labelElementsOf, labelTextOf } from "#dom/fields.js";
import { liveRegionOf } from "#dom/live.js";
import { fieldBeside, isCalledError, looksLikeError, messagesIn } from "#dom/messages.js";
import { textOf } from "#dom/text.js";
import { active, holds, referenced, within } from "#dom/tree.js";
import { excerpt, tidy, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const TIES = ["aria-describedby", "aria-errormessage", "aria-labelledby"];

/** What a screen reader says with the field. @param {Element} field */
function saidWith(field) {
  const group = within(field, GROUPS);
  const tied = [field, ...(group ? [group] : [])].flatMap((one) => TIES.flatMap((tie) => referenced(one, tie)));
  return [...tied, ...labelElementsOf(field), ...(group?.querySelectorAll(":scope > legend") ?? [])];
}

/** @type {Check} */
export default function* ({ attempt }) {
  if (!attempt) return;
  for (const message of messagesIn(attempt.shown).filter(looksLikeError)) {
    const field = fieldBeside(message);
    if (!field || !attempt.fields.some((one) => one.field === field)) continue;
    const [text, label] = [textOf(message), labelTextOf(field)];
    const saysIt = (/** @type {Element} */ one) =>
      holds(one, message) || holds(message, one) || tidy(one.textContent).includes(text);
    if (saidWith(field).some(saysIt) || `${field.ariaLabel} ${field.ariaDescription}`.includes(text)) continue;
    const namesField = wordsOf(label).some((word) => word.length > 3 && wordsOf(text).includes(word));
    const isHeard = liveRegionOf(message) !== null || holds(message, active());
    const mayDo = isHeard && (namesField || message.parentElement?.matches("form"));
    // The message may also tell of the request that was held back, and be about no field.
    const isDoubtful = mayDo || attempt.wasHeld || !(attempt.isSubmission || isCalledError(message));
    yield {
      ...failed(field, "untied", isDoubtful ? 0.5 : 0.9, { text: excerpt(text), label: excerpt(label) }),
      related: [message],
    };
  }
}
