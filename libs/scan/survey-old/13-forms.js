/* global SURVEY_BUTTON, surveyAriaName, surveyAttr, surveyClosest, surveyContent, surveyContrast, surveyExposed,
   surveyLabelledBy, surveyMisnamed, surveyName, surveySeen, surveyShown, surveySplit, surveyTextRects, surveyTidy */
/* exported surveyForms */

const SURVEY_INPUT = `input:not([type=hidden], [type=submit], [type=reset], [type=button], [type=image]), select,
  textarea`;
const SURVEY_FIELD = `${SURVEY_INPUT}, output, progress, meter, [contenteditable]:not([contenteditable=false]),
  [role~=progressbar], [role~=slider], [role~=spinbutton], [role~=textbox], [role~=listbox], [role~=searchbox],
  [role~=combobox], [role~=checkbox], [role~=radio], [role~=switch]`;
const SURVEY_CHOICE = "[type=radio], [type=checkbox], [role=radio], [role=checkbox], [role=switch]";
const SURVEY_GROUP = "fieldset, [role=group], [role=radiogroup]";
const SURVEY_PERSONAL = /mail|courriel|\bt[eé]l|phone|pass|name|\b(pr[eé])?nom\b|ad+ress|postal|zip|city|ville|naissance|birth/i;

/** @param {Element} field */
const surveyLabels = (field) => [.../** @type {HTMLInputElement} */ (field).labels ?? []];

/** Whether a visible label, tied by `for`, touches its field on the side that the RGAA expects. */
function surveyLabelBeside(/** @type {Element} */ field) {
  const label = surveyLabels(field).find((each) => each.htmlFor);
  if (!label || !surveySeen(label) || !surveySeen(field) || getComputedStyle(label).direction !== "ltr") return false;
  const [box, lines] = [field.getBoundingClientRect(), [label, ...label.querySelectorAll("*")].flatMap(surveyTextRects)];
  const near = (/** @type {number} */ gap) => gap >= -2 && gap <= 20;
  return lines.some((text) => {
    const level = text.top < box.bottom && text.bottom > box.top;
    if (field.matches(SURVEY_CHOICE)) return level && near(text.left - box.right);
    const above = Math.abs(text.left - box.left) <= 20 && near(box.top - text.bottom);
    return above || (level && near(box.left - text.right));
  });
}

/** The best contrast that marks out an empty, bordered text field; NaN if anything else could mark it out. */
function surveyFieldContrast(/** @type {Element} */ field) {
  const style = getComputedStyle(field);
  const sides = ["top", "right", "bottom", "left"];
  const bordered = sides.every((side) => parseFloat(style.getPropertyValue(`border-${side}-width`)) > 0);
  const plain = style.boxShadow.replace(/rgba\(0, 0, 0, 0\)[^,]*/g, "").replace(/none|[, ]/g, "") === "";
  if (!bordered || !plain || style.outlineStyle !== "none" || style.backgroundImage !== "none") return NaN;
  const clear = "rgba(0, 0, 0, 0)";
  const backdrop = surveyClosest(field.parentElement, (element) => {
    const { backgroundColor, backgroundImage, position } = getComputedStyle(element);
    return backgroundColor !== clear || backgroundImage !== "none" || /absolute|fixed/.test(position);
  });
  const behind = getComputedStyle(backdrop ?? document.documentElement);
  const wrapper = getComputedStyle(field.parentElement ?? field);
  if (behind.backgroundImage !== "none" || wrapper.borderStyle !== "none" && wrapper.borderWidth !== "0px") return NaN;
  // A backdrop that hugs the field is part of it.
  if (backdrop && backdrop.clientHeight < field.clientHeight + 12) return NaN;
  const colour = backdrop ? behind.backgroundColor : /dark/.test(behind.colorScheme) ? "" : "rgb(255, 255, 255)";
  const marks = [...sides.map((side) => style.getPropertyValue(`border-${side}-color`)), style.backgroundColor];
  return Math.max(...marks.filter((mark) => mark !== clear).map((mark) => surveyContrast(mark, colour)), 1);
}

