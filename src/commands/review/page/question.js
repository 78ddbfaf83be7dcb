// One question: what is asked, the buttons that answer it, and the evidence.
/** @import { Answer, Page, Question, State, Subject, View } from "./types.d.ts" */
import * as api from "./api.js";
import { actionButton, el, fold, list, newTabLink, scroller, section, statusBadge, tick, title } from "./dom.js";
import { words } from "./words.js";

/** A longer list of elements is laid out in small cards, and one of pages is folded. */
const SHORT_LIST = 6;

// The answer bar sticks to the top, where it must not cover what takes the focus. Its height depends on wrapping.
const barWatcher = new ResizeObserver(([{ target }]) =>
  document.documentElement.style.setProperty("--bar-height", `${target.clientHeight}px`),
);

/** @param {Subject} element */
export const isSuspected = (element) => Boolean(element.suspected?.length);

/** @param {Question} question */
export const suspectedFirst = ({ elements }) =>
  elements.toSorted((one, other) => Number(isSuspected(other)) - Number(isSuspected(one)));

/** @param {Question} question */
export const answersTo = ({ elements }) => elements.flatMap(({ answers }) => answers ?? []);

/** @param {Question} question */
export const allCriteria = ({ criteria, seldom }) => [...criteria, ...(seldom ?? [])];

/** @param {Question} question */
export const hasProposal = ({ proposal }) => proposal.verdict !== "NOT_TESTED";

/** @type {(state: State, id: string) => (HTMLElement | string)[]} */
export const criterionLabel = (state, id) => [
  el("strong", {}, id),
  " ",
  state.criteria.find((criterion) => criterion.id === id)?.title ?? "",
];

/** @type {(question: Question, element: Subject, alt: string) => HTMLElement | undefined} */
export const picture = (question, { n, hasPicture }, alt) =>
  hasPicture && el("img", { loading: "lazy", class: "picture", alt, src: api.pictureAddress(question.id, n) });

/**
 * What "compliant" means for the question that is shown: a plain answer, then the seldom criteria that are ticked.
 * @param {Question} question
 * @returns {Answer[]}
 */
export function compliantAnswers(question) {
  const { id } = question;
  /** @type {Answer[]} */
  const answers = [{ id, verdict: "COMPLIANT" }];
  const ticked = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[name=seldom]:checked"));
  for (const { value: criterion } of ticked) {
    // As with the plain answer, a fault stands for as long as the question is open.
    const elements = question.elements.filter((element) => !question.isOpen || !fails(element, criterion));
    if (elements.length === 0) continue;
    answers.push({ id, verdict: "COMPLIANT", criteria: [criterion], elements: elements.map(({ n }) => n) });
  }
  return answers;
}

/** @type {(element: Subject, criterion: string) => boolean} */
const fails = ({ answers = [] }, criterion) =>
  answers.some(({ verdict, criteria }) => verdict === "NOT_COMPLIANT" && criteria.includes(criterion));

/** It names everything, since a plain answer would only cover what is open. @type {(question: Question) => Answer} */
export const withdrawal = (question) => ({
  id: question.id,
  verdict: "NOT_TESTED",
  criteria: allCriteria(question),
  elements: question.elements.map(({ n }) => n),
});

/**
 * @param {State} state
 * @param {Question} question
 */
export function questionView(state, question) {
  const theme = state.themes[question.theme];
  const pages = state.pages.filter(({ number }) => question.pages.includes(number));
  const position = words.position(state.questions.indexOf(question) + 1, state.questions.length);
  const measured = question.measured ?? [];
  return el(
    "div",
    { id: "question", class: "card sheet", "data-id": question.id },
    el(
      "div",
      { class: "row spread" },
      el("p", { class: "quiet" }, el("strong", {}, theme.title), ` · ${position}`),
      el(
        "div",
        { class: "row small" },
        actionButton("previous"),
        actionButton("next"),
        actionButton("undo", { disabled: !state.canUndo }),
      ),
    ),
    // Questions of a theme ask the same thing, so the heading also says about what.
    title(theme.ask, " ", el("span", { class: "about" }, question.about)),
    answerBar(question),
    answeredNotice(question),
    proposalPart(question),
    measured.length > 0 && section(words.measured, list(measured, "bullets")),
    theme.evidence && section(words.toTry, el("p", { class: "lines" }, theme.evidence)),
    elementsPart(question),
    viewsPart(state, question),
    criteriaPart(state, question),
    pagesPart(pages),
  );
}

/** @param {Question} question */
function answerBar(question) {
  const bar = el(
    "div",
    { class: "answer-bar", role: "group", "aria-label": words.answer },
    actionButton("compliant", { class: "toned fixed" }),
    actionButton("fault", { class: "toned critical", "aria-haspopup": "dialog" }),
    actionButton("notApplicable", { class: "toned minor" }),
    actionButton("accept", { class: "toned review", disabled: !hasProposal(question) }),
  );
  barWatcher.disconnect();
  barWatcher.observe(bar);
  return bar;
}

