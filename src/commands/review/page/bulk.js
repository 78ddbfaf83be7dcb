// The dialog that accepts many proposals at once.
/** @import { Question, Save, State } from "./types.d.ts" */
import { el, fold, openDialog, statusBadge, tick, tickAll, warn } from "./dom.js";
import { hasProposal } from "./question.js";
import { words } from "./words.js";

/** With more proposals than this, themes start folded, so that one can go from theme to theme. */
const UNFOLDED = 30;

/** @typedef {{question: Question, box: HTMLInputElement}} Row */

/** @param {State} state */
export const openProposals = (state) => state.questions.filter((question) => question.isOpen && hasProposal(question));

/**
 * @param {State} state
 * @param {Save} save
 */
export function openBulkForm(state, save) {
  const rows = openProposals(state).map((question) => {
    // Only a measurement is evidence enough to be accepted unread.
    const checked = question.proposal.basis === "measured";
    return { question, box: el("input", { type: "checkbox", name: "proposal", value: question.id, checked }) };
  });
  const groups = [...Map.groupBy(rows, ({ question }) => question.theme)].map(([theme, themeRows]) =>
    themeGroup(state.themes[theme].title, themeRows, rows.length <= UNFOLDED),
  );
  const chosen = () => rows.filter(({ box }) => box.checked).map(({ question }) => question.id);
  const submitButton = el("button", { class: "primary" }, words.acceptSome(chosen().length));

  async function submit() {
    if (chosen().length === 0) warn(words.proposalsMissing);
    else await save(chosen().map((id) => ({ id, verdict: "AS_PROPOSED" })));
  }

  const dialog = openDialog({
    id: "bulk",
    heading: words.bulkTitle,
    content: [el("p", {}, words.bulkHint), el("p", { class: "caution" }, words.unflaggedMeans), ...groups],
    submitButton,
    submit,
  });
  dialog.addEventListener("change", () => (submitButton.textContent = words.acceptSome(chosen().length)));
}

/** @type {(theme: string, rows: Row[], isUnfolded: boolean) => HTMLElement} */
function themeGroup(theme, rows, isUnfolded) {
  const byBasis = Map.groupBy(rows, ({ question }) => question.proposal.basis);
  const tally = [...byBasis].map(([basis, { length }]) => `${words.bases[basis]} (${length})`).join(", ");
  return el(
    "fieldset",
    { class: "theme" },
    el("legend", {}, theme),
    tick(tickAll(rows.map(({ box }) => box)), words.wholeTheme(theme)),
    fold(tally, () => rows.map(proposalRow), isUnfolded),
  );
}

/** @param {Row} row */
function proposalRow({ question: { about, proposal }, box }) {
  const grounds = el("span", { class: "note quiet" }, `${words.bases[proposal.basis]}. ${proposal.grounds}`);
  return tick(box, about, " ", statusBadge(proposal.verdict), " ", grounds);
}
