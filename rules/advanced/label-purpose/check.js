import { TYPED_FIELDS, fieldsLike, labelTextOf, labelsOf } from "#dom/fields.js";
import { holderOf, passageOf, passages } from "#dom/text.js";
import { groupBy, within } from "#dom/tree.js";
import { isSeen } from "#dom/visibility.js";
import { excerpt, isMachineName, isStandIn } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const LABEL_STAND_INS =
  /^(field|input|input field|text field|text ?box|form field|champ|champ de (saisie|texte)|untitled|sans titre|enter text|type here)$/;

/** @type {Check} */
export default function* () {
  const fields = fieldsLike(`${TYPED_FIELDS}, select`).filter(labelTextOf);
  for (const field of fields) {
    const label = excerpt(labelTextOf(field));
    if (isStandIn(label, LABEL_STAND_INS) || !/[\p{L}\p{N}\p{So}\p{Sc}%]/u.test(label))
      yield failed(field, "standIn", 0.8, { label });
    else if (isMachineName(label)) yield failed(field, "standIn", 0.6, { label });
  }
  // Two fields may share a label when some other text on screen tells them apart.
  const labels = new Set(fields.flatMap(labelsOf));
  const labelPassages = new Set([...labels].map(passageOf));
  const twins = groupBy(
    fields.filter((field) => !within(field, "td, li")),
    (field) => field.form,
  ).flatMap((some) => groupBy(some, labelTextOf));
  for (const set of twins) {
    for (let at = 1; at < set.length; at++) {
      const [from, to] = [set[at - 1], set[at]].map((field) => labelsOf(field).map(passageOf)[0]?.at);
      if (from === undefined || to === undefined || to <= from || to - from > 30 || set[at].name === set[at - 1].name)
        continue;
      const isSetApart = passages()
        .slice(from, to)
        .some((passage) => !labelPassages.has(passage) && isSeen(holderOf(passage.nodes[0])));
      if (!isSetApart)
        yield { ...failed(set[at], "twin", 0.6, { label: excerpt(labelTextOf(set[at])) }), related: [set[at - 1]] };
    }
  }
}
