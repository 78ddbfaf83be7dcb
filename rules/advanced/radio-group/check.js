import { GROUPS, RGAA_FIELDS, choicesWithoutQuestion, labelTextOf } from "#dom/fields.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const BARE_ANSWERS = /^(yes|no|oui|non|true|false|vrai|faux|other|autre|\d+)$/i;
const MAY_ASK = "[title], [aria-label], [aria-labelledby], [aria-describedby]";

/** @type {Check} */
export default function* () {
  for (const { choices, group } of choicesWithoutQuestion()) {
    const [first, labels] = [choices[0], choices.map(labelTextOf)];
    let confidence = 0.75;
    if (labels.some((label) => BARE_ANSWERS.test(label))) confidence = 0.92;
    // Labels that are whole statements may do without a question.
    else if (labels.every((label) => wordsOf(label).length > 4)) confidence = 0.55;
    if (first.type === "checkbox") confidence = Math.min(confidence, 0.6);
    // A group was made for them, and nothing in it can carry the question.
    if (group && isExposed(group) && !group.querySelector(`${GROUPS}, :is(${RGAA_FIELDS}):is(${MAY_ASK})`))
      confidence = 0.95;
    const measured = { count: choices.length, name: excerpt(first.name) };
    yield { ...failed(group ?? first, group ? "unnamed" : "ungrouped", confidence, measured), related: choices };
  }
}
