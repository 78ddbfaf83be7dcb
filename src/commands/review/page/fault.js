// The form that describes a fault: which elements fail which criteria, and what the report says about it.
/** @import { Answer, Impact, Question, Save, State } from "./types.d.ts" */
import { el, field, openDialog, tick, tickAll, validate } from "./dom.js";
import { allCriteria, compliantAnswers, criterionLabel, isSuspected, picture, suspectedFirst } from "./question.js";
import { words } from "./words.js";

/**
 * By question, what was typed and not saved: Escape is soon pressed, and the form hides the evidence.
 * @type {Map<string, {note: string, fix: string}>}
 */
const drafts = new Map();

/** @param {HTMLElement} group */
const tickedIn = (group) =>
  [...group.querySelectorAll("input")].filter(({ name, checked }) => name && checked).map(({ value }) => value);

/**
 * @param {State} state
 * @param {Question} question
 * @param {Save} save
 */
export function openFaultForm(state, question, save) {
  const draft = drafts.get(question.id);
  const note = el("textarea", { id: "fault-note", rows: 3, lang: "fr", required: true, autofocus: true }, draft?.note);
  const fix = el("textarea", { id: "fault-fix", rows: 2, lang: "fr" }, draft?.fix);
  const impacts = Object.entries(words.impacts).map(([value, label]) => el("option", { value }, label));
  const impact = el("select", { id: "fault-impact" }, el("option", { value: "" }, words.noImpact), impacts);
  const quickWin = el("input", { id: "fault-quick-win", type: "checkbox" });
  // On an answered question it would erase the faults already entered, so it has to be asked for.
  const rest = el("input", { id: "fault-rest", type: "checkbox", checked: question.isOpen });
  const criteria = criteriaGroup(state, question);
  const elements = elementsGroup(question);

  async function submit() {
    const isValid = validate([
      { control: note, isMet: note.value.trim() !== "", message: words.noteMissing },
      { control: criteria, isMet: tickedIn(criteria).length > 0, message: words.criteriaMissing },
      { control: elements, isMet: tickedIn(elements).length > 0, message: words.elementsMissing },
    ]);
    if (!isValid) return;
    /** @type {Answer} */
    const fault = {
      id: question.id,
      verdict: "NOT_COMPLIANT",
      criteria: tickedIn(criteria),
      elements: tickedIn(elements).map(Number),
      note: note.value.trim(),
      fix: fix.value.trim() || undefined,
      impact: /** @type {Impact | ""} */ (impact.value) || undefined,
      quickWin: quickWin.checked || undefined,
    };
    // The fault goes last. If it left nothing open, a plain answer that came after it would replace it.
    const answers = rest.checked ? [...compliantAnswers(question), fault] : [fault];
    if (await save(answers)) drafts.delete(question.id);
  }

  const dialog = openDialog({
    id: "fault",
    heading: words.faultTitle,
    content: [
      el("p", { class: "quiet" }, question.about),
      field(note, words.note, words.noteHint),
      criteria,
      elements,
      field(fix, words.fix),
      field(impact, words.impact),
      tick(quickWin, words.quickWin),
    ],
    lastChoice: tick(rest, question.isOpen ? words.restIsCompliant : words.restReplaces),
    submitButton: el("button", { class: "primary", "aria-keyshortcuts": "Control+Enter" }, words.save),
    submit,
  });
  dialog.addEventListener("input", () => drafts.set(question.id, { note: note.value, fix: fix.value }));
}

/** @type {(state: State, question: Question) => HTMLElement} */
function criteriaGroup(state, question) {
  // Among several, the auditor chooses: a tick left by default would fail a criterion in a published report.
  const onlyOne = question.criteria.length === 1 && question.criteria[0];
  const boxes = allCriteria(question).map((id) => {
    const box = el("input", { type: "checkbox", name: "criterion", value: id, checked: id === onlyOne });
    return tick(box, ...criterionLabel(state, id));
  });
  return el("fieldset", { id: "fault-criteria" }, el("legend", {}, words.failedCriteria), boxes);
}

/** @param {Question} question */
function elementsGroup(question) {
  const isAlone = question.elements.length === 1;
  const rows = suspectedFirst(question).map((element) => {
    const checked = isAlone || (isSuspected(element) && (element.isOpen || !question.isOpen));
    const box = el("input", { type: "checkbox", name: "element", value: element.n, checked });
    const mark = isSuspected(element) && el("span", { class: "badge serious" }, words.suspected);
    return { box, label: tick(box, `${element.n}. ${element.what} `, mark, picture(question, element, "")) };
  });
  return el(
    "fieldset",
    { id: "fault-elements" },
    el("legend", {}, words.failedElements),
    !isAlone && tick(tickAll(rows.map(({ box }) => box)), words.allElements),
    el("div", { class: "choices" }, ...rows.map(({ label }) => label)),
  );
}
