// Holds the review's state, shows the place that the address names, and carries out what buttons and keys ask for.
//
// The address is `?locale=en&show=all#question=ID`, `#grid` or `#summary`, so a reload and Back keep their meaning.
/** @import { Action, Answer, Filter, NewAudit, Question, Sent, State, Status } from "./types.d.ts" */
import * as api from "./api.js";
import { openBulkForm, openProposals } from "./bulk.js";
import { announce, byId, closeDialog, el, unseen, warn } from "./dom.js";
import { openFaultForm } from "./fault.js";
import { gridView } from "./grid.js";
import { listenForShortcuts, showShortcuts } from "./keys.js";
import { answersTo, compliantAnswers, questionView, withdrawal } from "./question.js";
import { openSendForm, summaryView } from "./send.js";
import { locale, setLocale, words } from "./words.js";

const GRID = "#grid";
const SUMMARY = "#summary";

/** @type {Record<Filter, (question: Question) => boolean>} */
const FILTERS = {
  open: ({ isOpen }) => isOpen,
  answered: (question) => answersTo(question).length > 0,
  agent: (question) => answersTo(question).some(({ by }) => by === "agent"),
  all: () => true,
};

const filterField = /** @type {HTMLSelectElement} */ (byId("filter"));

/** @type {State} */
let state;
/** @type {Filter} */
let filter = "open";
/** The question that is shown, if one is. @type {Question | undefined} */
let current;
/** The outcome of the last sending to Ara. @type {Sent | undefined} */
let sent;
let isBusy = false;
/** When the last request ended, on the clock of events. */
let readyAt = 0;

// Places

/** The summary stands in when there is no question to go to. @param {Question} [question] */
const addressOf = (question) => (question ? `#${new URLSearchParams({ question: question.id })}` : SUMMARY);

/**
 * The nearest question that fits, going round the end of the list, and last of all the current one.
 * @param {(question: Question) => boolean} fits
 */
function nearest(fits, isBackwards = false) {
  const questions = isBackwards ? state.questions.toReversed() : state.questions;
  const after = questions.findIndex(({ id }) => id === current?.id) + 1;
  return [...questions.slice(after), ...questions.slice(0, after)].find(fits);
}

/** @param {string} address */
function go(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  closeDialog();
  announce("");
  show();
  focusTitle();
}

function focusTitle() {
  // On a narrow screen the navigation comes first, and would push the question out of sight.
  const { offsetTop } = byId("main");
  scrollTo(0, offsetTop > innerHeight / 4 ? offsetTop : 0);
  byId("title")?.focus();
}

