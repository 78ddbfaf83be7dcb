// The grid of criteria by pages, one table for each topic of the RGAA.
/** @import { Criterion, Page, Question, State, Status } from "./types.d.ts" */
import { TONES, el, list, scroller, section, title, unseen } from "./dom.js";
import { allCriteria } from "./question.js";
import { words } from "./words.js";

/** @type {Record<Status, string>} */
const MARKS = { COMPLIANT: "C", NOT_COMPLIANT: "NC", NOT_APPLICABLE: "NA", NOT_TESTED: "NT" };

/** @type {(criterion: string, page: number) => string} */
const cellKey = (criterion, page) => `${criterion} ${page}`;

/** For each cell, its first open question, or else its first. @param {Question[]} questions */
function questionsByCell(questions) {
  /** @type {Map<string, Question>} */
  const byCell = new Map();
  for (const question of questions) {
    for (const key of allCriteria(question).flatMap((id) => question.pages.map((page) => cellKey(id, page)))) {
      const earlier = byCell.get(key);
      if (!earlier || (question.isOpen && !earlier.isOpen)) byCell.set(key, question);
    }
  }
  return byCell;
}

/**
 * @param {State} state
 * @param {(question: Question) => string} addressOf
 */
export function gridView({ criteria, pages, questions }, addressOf) {
  const byCell = questionsByCell(questions);

  /** @type {(criterion: Criterion, page: Page) => HTMLElement} */
  function cell({ id }, page) {
    const status = page.statuses[id] ?? "NOT_TESTED";
    const question = byCell.get(cellKey(id, page.number));
    const where = unseen(` (${words.statuses[status]}), ${words.cell(id, page.name)}`);
    const content = question ? el("a", { href: addressOf(question) }, MARKS[status], where) : MARKS[status];
    return el("td", { class: TONES[status] }, content);
  }

  /** @param {Criterion} criterion */
  function row(criterion) {
    const heading = el("th", { scope: "row" }, el("strong", {}, criterion.id), ` ${criterion.title}`);
    return el("tr", {}, heading, ...pages.map((page) => cell(criterion, page)));
  }

  const tables = [...Map.groupBy(criteria, ({ topic }) => topic)].map(([topic, ofTopic]) => {
    const columns = pages.map(({ number, name }) => el("th", { scope: "col" }, `P${number}`, unseen(` ${name}`)));
    const table = el(
      "table",
      {},
      el("caption", { class: "unseen" }, topic),
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, words.criterion), columns)),
      el("tbody", {}, ofTopic.map(row)),
    );
    return section(topic, scroller(topic, table));
  });

  const marks = /** @type {Status[]} */ (Object.keys(MARKS)).map((status) => [
    el("span", { class: `badge ${TONES[status]}` }, MARKS[status]),
    ` ${words.statuses[status]}`,
  ]);
  const names = pages.map(({ number, name }) => [el("strong", {}, `P${number}`), ` ${name}`]);
  return el(
    "div",
    { id: "grid", class: "card sheet" },
    title(words.gridTitle),
    el("p", {}, words.gridHint),
    list(marks, "legend"),
    list(names, "legend"),
    tables,
  );
}
