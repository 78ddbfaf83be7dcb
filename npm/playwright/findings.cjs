// Reads a report's findings, and tells which of them fail a test.

/** @import { Finding, GuidedFinding, MatcherOptions, Report } from "./index.js" */
/** @typedef {Finding | GuidedFinding} AnyFinding */
/** @typedef {NonNullable<MatcherOptions["failOn"]>} FailOn */

/** From the lowest bar to the highest, which no finding reaches. */
const LEVELS = ["any", "minor", "moderate", "serious", "critical", "none"];

/**
 * The `overlaps` of the guided tests' rules, as in their rule.toml.
 * @type {Record<string, string[] | undefined>}
 */
const OVERLAPS = {
  "aria-name-missing-incorrect": ["button-name", "link-name", "label", "select-name", "aria-dialog-name"],
  "aria-role-missing": ["advanced/control-markup"],
  "focus-indicator-missing": ["advanced/css-focus-visible"],
  "focus-on-hidden-item": ["advanced/css-focus-visible"],
};

/**
 * Each fault once, the worst first.
 * @param {Report} report
 * @returns {AnyFinding[]}
 */
function findingsOf({ data }) {
  const { axe, igt } = Array.isArray(data) ? { axe: data, igt: {} } : data;
  /** @type {AnyFinding[]} */
  const all = [...axe];
  for (const guided of Object.values(igt).flatMap((test) => test.issues ?? [])) {
    if (!all.some((known) => standsFor(known, guided))) all.push(guided);
  }
  return all.sort((one, other) => level(other) - level(one));
}

/**
 * @param {AnyFinding} known
 * @param {GuidedFinding} guided
 */
function standsFor(known, guided) {
  const isSameFault = known.rule === guided.rule || OVERLAPS[guided.rule]?.includes(known.rule);
  const isAsSure = !known.isNeedsReview || guided.isNeedsReview;
  return isSameFault && isAsSure && known.selector.join("\n") === guided.selector.join("\n");
}

/** @param {AnyFinding} finding */
function level({ impact }) {
  return LEVELS.indexOf(impact ?? "any");
}

/**
 * @param {Report} report
 * @param {FailOn} failOn
 */
function sortOut(report, failOn) {
  /** @type {Record<"failing" | "milder" | "toReview" | "waived", AnyFinding[]>} */
  const kinds = { failing: [], milder: [], toReview: [], waived: [] };
  for (const finding of findingsOf(report)) {
    if (typeof finding.waiver === "string") kinds.waived.push(finding);
    else if (finding.isNeedsReview) kinds.toReview.push(finding);
    else if (level(finding) < LEVELS.indexOf(failOn)) kinds.milder.push(finding);
    else kinds.failing.push(finding);
  }
  return kinds;
}

module.exports = { LEVELS, OVERLAPS, sortOut };