/** @type {(name: string, value: string) => void} */
function keepInAddress(name, value) {
  const url = new URL(location.href);
  url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

// Showing

function show() {
  current = undefined;
  if (location.hash !== GRID && location.hash !== SUMMARY) {
    const wanted = new URLSearchParams(location.hash.slice(1)).get("question");
    current = state.questions.find(({ id }) => id === wanted) ?? state.questions.find(FILTERS[filter]);
    history.replaceState(null, "", addressOf(current));
  }
  if (current) showView(questionView(state, current), `${state.themes[current.theme].title}, ${current.about}`);
  else if (location.hash === GRID) showView(gridView(state, addressOf), words.places.grid);
  else showView(summaryView(state, sent), words.places.summary);

  byId("site").textContent = state.site;
  byId("credit").textContent = `RGAA ${state.rgaa} · ${state.credit}`;
  byId("side").hidden = false;
  showProgress();
  showPlaces();
  showThemes();
  showShortcuts();
}

/** @type {(view: HTMLElement, name: string) => void} */
function showView(view, name) {
  byId("view").replaceChildren(view);
  document.title = `${name} · ${words.labels.review} · ${state.site}`;
}

/** The texts of index.html. */
function showLabels() {
  document.documentElement.lang = locale;
  for (const [name, text] of Object.entries(words.labels)) {
    document.querySelector(`[data-label=${name}]`)?.replaceChildren(text);
  }
  Object.assign(byId("language"), { lang: words.otherLocale, textContent: words.otherLanguage });
  const options = Object.entries(words.filters).map(([value, text]) => el("option", { value }, text));
  filterField.replaceChildren(...options);
  filterField.value = filter;
}

function showProgress() {
  const total = state.questions.length;
  const answered = total - state.questions.filter(FILTERS.open).length;
  Object.assign(byId("progress"), total === 0 ? { max: 1, value: 1 } : { max: total, value: answered });
  byId("progress-words").textContent = words.progress(answered, total);
  document.querySelector("[data-action=bulk]")?.toggleAttribute("disabled", openProposals(state).length === 0);
}

/** @type {(href: string, isCurrent: boolean, ...content: (Node | string)[]) => HTMLElement} */
const menuItem = (href, isCurrent, ...content) =>
  el("li", {}, el("a", { href, "aria-current": isCurrent && "true" }, ...content));

function showPlaces() {
  const question = current ?? state.questions.find(FILTERS[filter]) ?? state.questions[0];
  byId("places").replaceChildren(
    ...(question ? [menuItem(addressOf(question), Boolean(current), words.places.questions)] : []),
    menuItem(GRID, location.hash === GRID, words.places.grid),
    menuItem(SUMMARY, location.hash === SUMMARY, words.places.summary),
  );
}

function showThemes() {
  const items = [...Map.groupBy(state.questions, ({ theme }) => theme)].flatMap(([theme, questions]) => {
    // A finished theme keeps its place among the open ones, so that the list does not move during the work.
    const first = questions.find(FILTERS[filter]) ?? (filter === "open" && questions[0]);
    if (!first) return [];
    const open = questions.filter(FILTERS.open).length;
    const count = el("span", { class: open > 0 ? "badge" : "badge fixed" }, String(open), unseen(words.open(open)));
    return menuItem(addressOf(first), theme === current?.theme, state.themes[theme].title, " ", count);
  });
  byId("themes").replaceChildren(...items);
}

// Requests

/**
 * Runs one request at a time, and resolves to whether it succeeded. After a failure the page is as it was.
 * @param {string} waiting
 * @param {() => Promise<string>} work Resolves to what is announced.
 */
async function request(waiting, work) {
  if (isBusy) return false;
  isBusy = document.body.toggleAttribute("data-busy", true);
  warn("");
  announce(waiting);
  try {
    announce(await work());
    return true;
  } catch (error) {
    announce("");
    warn(error instanceof Error ? error.message : String(error));
    return false;
  } finally {
    isBusy = document.body.toggleAttribute("data-busy", false);
    readyAt = performance.now();
  }
}

/**
 * @param {Answer[]} answers
 * @param {string} done What is announced, before how many questions are left.
 */
function save(answers, done) {
  return request(words.saving, async () => {
    state = await api.answer(answers);
    // A question that is withdrawn or only partly answered stays in view.
    const stillOpen = state.questions.find(({ id, isOpen }) => isOpen && id === current?.id);
    go(addressOf(stillOpen ?? nearest(FILTERS[filter === "agent" ? "agent" : "open"]) ?? nearest(FILTERS.open)));
    return `${done} ${words.left(state.questions.filter(FILTERS.open).length)}`;
  });
}

function undo() {
  return request(words.saving, async () => {
    const before = new Map(state.questions.map((question) => [question.id, JSON.stringify(question)]));
    state = await api.undo();
    const changed = state.questions.find((question) => before.get(question.id) !== JSON.stringify(question));
    go(changed ? addressOf(changed) : location.hash);
    return `${words.undone} ${words.left(state.questions.filter(FILTERS.open).length)}`;
  });
}

/** @param {NewAudit} [audit] */
function send(audit) {
  return request(words.sending, async () => {
    const outcome = await api.send(audit);
    // The server gives the identifier once, so a later sending must not take it off the page.
    sent = { text: outcome.text, editId: outcome.editId ?? sent?.editId };
    state = { ...state, ara: true };
    go(SUMMARY);
    byId("sent").scrollIntoView();
    byId("sent-title").focus();
    return words.sendingDone;
  });
}

function switchLanguage() {
  return request(words.loading, async () => {
    state = await api.state(words.otherLocale);
    setLocale(words.otherLocale);
    keepInAddress("locale", locale);
    showLabels();
    show();
    return "";
  });
}

// Actions

/** @param {boolean} isBackwards */
function step(isBackwards) {
  const question = nearest(FILTERS[filter], isBackwards);
  if (question && question !== current) go(addressOf(question));
  else announce(words.noOtherQuestion);
}

/** @param {Status} verdict */
const saved = (verdict) => words.saved(words.statuses[verdict]);

/** @type {(action: Action, question: Question) => unknown} */
function answer(action, question) {
  const { id, proposal } = question;
  switch (action) {
    case "compliant":
      return save(compliantAnswers(question), saved("COMPLIANT"));
    case "fault":
      return openFaultForm(state, question, (answers) => save(answers, saved("NOT_COMPLIANT")));
    case "notApplicable":
      return save([{ id, verdict: "NOT_APPLICABLE" }], saved("NOT_APPLICABLE"));
    case "accept":
      return save([{ id, verdict: "AS_PROPOSED" }], saved(proposal.verdict));
    case "withdraw":
      return save([withdrawal(question)], words.withdrawn);
  }
}

/** @type {(button: Element, event: Event) => unknown} */
function press(button, event) {
  // An event can wait in the browser's queue while the next question is drawn, and was not meant for that one.
  if (isBusy || event.timeStamp < readyAt || button.matches(":disabled")) return;
  const action = /** @type {Action} */ (button.getAttribute("data-action"));
  switch (action) {
    case "previous":
    case "next":
      return step(action === "previous");
    case "undo":
      return undo();
    case "bulk":
      return openBulkForm(state, (answers) => save(answers, words.accepted(answers.length)));
    case "send":
      return openSendForm(state, send);
    default: {
      // The second half of a double click would land on the next question.
      const isSecondClick = event instanceof MouseEvent && event.detail > 1;
      return current && !isSecondClick && answer(action, current);
    }
  }
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (!(event.target instanceof Element)) return;
  const button = event.target.closest("[data-action]");
  if (button) press(button, event);

  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // The skip link must not replace the place in the address.
  if (address === "#main") byId("main").focus();
  else go(address);
}

/** The focus stays in the field, where the arrow keys go from one choice to the next. */
function onFilter() {
  filter = /** @type {Filter} */ (filterField.value);
  keepInAddress("show", filter);
  const fitting = state.questions.filter(FILTERS[filter]);
  const isInPlace = current && fitting.includes(current);
  if (fitting.length > 0 && !isInPlace) history.replaceState(null, "", addressOf(fitting[0]));
  show();
  announce(words.fitting(fitting.length));
}

function onHistory() {
  if (state) go(location.hash);
}

const asked = new URLSearchParams(location.search);
setLocale(asked.get("locale") === "en" ? "en" : "fr");
filter = /** @type {Filter[]} */ (Object.keys(FILTERS)).find((name) => name === asked.get("show")) ?? "open";
showLabels();
byId("themes-fold").toggleAttribute("open", matchMedia("(min-width: 60rem)").matches);

document.addEventListener("click", onClick);
addEventListener("popstate", onHistory);
filterField.addEventListener("change", onFilter);
byId("language").addEventListener("click", switchLanguage);
listenForShortcuts(press);

request(words.loading, async () => {
  state = await api.state(locale);
  show();
  return "";
});
