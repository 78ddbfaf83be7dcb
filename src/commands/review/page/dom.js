// Builds the page's elements. Texts come from audited sites, so a string only ever becomes a text node.
/** @import { Status } from "./types.d.ts" */
import { words } from "./words.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** The classes of shell.css that colour a status. */
export const TONES = { COMPLIANT: "fixed", NOT_COMPLIANT: "critical", NOT_APPLICABLE: "minor", NOT_TESTED: "moderate" };

/**
 * An attribute or a child that is false or absent is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** For screen readers alone. @param {string} text */
export const unseen = (text) => el("span", { class: "unseen" }, text);

/** @param {Status} status */
export const statusBadge = (status) => el("span", { class: `badge ${TONES[status]}` }, words.statuses[status]);

/** The heading of what is shown, which takes the focus after a move. @param {...Child} children */
export const title = (...children) => el("h2", { id: "title", tabindex: -1 }, ...children);

/** @type {(heading: string, ...children: (Child | Child[])[]) => HTMLElement} */
export const section = (heading, ...children) => el("section", { class: "part" }, el("h3", {}, heading), ...children);

/** @type {(items: (Child | Child[])[], className?: string) => HTMLElement} */
export const list = (items, className) => el("ul", { class: className }, ...items.map((item) => el("li", {}, item)));

/** main.js hears its clicks. @type {(action: keyof typeof words.actions, attributes?: Attributes) => HTMLElement} */
export const actionButton = (action, attributes) =>
  el("button", { type: "button", "data-action": action, ...attributes }, words.actions[action]);

/** @type {(box: HTMLInputElement, ...label: Child[]) => HTMLElement} */
export const tick = (box, ...label) => el("label", { class: "tick" }, box, el("span", {}, ...label));

/** A checkbox that ticks others, and shows whether all, some or none are. @param {HTMLInputElement[]} boxes */
export function tickAll(boxes) {
  const all = el("input", { type: "checkbox" });
  function reflect() {
    all.checked = boxes.every(({ checked }) => checked);
    all.indeterminate = !all.checked && boxes.some(({ checked }) => checked);
  }
  all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  for (const box of boxes) box.addEventListener("change", reflect);
  reflect();
  return all;
}

/**
 * @param {HTMLElement} control It must have an id.
 * @param {string} label
 * @param {string} [hint]
 */
export function field(control, label, hint) {
  const help = hint && el("p", { id: `${control.id}-hint`, class: "quiet" }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return el("div", { class: "field" }, el("label", { for: control.id }, label), help, control);
}

/** Text alone if the address is not a web page's. @type {(url: string, text: string) => HTMLElement} */
export function newTabLink(url, text) {
  if (!/^https?:/.test(URL.parse(url, location.href)?.protocol ?? "")) return el("span", {}, text);
  const notice = el("span", { class: "aside" }, words.newTab);
  return el("a", { href: url, target: "_blank", rel: "noreferrer" }, text, " ", notice);
}

/** A region that the keyboard can scroll. @type {(label: string, content: Node) => HTMLElement} */
export const scroller = (label, content) =>
  el("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, content);

/**
 * A disclosure that is filled when it is first opened, so that nothing is fetched for those that stay closed.
 * @param {string} summary
 * @param {() => Child[]} content
 */
export function fold(summary, content, isOpen = false) {
  const details = el("details", { open: isOpen }, el("summary", {}, summary));
  const fill = () => details.append(el("div", { class: "folded" }, content()));
  if (isOpen) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/** A modal dialog makes the page's live regions inert, so it has its own. @param {"status" | "alert"} role */
function liveRegion(role) {
  return document.querySelector(`dialog[open] [role=${role}]`) ?? byId(role);
}

/** @param {string} message */
export function announce(message) {
  liveRegion("status").textContent = message;
}

/** An empty message clears the alert. @param {string} message */
export function warn(message) {
  const region = liveRegion("alert");
  region.textContent = message;
  if (message) region.scrollIntoView({ block: "nearest" });
}

/**
 * Shows a form in a modal dialog, which stays open with all that was typed until `submit` closes it.
 * @param {object} form
 * @param {string} form.id
 * @param {string} form.heading
 * @param {Child[]} form.content
 * @param {HTMLElement} [form.lastChoice] It stays in sight with the buttons, however long the form is.
 * @param {HTMLElement} form.submitButton
 * @param {() => Promise<unknown>} form.submit
 */
export function openDialog({ id, heading, content, lastChoice, submitButton, submit }) {
  const cancel = el("button", { type: "button" }, words.cancel);
  const form = el(
    "form",
    { novalidate: true },
    el("h2", { id: `${id}-title` }, heading),
    el("p", { role: "alert", class: "alert critical" }),
    el("div", { class: "dialog-body" }, content),
    el(
      "div",
      { class: "dialog-foot" },
      lastChoice,
      el("div", { class: "row" }, submitButton, cancel, el("p", { role: "status", class: "quiet" })),
    ),
  );
  const dialog = el("dialog", { id, class: "card", "aria-labelledby": `${id}-title` }, form);

  // A request that has left cannot be called back, so the dialog does not offer to.
  let isSubmitting = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    submitButton.ariaDisabled = cancel.ariaDisabled = "true";
    await submit();
    submitButton.ariaDisabled = cancel.ariaDisabled = null;
    isSubmitting = false;
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  cancel.addEventListener("click", () => isSubmitting || dialog.close());
  dialog.addEventListener("cancel", (event) => isSubmitting && event.preventDefault());
  dialog.addEventListener("close", () => {
    dialog.remove();
    // After a shortcut, there may be no button for the focus to return to.
    if (document.activeElement === document.body) byId("title").focus({ preventScroll: true });
  });

  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Before the focus moves into the page, which is inert behind a dialog. */
export function closeDialog() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}

/**
 * Marks the controls that fail, says why beside each and in the alert, and gives the focus to the first.
 * @param {{control: HTMLElement, isMet: boolean, message: string}[]} checks Each control must have an id.
 */
export function validate(checks) {
  for (const { control, isMet, message } of checks) {
    const errorId = `${control.id}-error`;
    document.getElementById(errorId)?.remove();
    if (!isMet) {
      const error = el("p", { id: errorId, class: "error critical" }, message);
      if (control instanceof HTMLFieldSetElement) control.querySelector("legend")?.after(error);
      else control.before(error);
    }
    if (!(control instanceof HTMLFieldSetElement)) control.ariaInvalid = String(!isMet);
    const descriptions = [errorId, `${control.id}-hint`].filter((id) => document.getElementById(id));
    control.setAttribute("aria-describedby", descriptions.join(" "));
  }
  const failed = checks.filter(({ isMet }) => !isMet);
  warn(failed.map(({ message }) => message).join(" "));
  const first = failed[0]?.control;
  (first?.querySelector("input") ?? first)?.focus();
  return failed.length === 0;
}
