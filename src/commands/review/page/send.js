// The end of a review: its figures, its downloads, and the dialog that sends it to Ara.
/** @import { NewAudit, Sent, State, Status } from "./types.d.ts" */
import { exportAddress } from "./api.js";
import { TONES, actionButton, el, field, list, newTabLink, openDialog, section, title, validate } from "./dom.js";
import { words } from "./words.js";

/** @param {State} state */
const openCount = (state) => state.questions.filter(({ isOpen }) => isOpen).length;

/**
 * @param {State} state
 * @param {Sent} [sent]
 */
export function summaryView(state, sent) {
  const open = openCount(state);
  const downloads = Object.entries(words.exports).map(([format, label]) =>
    el("a", { href: exportAddress(format), download: true }, label),
  );
  const unscanned = state.unscanned.map(({ name, url, message }) => [newTabLink(url, name), el("p", {}, message)]);
  return el(
    "div",
    { id: "summary", class: "card sheet" },
    el(
      "div",
      { class: "row spread small" },
      title(open === 0 ? words.allAnswered : words.summarySoFar),
      actionButton("undo", { disabled: !state.canUndo }),
    ),
    open > 0 && el("p", { class: "caution" }, words.stillOpen(open)),
    ratePart(state),
    unscanned.length > 0 && section(words.unscanned, list(unscanned, "stack")),
    section(words.downloads, list(downloads, "downloads")),
    section(
      "Ara",
      el("p", {}, state.ara ? words.araUpdates : words.araCreates),
      el("p", {}, actionButton("send", { class: "primary", "aria-haspopup": "dialog" })),
    ),
    sent && outcomePart(sent),
  );
}

/** @param {State} state */
function ratePart({ complianceRate, counts }) {
  /** @type {[Status, number][]} */
  const figures = [
    ["COMPLIANT", counts.compliant],
    ["NOT_COMPLIANT", counts.notCompliant],
    ["NOT_APPLICABLE", counts.notApplicable],
    ["NOT_TESTED", counts.notTested],
  ];
  const tiles = figures.map(([status, count]) =>
    el("div", { class: TONES[status] }, el("dt", {}, words.statuses[status]), el("dd", {}, String(count))),
  );
  const hasRate = complianceRate !== null;
  return section(
    words.rate,
    el("p", { id: "rate", class: hasRate && "rate" }, hasRate ? words.percent(complianceRate) : words.noRate),
    hasRate && counts.notTested > 0 && el("p", {}, words.rateIsProvisional),
    el("dl", { class: "figures" }, tiles),
  );
}

/** @param {Sent} sent */
function outcomePart({ text, editId }) {
  return el(
    "section",
    { id: "sent", class: "part" },
    el("h3", { id: "sent-title", tabindex: -1 }, words.sent),
    el("p", { class: "lines" }, text),
    editId && el("p", { class: "caution" }, words.editIdIsSecret, " ", el("code", { id: "edit-id" }, editId)),
  );
}

/**
 * @param {State} state
 * @param {(audit?: NewAudit) => Promise<unknown>} send
 */
export function openSendForm(state, send) {
  const name = el("input", { id: "send-name", type: "text", required: true, value: state.site });
  const auditor = el("input", { id: "send-auditor", type: "text", required: true, autocomplete: "name" });
  const email = el("input", { id: "send-email", type: "email", autocomplete: "email" });
  const fields = [
    field(name, words.auditName),
    field(auditor, words.auditor),
    field(email, words.email, words.emailHint),
  ];

  async function submit() {
    if (state.ara) return send();
    const audit = {
      name: name.value.trim(),
      auditorName: auditor.value.trim(),
      auditorEmail: email.value || undefined,
    };
    const isValid = validate([
      { control: name, isMet: audit.name !== "", message: words.auditNameMissing },
      { control: auditor, isMet: audit.auditorName !== "", message: words.auditorMissing },
      { control: email, isMet: email.validity.valid, message: words.emailInvalid },
    ]);
    if (isValid) await send(audit);
  }

  const open = openCount(state);
  const warning = el(
    "div",
    // It takes the focus, so that it is read first and a second Enter does not send.
    { id: "send-warning", class: "caution stack", tabindex: -1, autofocus: true },
    el("p", {}, el("strong", {}, words.reportIsPublic)),
    el("p", {}, words.araKeeps),
    open > 0 && el("p", {}, words.stillOpen(open)),
  );
  openDialog({
    id: "send",
    heading: words.actions.send,
    content: state.ara ? [warning] : [warning, ...fields],
    submitButton: el("button", { class: "primary" }, state.ara ? words.send : words.createAndSend),
    submit,
  }).setAttribute("aria-describedby", warning.id);
}
