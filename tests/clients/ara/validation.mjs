// The checks behind Ara's 400s. What they let through, such as a missing `environments`, can still be a 500.
// A rule takes a value and its path, and returns messages.
import { CRITERIA } from "./catalogue.mjs";
import { Refusal } from "./replies.mjs";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isString = (value) => typeof value === "string";
const must = (what, passes) => (value, path) => (passes(value) ? [] : [`${path} must be ${what}`]);

const string = must("a string", isString);
const boolean = must("a boolean value", (value) => typeof value === "boolean");
const integer = must("an integer number", Number.isInteger);
const number = must("a number conforming to the specified constraints", Number.isFinite);
const email = must("an email", (value) => isString(value) && /^[^\s@]+@([^\s@.]+\.)+\p{L}{2,}$/u.test(value));
const url = must(
  "a URL address",
  (value) => isString(value) && /^((https?|ftp):\/\/)?([\p{L}\d-]+\.)+[\p{L}\d]+(:\d+)?([/?#]\S*)?$/u.test(value),
);
const oneOf = (...values) => must(`one of the following values: ${values.join(", ")}`, (value) => values.includes(value));
const optional = (rule) => (value, path) => (value === undefined || value === null ? [] : rule(value, path));
const each = (names, rule) => Object.fromEntries(names.map((name) => [name, rule]));

const fields = (rules, value, prefix) => Object.entries(rules).flatMap(([name, rule]) => rule(value[name], prefix + name));
const object = (rules) => (value, path) => (isObject(value) ? fields(rules, value, `${path}.`) : [`${path} must be an object`]);
const list = (rule) => (value, path) =>
  Array.isArray(value) ? value.flatMap((entry, index) => rule(entry, `${path}.${index}`)) : [`${path} must be an array`];

export const ENVIRONMENT_FIELDS = ["platform", "operatingSystem", "assistiveTechnology", "browser"];
export const PLAN_URLS = ["schemaPluriannuelUrl", "planActionUrl"];
export const CONTENTS = ["notCompliantContent", "derogatedContent", "notInScopeContent"];
export const SHEET_TEXTS = [
  "initiator",
  "auditorOrganisation",
  "procedureUrl",
  "contactName",
  "contactEmail",
  "contactFormUrl",
  ...CONTENTS,
];
export const SHEET_LISTS = ["technologies", "tools"];

const identity = {
  auditType: oneOf("FAST", "COMPLEMENTARY", "FULL"),
  procedureName: string,
  pages: list(object({ id: optional(number), name: string, url: string })),
  auditorName: string,
  auditorEmail: optional(email),
};

const sheet = {
  ...each(SHEET_TEXTS, optional(string)),
  ...each(SHEET_LISTS, optional(list(string))),
  contactEmail: optional(email),
  environments: optional(list(object(each(ENVIRONMENT_FIELDS, string)))),
};

const resultFields = object({
  pageId: number,
  topic: integer,
  criterium: integer,
  status: oneOf("COMPLIANT", "NOT_COMPLIANT", "NOT_APPLICABLE", "NOT_TESTED"),
  compliantComment: optional(string),
  notApplicableComment: optional(string),
  notCompliantItems: list(
    object({
      id: optional(number),
      title: optional(string),
      comment: optional(string),
      userImpact: optional(oneOf("MINOR", "MAJOR", "BLOCKING")),
      quickWin: optional(boolean),
    }),
  ),
});

function result(value, path) {
  const messages = resultFields(value, path);
  if (!CRITERIA.FULL.some(({ topic, criterium }) => topic === value?.topic && criterium === value?.criterium)) {
    messages.push(`${path}.topic and criterium numbers must be a valid RGAA criterium combination`);
  }
  return messages;
}

export const BODIES = {
  signIn: { username: string, password: string },
  create: { pageElements: object(each(["multimedia", "form", "table", "frame"], boolean)), ...identity },
  update: { ...sheet, notes: optional(string), transverseElements: optional(list(string)), ...identity },
  notes: { notes: optional(string) },
  duplicate: { procedureName: string },
  statement: { ...sheet, ...each(PLAN_URLS, optional(url)) },
  results: { data: list(result) },
};

const holdsNul = (value) =>
  isString(value) ? value.includes("\0") : typeof value === "object" && value !== null && Object.values(value).some(holdsNul);

/** Throws Ara's 400, or the 500 that PostgreSQL causes by refusing a NUL character. Unknown fields are ignored. */
export function validate(rules, body) {
  const messages = fields(rules, body, "");
  if (messages.length > 0) throw new Refusal(400, messages);
  if (Object.keys(rules).some((name) => holdsNul(body[name]))) throw new Refusal(500, "a text holds a NUL character");
}
