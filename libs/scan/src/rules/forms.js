// Labels, groups and error messages.
/* global defineRule, perRun, all, parentOf, within, isRendered, isExposed, isSeen, referenced, groupBy, hintsOf, nameOf, givenNameOf,
   textOf, tidy, excerpt, wordsOf, vocabulary, passages, passageOf, holderOf, commonAncestor, isMachineName, isStandIn */
/* exported strayLabels, fieldsLike, TYPED_FIELDS */

const TYPED_FIELDS =
  "textarea, input:not([type=hidden], [type=radio], [type=checkbox], [type=button], [type=submit], [type=reset], " +
  "[type=image], [type=file], [type=range], [type=color])";
const FIELDS = `${TYPED_FIELDS}, select, input:is([type=radio], [type=checkbox], [type=file])`;

/** @param {string} selector */
const fieldsLike = (selector) => /** @type {HTMLInputElement[]} */ (all(selector).filter(isExposed));

/** Reading `labels` searches the whole document each time. */
const labelsByField = perRun(() =>
  Map.groupBy(/** @type {HTMLLabelElement[]} */ (all("label")), (label) => label.control),
);

/** @param {HTMLElement} field @returns {Element[]} */
const labelsOf = (field) =>
  (field.hasAttribute("aria-labelledby") && referenced(field, "aria-labelledby")) || (labelsByField().get(field) ?? []);

/** The words that label a field. @param {HTMLElement} field */
const labelTextOf = (field) =>
  tidy(field.ariaLabel) ||
  tidy(
    labelsOf(field)
      .map((label) => textOf(label) || label.textContent)
      .join(" "),
  );

/** Labels whose `for` names no field, each with the unlabelled field that it was meant for, if there is one. */
const strayLabels = perRun(() =>
  (labelsByField().get(null) ?? [])
    .filter((label) => label.htmlFor && isExposed(label) && textOf(label) && referenced(label, "for").length === 0)
    .map((label) => {
      const beside = [label, label.nextElementSibling, label.previousElementSibling];
      const fields = beside.map((element) => (element?.matches(FIELDS) ? element : element?.querySelector(FIELDS)));
      const field = fields.find((field) => field instanceof HTMLElement && isExposed(field) && !labelTextOf(field));
      return { label, field };
    }),
);

defineRule("placeholder-label", function* () {
  const meantToBeLabelled = new Set(strayLabels().map(({ field }) => field));
  for (const field of fieldsLike(TYPED_FIELDS)) {
    const placeholder = excerpt(tidy(field.placeholder));
    if (!placeholder || labelTextOf(field) || tidy(field.title) || meantToBeLabelled.has(field)) continue;
    if (labelsOf(field).length > 0 && nameOf(field) !== tidy(field.placeholder)) continue;
    // The button beside a lone field stays in view as its label, though nothing ties the two.
    const group = parentOf(field);
    const hasButton =
      group &&
      group.childElementCount < 6 &&
      group.querySelectorAll(FIELDS).length === 1 &&
      group.querySelector("button, [type=submit]");
    if (isSeen(field)) yield [field, { key: "only", confidence: hasButton ? 0.72 : 0.9, placeholder }];
  }
});

const GROUPS = "fieldset, [role=group], [role=radiogroup]";
const BARE_ANSWERS = /^(yes|no|oui|non|true|false|vrai|faux|other|autre|\d+)$/i;

/** @param {Element} field */
function isInNamedGroup(field) {
  let group = within(field, GROUPS);
  while (group && !givenNameOf(group)) group = within(parentOf(group), GROUPS);
  return Boolean(group);
}

/** Sets of choices that no named group holds, by the group that lacks a name or else by their first field. */
const choicesWithoutQuestion = perRun(() => {
  /** @type {Map<Element, Suspicion>} */
  const found = new Map();
  const radios = fieldsLike("input:is([type=radio], [type=checkbox])[name]:not([name=''], [role])");
  const sets = groupBy(radios, (radio) => radio.form ?? radio.getRootNode()).flatMap((some) =>
    groupBy(some, (radio) => radio.name),
  );
  for (const set of sets) {
    const [first, last] = [set[0], set[set.length - 1]];
    // A table's headers, or a question that each button refers to, do a legend's work.
    if (set.length < 2 || within(first, "td")?.closest("table")?.querySelector("th")) continue;
    if (set.every((radio) => referenced(radio, "aria-labelledby").length > 1 || radio.hasAttribute("aria-describedby")))
      continue;
    const nearest = within(commonAncestor(first, last), GROUPS);
    if (set.every(isInNamedGroup)) continue;
    const labels = set.map(labelTextOf);
    // Boxes that select the rows of a list answer no question.
    if (first.type === "checkbox" && (within(first, "td") || !labels.every(Boolean))) continue;
    // Labels that are whole statements may do without a question.
    const confidence = labels.some((label) => BARE_ANSWERS.test(label))
      ? 0.92
      : labels.every((label) => wordsOf(label).length > 4)
        ? 0.55
        : 0.75;
    found.set(nearest ?? first, {
      ...(nearest ? { key: "unnamed", rgaa: ["11.6.1"] } : { key: "ungrouped", rgaa: ["11.5.1"] }),
      confidence: first.type === "checkbox" ? Math.min(confidence, 0.6) : confidence,
      count: set.length,
      name: excerpt(first.name),
      related: set,
    });
  }
  return found;
});

defineRule("radio-group", choicesWithoutQuestion);