/** @param {SurveyScope} scope */
function surveyForms({ find, list, count, given }) {
  const fields = find(SURVEY_FIELD);
  const legend = (/** @type {Element | null} */ group) => {
    const own = group?.matches("fieldset") && group.querySelector("legend");
    return group && (surveyAriaName(group) || (own ? surveyContent(own) || surveyTidy(own.textContent) : ""));
  };
  /** @param {Element} field */
  const facts = (field) => ({
    name: surveyName(field),
    label: surveyLabels(field).map((label) => surveyTidy(label.textContent)).join(" | "),
    placeholder: surveyAttr(field, "placeholder"),
    description: surveyLabelledBy(field, "aria-describedby"),
    legend: legend(field.closest(SURVEY_GROUP)),
    autocomplete: surveyAttr(field, "autocomplete"),
    purpose: surveyAttr(field, "autocomplete").replace(/^(on|off)$/i, "") || (!field.matches(SURVEY_CHOICE) && surveyAttr(field, "name")),
    required: field.matches("[required], [aria-required=true]"),
    hidden: !surveyShown(field),
  });
  list("fields", fields, facts, 200);
  list("forms", find("form, [role=form]"), (form) => ({ name: surveyAriaName(form) }));
  // Fields in a frame may belong with those around it.
  count("several-fields", fields.length > (given.isTop ? 1 : 0));

  const tied = (/** @type {Element} */ field) =>
    surveyLabels(field).some((label) => label.htmlFor) || surveyAriaName(field) || surveyAttr(field, "title");
  const [bare, doubtful] = surveySplit(
    fields.filter((field) => !tied(field)),
    (field) => {
      // The label of a repeated id reaches only the first field, yet the test compares the attributes alone.
      const twin = field.id && find("label[for]").some((label) => label.getAttribute("for") === field.id);
      return field.matches(SURVEY_INPUT) && surveyExposed(field) && !twin;
    },
  );
  const [wrapped, unlabelled] = surveySplit(bare, (field) => surveyLabels(field).length);
  list("field-unlabelled", unlabelled, facts);
  list("field-only-wrapped", wrapped, facts);
  list("field-label-doubtful", doubtful, facts);
  const labels = find("label[for]").filter((label) => label instanceof HTMLLabelElement);
  list("label-dangling", labels.filter((label) => label.isConnected && !label.control));
  const apart = fields.filter((field) => !surveyLabelBeside(field) || field.hasAttribute("aria-labelledby"));
  count("fields-not-shown-labelled", apart.length);
  list("label-apart", apart.filter((field) => surveySeen(field) && surveyLabels(field).some(surveySeen)), facts);
  const unseen = (/** @type {Element} */ field) => !surveyLabels(field).some(surveySeen) && !field.matches("[title]");
  list("label-unseen", fields.filter((field) => surveySeen(field) && tied(field) && unseen(field)), facts);
  const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const misnamed = fields.filter((field) => {
    const [name, [label]] = [surveyAriaName(field), surveyLabels(field)];
    return name && label && !plain(name).includes(plain(label.textContent));
  });
  list("field-misnamed", misnamed, facts);

  const typed = "textarea, input:not([type]), input:is([type=text], [type=email], [type=password], [type=tel])";
  const blank = fields.filter((field) => field.matches(typed) && field.matches(":enabled:read-write") && surveySeen(field));
  const faint = blank.filter((field) => surveyFieldContrast(field) < 2.95);
  // Text inside a field may be enough to tell that it is one.
  const [hinted, unmarked] = surveySplit(
    faint,
    (field) => surveyAttr(field, "placeholder") || /** @type {HTMLInputElement} */ (field).value,
  );
  const ratio = (/** @type {Element} */ field) => ({ contrast: surveyFieldContrast(field).toFixed(2) });
  list("field-faint", unmarked, ratio);
  list("field-faint-with-text", hinted, ratio);

  const members = (/** @type {Element} */ group) => [...group.querySelectorAll(SURVEY_FIELD)];
  const groups = find(SURVEY_GROUP).filter((group) => members(group).length || group.querySelector("slot"));
  const groupFacts = (/** @type {Element} */ group) => ({
    legend: legend(group),
    fields: members(group).slice(0, 12).map(surveyName).join(" | "),
  });
  /** The choices that answer one question together. @param {Element[]} some */
  const related = (some) => {
    const named = some.filter((field) => field.matches(SURVEY_CHOICE) && surveyAttr(field, "name"));
    return [...Map.groupBy(named, (field) => surveyAttr(field, "name")).values()].filter((set) => set.length > 1).flat();
  };
  const [legended, legendless] = surveySplit(groups, legend);
  const [lacking, unsure] = surveySplit(
    legendless,
    (group) =>
      surveyExposed(group) &&
      related(members(group)).length &&
      !surveyClosest(group, (outer) => outer.matches(SURVEY_GROUP) && legend(outer)) &&
      !members(group).some((field) => field.matches("[title], [aria-label], [aria-labelledby], [aria-describedby]")) &&
      !group.querySelector(SURVEY_GROUP),
  );
  list("groups", groups, groupFacts);
  list("groups-with-legend", legended, groupFacts);
  list("group-without-legend", lacking, groupFacts);
  list("group-legend-doubtful", unsure, groupFacts);
  const loose = fields.filter((field) => !surveyClosest(field, SURVEY_GROUP));
  list("choices-ungrouped", related(loose), facts);

  const options = (/** @type {Element} */ select) => ({
    name: surveyName(select),
    groups: [...select.querySelectorAll("optgroup")].map((group) => group.label).join(" | "),
    options: [...select.querySelectorAll("option, [role=option]")].slice(0, 40).map((o) => o.textContent).join(" | "),
  });
  list("selects", find("select, datalist, [role=listbox], [role=combobox]"), options);
  list("optgroups", find("optgroup"), (group) => ({ label: surveyAttr(group, "label"), ...options(group) }));
  list("optgroup-unlabelled", find("optgroup:not([label])"));
  list("select-with-handler", find("select[onchange]"), options);

  const buttons = find(SURVEY_BUTTON);
  const inForm = (/** @type {Element} */ element) => surveyClosest(element, "form, [role=form], [form]");
  const buttonFacts = (/** @type {Element} */ button) => ({ name: surveyName(button), hidden: !surveyShown(button) });
  // Fields outside any form may be sent by any button.
  const formButtons = fields.every(inForm) ? buttons.filter(inForm) : buttons;
  const nameless = buttons.filter((button) => surveyExposed(button) && !surveyName(button));
  list("form-buttons", formButtons, buttonFacts, 150);
  list("form-button-nameless", nameless.filter(inForm));
  list("form-button-misnamed", formButtons.filter(surveyMisnamed), buttonFacts);
  list("button-nameless", nameless.filter((button) => !inForm(button) && !button.matches(":disabled, [popovertarget], [commandfor]")));

  const told = /\*|obligatoire|requi|mandatory/i;
  const required = fields.filter((field) => field.matches("[required], [aria-required=true]"));
  list("required-untold", required.filter((field) => !told.test(Object.values(facts(field)).join())), facts);
  const invalid = fields.filter((field) => field.matches("[aria-invalid=true]"));
  list("invalid-untold", invalid.filter((field) => !surveyLabelledBy(field, "aria-describedby")), facts);
  const impersonal = `${SURVEY_CHOICE}, [type=file], progress, meter, output, [role=progressbar]`;
  const fillable = fields.filter((field) => !field.matches(impersonal));
  list("fillable-fields", fillable, facts, 200);
  const unfilled = fillable.filter((field) => {
    const clues = ["type", "name", "id", "placeholder"].map((name) => surveyAttr(field, name)).join(" ");
    return /^(on|off)?$/i.test(surveyAttr(field, "autocomplete")) && SURVEY_PERSONAL.test(`${clues} ${facts(field).label}`);
  });
  list("autocomplete-missing", unfilled, facts);
}