/** @param {Question} question */
function answeredNotice(question) {
  const answers = answersTo(question);
  if (answers.length === 0) return null;
  const verdicts = [...new Set(answers.map(({ verdict }) => verdict))];
  return section(
    question.isOpen ? words.partlyAnswered : words.answered,
    el(
      "p",
      { class: "row" },
      verdicts.map(statusBadge),
      answers.some(({ by }) => by === "agent") && el("span", { class: "badge review" }, words.agentAnswered),
    ),
    el(
      "div",
      { class: "row spread small" },
      el("p", {}, question.isOpen ? words.coversTheRest : words.replaces),
      actionButton("withdraw"),
    ),
  );
}

/** @param {Question} question */
function proposalPart(question) {
  const { verdict, basis, grounds } = question.proposal;
  const part = section(
    words.proposal,
    hasProposal(question) && el("p", {}, statusBadge(verdict), " ", el("strong", {}, words.bases[basis])),
    el("p", { class: "lines" }, grounds),
    basis === "unflagged" && hasProposal(question) && el("p", { class: "quiet" }, words.unflaggedMeans),
  );
  part.classList.add("proposal");
  return part;
}

/** @param {Question} question */
function elementsPart(question) {
  const cards = suspectedFirst(question).map((element) => elementCard(question, element));
  const layout = cards.length > SHORT_LIST ? "elements compact" : "elements";
  return section(words.elements(cards.length), el("ul", { class: layout }, cards));
}

/** @type {(question: Question, element: Subject) => HTMLElement} */
function elementCard(question, element) {
  const { n, what, selector, html, suspected = [], answers = [] } = element;
  const facts = Object.entries(element.facts ?? {}).map(([label, value]) =>
    el("div", {}, el("dt", {}, label), el("dd", { class: "lines" }, String(value))),
  );
  const code = () => [selector, html].map((text) => text && el("pre", {}, el("code", {}, text)));
  return el(
    "li",
    { class: isSuspected(element) ? "suspected serious" : undefined },
    el("h4", {}, `${n}. ${what} `, isSuspected(element) && el("span", { class: "badge" }, words.suspected)),
    picture(question, element, words.pictureOf(n)),
    el(
      "div",
      { class: "stack" },
      suspected.length > 0 && list(suspected, "suspicions"),
      facts.length > 0 && el("dl", {}, facts),
      answers.map(({ criteria, verdict, by, note }) =>
        el(
          "p",
          {},
          statusBadge(verdict),
          ` ${criteria.join(", ")} · ${words.by[by]} `,
          note && el("span", { class: "note lines", lang: "fr" }, note),
        ),
      ),
      (selector || html) && fold(words.codeOf(n), code),
    ),
  );
}

/** @type {(state: State, question: Question) => HTMLElement | false} */
function viewsPart(state, { views = [] }) {
  const folds = views.map(({ page: number, view }, at) => {
    const page = state.pages.find((page) => page.number === number);
    return page && viewFold(page, view, at === 0);
  });
  return folds.length > 0 && section(words.viewsTitle, folds);
}

/** @type {(page: Page, view: View, isOpen?: boolean) => HTMLElement} */
function viewFold(page, view, isOpen) {
  const label = words.viewOf(words.views[view], page.name);
  const address = api.viewAddress(page.number, view);
  const content = () => [
    el("p", {}, newTabLink(address, words.openAlone(label))),
    scroller(label, el("img", { alt: words.screenshot(label), src: address })),
  ];
  return fold(label, content, isOpen);
}

/** @param {Page} page */
function readingFold(page) {
  const label = words.viewOf(words.reading, page.name);
  return fold(label, () => {
    const text = el("pre", {}, words.loading);
    api.reading(page.number).then(
      (reading) => (text.textContent = reading),
      (error) => text.replaceChildren(el("span", { role: "alert" }, error.message)),
    );
    return [el("p", { class: "quiet" }, words.readingIsSimulated), scroller(label, text)];
  });
}

/** @type {(state: State, question: Question) => HTMLElement} */
function criteriaPart(state, { criteria, seldom = [] }) {
  const boxes = seldom.map((id) =>
    tick(el("input", { type: "checkbox", name: "seldom", value: id }), ...criterionLabel(state, id)),
  );
  return section(
    words.criteria,
    criteria.length > 0 &&
      list(
        criteria.map((id) => criterionLabel(state, id)),
        "stack",
      ),
    boxes.length > 0 &&
      el("fieldset", {}, el("legend", {}, words.seldom), el("p", { class: "quiet" }, words.seldomMeans), boxes),
  );
}

/** @param {Page[]} pages */
function pagesPart(pages) {
  const items = pages.map((page) => [
    newTabLink(page.url, page.name),
    fold(words.dossier(page.name), () => [...page.views.map((view) => viewFold(page, view)), readingFold(page)]),
  ]);
  const all = list(items, "pages");
  return section(words.pages(pages.length), pages.length > SHORT_LIST ? fold(words.showPages, () => [all]) : all);
}
