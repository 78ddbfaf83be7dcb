import {
  CHOICES,
  GROUPS,
  RGAA_FIELDS,
  fieldFacts,
  formButtons,
  hasLabelBeside,
  isSearchField,
  legendOf,
  optionFacts,
} from "../dom/fields.js";
import { attributeOf, everywhere } from "../dom/markup.js";
import { ariaNameOf, eventualNameOf, nameFacts } from "../dom/wording.js";
import { audited, count, list } from "./listing.js";
/** @import { Audit } from "../finding.js" */

const ONLY_SHOWS = "progress, meter, output, [role=progressbar]";
const NOT_FILLED_IN = `${CHOICES}, [type=file], ${ONLY_SHOWS}`;

/** @param {Element} group */
const groupFacts = (group) => ({
  legend: legendOf(group),
  fields: [...group.querySelectorAll(RGAA_FIELDS)].slice(0, 12).map(eventualNameOf).join(" | "),
});

/** @param {Audit} audit */
export function* listForms({ isTop }) {
  const fields = everywhere(RGAA_FIELDS);
  const fillable = fields.filter((field) => !field.matches(NOT_FILLED_IN));
  yield list("forms", everywhere("form, [role=form]"), (form) => ({ name: ariaNameOf(form) }));
  yield list("fields", fields, fieldFacts);
  yield list("fillable-fields", fillable, fieldFacts);
  // Fields in a frame may belong with those around it.
  yield count("several-fields", fields.length > (isTop ? 1 : 0));
  yield count("fields-not-shown-labelled", audited(fields).filter((field) => !hasLabelBeside(field)).length);
  yield list("fields-labelled-beside", fields.filter(hasLabelBeside));
  const otherForms = everywhere("form, [role=form]").filter((form) => !form.querySelector(RGAA_FIELDS));
  yield count(
    "fields-not-for-search",
    audited([...fields.filter((field) => !isSearchField(field) && !field.matches(ONLY_SHOWS)), ...otherForms]).length,
  );
  yield count(
    "labels",
    everywhere("label").length + fields.filter((field) => field.matches(`[aria-labelledby], ${ONLY_SHOWS}`)).length,
  );
  yield list("selects", everywhere("select, datalist, [role=listbox], [role=combobox]"), optionFacts);
  yield list("optgroups", everywhere("optgroup"), (group) => ({
    label: attributeOf(group, "label"),
    ...optionFacts(group),
  }));
  yield list("form-buttons", formButtons(), nameFacts);

  const groups = everywhere(GROUPS).filter((group) => group.querySelector(`${RGAA_FIELDS}, slot`));
  const withoutLegend = groups.filter((group) => !legendOf(group));
  yield list("groups", groups, groupFacts);
  yield list("groups-with-legend", groups.filter(legendOf), groupFacts);
  yield list("groups-without-legend", withoutLegend, groupFacts);
}
