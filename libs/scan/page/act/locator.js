// Reads a step's selector: CSS, or Playwright's ways of naming an element by its role, label or text.

import { tidy } from "../dom/words.js";

/**
 * @typedef {(text: string) => boolean} Test
 * @typedef {{ kind: "css", css: string, hasText?: Test }
 *   | { kind: "text", test: Test }
 *   | { kind: "role", key: string, roles: string[], name: Test, properties: [string, string][], isLabel?: boolean }
 *   | { kind: "nth", place: number }} Part
 */

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const PATTERN = String.raw`/(?:[^/\\]|\\.)+/[a-z]*`;
const LITERAL = `${QUOTED}|${PATTERN}`;
const FIELD_ROLES = "textbox searchbox combobox listbox checkbox radio switch slider spinbutton".split(" ");
const PROPERTIES = ["checked", "disabled", "expanded", "level", "pressed", "selected"];

/**
 * @param {string} written Quoted, a regular expression, or bare.
 * @param {"exact" | "anyCase" | "part"} manner
 * @returns {Test}
 */
function testOf(written, manner) {
  const [, source, flags] = written.match(/^\/(.+)\/([a-z]*)$/s) ?? [];
  if (source) return (text) => new RegExp(source, flags).test(tidy(text));
  const wanted = tidy(unquoted(written));
  if (manner === "exact") return (text) => tidy(text) === wanted;
  if (manner === "anyCase") return (text) => tidy(text).toLowerCase() === wanted.toLowerCase();
  return (text) => tidy(text).toLowerCase().includes(wanted.toLowerCase());
}

/** @param {string} written */
const isQuoted = (written) => new RegExp(`^(?:${QUOTED})$`, "s").test(written);

/** @param {string} written */
const unquoted = (written) => (isQuoted(written) ? written.slice(1, -1).replace(/\\(.)/g, "$1") : written);

/** @param {string} key @param {string} role @param {Test} name @param {[string, string][]} properties @returns {Part} */
function byRole(key, role, name, properties) {
  const unknown = properties.find(([property]) => !PROPERTIES.includes(property));
  if (unknown) throw new Error(`a role takes name, ${PROPERTIES.join(", ")}, and not ${unknown[0]}`);
  return { kind: "role", key, roles: [role.toLowerCase().replace(/^img$/, "image")], name, properties };
}

/** Such as `role=button[name="Save" i][pressed]`. @param {string} written */
function fromRoleSelector(written) {
  const attribute = new RegExp(String.raw`\[\s*([\w-]+)\s*(?:=\s*(?:(${LITERAL})\s*([is])?|([^\]]*?)))?\s*\]`, "g");
  const role = written.replace(attribute, "").slice("role=".length).trim();
  if (!/^[\w-]+$/.test(role)) throw new Error('write a role as role=button[name="Save"]');
  /** @type {Test} */
  let name = () => true;
  /** @type {[string, string][]} */
  const properties = [];
  for (const [, key, literal, flag, bare] of written.matchAll(attribute)) {
    const value = literal ?? bare ?? "true";
    if (key === "name") name = testOf(value, flag === "i" ? "anyCase" : "exact");
    else properties.push([key, unquoted(value)]);
  }
  return byRole(written, role, name, properties);
}

/** Such as `getByRole("button", { name: "Save" })`. @param {string} written @returns {Part} */
function fromCall(written) {
  const call = new RegExp(String.raw`^(\w+)\(\s*(${LITERAL}|-?\d+)?\s*(?:,\s*\{(.*)\})?\s*\)$`, "s");
  const [, method, first = "", rest = ""] = written.match(call) ?? [];
  const options = [...rest.matchAll(new RegExp(String.raw`(\w+)\s*:\s*(${LITERAL}|\w+)`, "g"))];
  const { exact, name, ...others } = Object.fromEntries(options.map(([, key, value]) => [key, value]));
  const manner = exact === "true" ? "exact" : "part";
  if (method === "getByRole") return byRole(written, unquoted(first), testOf(name ?? '""', name ? manner : "part"), Object.entries(others));
  if (method === "getByLabel") return { kind: "role", key: written, roles: FIELD_ROLES, name: testOf(first, manner), properties: [], isLabel: true };
  if (method === "getByText") return { kind: "text", test: testOf(first, manner) };
  if (method === "first" || method === "last") return { kind: "nth", place: method === "last" ? -1 : 0 };
  if (method === "nth") return { kind: "nth", place: Number(first) };
  throw new Error("of Playwright's calls, a step takes getByRole, getByLabel, getByText, first, last and nth");
}

/** @param {string} css @returns {Part[]} */
function fromCss(css) {
  const [, before, text, attached, rest] = css.match(new RegExp(String.raw`^(.*?):has-text\((${LITERAL})\)([^\s>]*)(.*)$`, "s")) ?? [];
  if (!text) return [{ kind: "css", css }];
  /** @type {Part} */
  const having = { kind: "css", css: before.replace(/(^|[\s>+~])$/, "$1*") + attached, hasText: testOf(text, "part") };
  return rest.trim() ? [having, ...fromCss(rest.trim().replace(/^>/, ":scope >"))] : [having];
}

/** @param {string} written @returns {Part[]} */
function fromSelector(written) {
  if (written.startsWith("role=")) return [fromRoleSelector(written)];
  if (written.startsWith("nth=")) return [{ kind: "nth", place: Number(written.slice("nth=".length)) }];
  if (written.startsWith("text=") || isQuoted(written)) {
    const text = written.replace(/^text=\s*/, "");
    return [{ kind: "text", test: testOf(text, isQuoted(text) ? "exact" : "part") }];
  }
  return fromCss(written.replace(/^css=/, ""));
}

/** Each part is looked for inside what the one before it found. @param {string} selector @returns {Part[]} */
export function partsOf(selector) {
  const calls = selector.trim().replace(/^page\./, "");
  if (/^getBy\w+\(/.test(calls)) {
    const found = calls.match(new RegExp(String.raw`\w+\((?:${LITERAL}|[^()"'/])*\)`, "g")) ?? [];
    if (found.join(".") !== calls) throw new Error('write a call as getByRole("button", { name: "Save" })');
    return found.map(fromCall);
  }
  // An apostrophe inside bare text opens no quotation.
  const pieces = selector.match(new RegExp(String.raw`(?:(?<![\p{L}\p{N}])(?:${QUOTED})|(?!>>).)+`, "gsu")) ?? [];
  return pieces.flatMap((piece) => fromSelector(piece.replace(/^>/, "").trim()));
}