defineRule("group-name", function* () {
  for (const group of all("fieldset:not([role]), [role=radiogroup]")) {
    if (!isExposed(group) || givenNameOf(group) || choicesWithoutQuestion().has(group)) continue;
    const count = [...group.querySelectorAll(`${FIELDS}, [role=radio]`)].filter(
      (field) => isExposed(field) && field.closest(GROUPS) === group,
    ).length;
    // A fieldset also serves to disable a whole form.
    if (count > 1 && !group.hasAttribute("disabled")) yield [group, { key: "unnamed", confidence: 0.8, count }];
  }
});

const LABEL_STAND_INS =
  /^(field|input|input field|text field|text ?box|form field|champ|champ de (saisie|texte)|untitled|sans titre|enter text|type here)$/;

defineRule("label-purpose", function* () {
  const fields = fieldsLike(`${TYPED_FIELDS}, select`).filter(labelTextOf);
  for (const field of fields) {
    const label = excerpt(labelTextOf(field));
    if (isStandIn(label, LABEL_STAND_INS) || !/[\p{L}\p{N}\p{So}\p{Sc}%]/u.test(label))
      yield [field, { key: "standIn", confidence: 0.8, label }];
    else if (isMachineName(label)) yield [field, { key: "standIn", confidence: 0.6, label }];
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
        yield [set[at], { key: "twin", confidence: 0.6, label: excerpt(labelTextOf(set[at])), related: [set[at - 1]] }];
    }
  }
});

const FAULT_WORDS = vocabulary(
  "error errors invalid incorrect incorrectly correctly wrong erreur erreurs invalide incorrecte correctement errone erronee",
);
const FAULT_FILLERS =
  vocabulary(`a an the this is was has there for in please fill enter entered value field input entry data
  occurred un une le la l ce cette est il y pour de du dans veuillez remplir saisir saisie valeur champ survenue`);

defineRule("error-message", function* () {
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
      yield [message, { key: "unspoken", confidence: 0.7, text }];
    else if (isVague && !messages.includes(/** @type {HTMLElement} */ (parentOf(message))))
      yield [message, { key: "vague", confidence: 0.55, text }];
  }
  const formsWithMessages = new Set(messages.map((message) => within(message, "form")));
  for (const field of fields) {
    // Many forms mark an empty required field as invalid before anything is typed.
    if (field.ariaInvalid !== "true" || !field.value || formsWithMessages.has(field.form)) continue;
    if (!descriptions(field).some(textOf))
      yield [field, { key: "missing", confidence: 0.45, label: excerpt(labelTextOf(field)) }];
  }
});

/** @type {[string, RegExp][]} */
const PERSONAL_DATA = [
  ["given-name", /^(first name|given name|prenom)$/],
  ["family-name", /^(last name|family name|surname|nom de famille|nom d usage)$/],
  ["name", /^(full name|name|nom|nom complet|nom et prenom)$/],
  ["email", /^((adresse )?(e ?)?mail( address)?|courriel|adresse electronique)$/],
  ["tel", /^((tele)?phone( number)?|(numero de )?telephone( portable| mobile)?)$/],
  ["bday", /^(date of birth|birth ?date|date de naissance)$/],
  ["postal-code", /^(zip( code)?|post(al)? ?code|code postal)$/],
];

defineRule("autocomplete-missing", function* () {
  for (const field of fieldsLike(TYPED_FIELDS)) {
    if (
      field.disabled ||
      field.readOnly ||
      field.type === "search" ||
      !/^(on|off|)$/.test(tidy(field.getAttribute("autocomplete")))
    )
      continue;
    const label = labelTextOf(field) || tidy(field.placeholder);
    const [, own, asked] =
      wordsOf(label)
        .join(" ")
        .match(/^(?:enter )?(your |votre )?(.*?)(?: required| obligatoire| optional| facultatif)?$/) ?? [];
    const [token] = PERSONAL_DATA.find(([, labels]) => labels.test(asked)) ?? [];
    // The criterion covers data about the user only, which nothing but "your" makes certain.
    if (token && (own || token !== "name"))
      yield [field, { key: "missing", confidence: own ? 0.85 : 0.45, label: excerpt(label), token }];
  }
});

const NAVIGATES = /location(\.href)?\s*=[^=]|location\.(assign|replace)\(|\bopen\(/;
const SUBMITS = /\.(submit|requestSubmit)\(/;

defineRule("change-on-input", function* () {
  for (const field of fieldsLike(
    "select[onchange], input[onchange], input:is([type=radio], [type=checkbox])[onclick]",
  )) {
    const script = `${field.getAttribute("onchange")};${field.getAttribute("onclick")}`;
    const key = NAVIGATES.test(script) ? "navigates" : SUBMITS.test(script) && "submits";
    if (!key || field.disabled) continue;
    // The criterion is met if the user is told beforehand, and a list that is only sorted anew keeps its context.
    const mayWarn =
      field.hasAttribute("aria-describedby") || wordsOf(`${labelTextOf(field)} ${field.title}`).length > 5;
    yield [field, { key, confidence: mayWarn ? 0.45 : key === "navigates" ? 0.8 : 0.6 }];
  }
});

defineRule("paste-blocked", function* () {
  for (const field of fieldsLike("input[type=password][onpaste]")) {
    const isRefused = /^\s*(return\s+(false|!1)|\w+\.preventDefault\(\))[\s;]*(return\s+false[\s;]*)?$/.test(
      field.getAttribute("onpaste") ?? "",
    );
    // The criterion is about signing in, not about choosing a password.
    const isNew =
      field.autocomplete.includes("new-password") || (field.form?.querySelectorAll("[type=password]").length ?? 0) > 1;
    if (isRefused) yield [field, { key: "refused", confidence: isNew ? 0.55 : 0.9 }];
  }
});
