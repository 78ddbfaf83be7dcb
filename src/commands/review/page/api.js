// Calls to the review server. Every address is relative, since the page is served under a secret prefix.
/** @import { Answer, Locale, NewAudit, Sent, State, View } from "./types.d.ts" */
import { locale, words } from "./words.js";

/** @param {...(string | number)} segments */
const address = (...segments) => `${segments.map(encodeURIComponent).join("/")}?locale=${locale}`;

/**
 * Throws an error whose message is for the auditor.
 * @param {string} url
 * @param {object} [body] Makes it a POST.
 */
async function call(url, body) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, { cache: "no-store", ...post }).catch(() => null);
  if (!response) throw new Error(words.unreachable);
  if (response.ok) return response;
  const failure = await response.json().catch(() => null);
  throw new Error(failure?.error ?? words.refused(response.status));
}

/** @type {(wanted: Locale) => Promise<State>} */
export const state = async (wanted) => (await call(`state?locale=${wanted}`)).json();

/** @type {(answers: Answer[]) => Promise<State>} */
export const answer = async (answers) => (await call(address("answers"), { answers })).json();

/** @type {() => Promise<State>} */
export const undo = async () => (await call(address("undo"), {})).json();

/** @type {(audit?: NewAudit) => Promise<Sent>} */
export const send = async (audit) => (await call(address("send"), audit ?? {})).json();

/** @type {(page: number) => Promise<string>} */
export const reading = async (page) => (await call(address("reading", page))).text();

/** @type {(questionId: string, n: number) => string} */
export const pictureAddress = (questionId, n) => address("picture", questionId, n);

/** @type {(page: number, view: View) => string} */
export const viewAddress = (page, view) => address("view", page, view);

/** @type {(format: string) => string} */
export const exportAddress = (format) => address("export", format);
