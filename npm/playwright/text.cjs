// Writes a report for people: in short for a failed assertion, and whole for the attachment.
const { sortOut } = require("./findings.cjs");

/** @import { AnyFinding, FailOn } from "./findings.cjs" */
/** @import { Gap, Report, SourceLocation } from "./index.js" */

const PLACES_IN_A_FAILURE = 5;
const QUOTE_LENGTH = 160;

/**
 * A page must not be able to command a terminal, start a line of its own, or reverse ours.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, " ");
}

/**
 * @param {Report} report
 * @param {FailOn} failOn
 */
function verdict(report, failOn) {
  const { failing, milder, toReview, waived } = sortOut(report, failOn);
  const bar = failOn === "any" ? "" : ` at or above "${failOn}"`;
  const others = Object.entries({ milder, "to review": toReview, waived })
    .filter(([, findings]) => findings.length > 0)
    .map(([kind, findings]) => `${findings.length} ${kind}`);
  return paragraphs([
    [`${count(failing.length, "accessibility finding")}${bar} on ${quote(report.pageUrl)}`],
    ...byRule(failing, { isShort: true }),
    others.length > 0 ? [`Not counted: ${others.join(", ")}.`] : [],
    ...caveats(report),
  ]);
}

/** @param {Report} report */
function wholeReport(report) {
  const { failing, toReview, waived } = sortOut(report, "any");
  /** @type {(title: string, findings: AnyFinding[]) => string[][]} */
  const section = (title, findings) => (findings.length > 0 ? [[title], ...byRule(findings, { isShort: false })] : []);
  return paragraphs([
    [`${count(failing.length, "accessibility finding")} on ${quote(report.pageUrl)} (${report.standard})`],
    ...byRule(failing, { isShort: false }),
    ...section("To review:", toReview),
    ...section("Waived:", waived),
    ...caveats(report),
  ]);
}

/**
 * One paragraph for each rule.
 * @param {AnyFinding[]} findings
 * @param {{ isShort: boolean }} form
 */
function byRule(findings, { isShort }) {
  const mostPlaces = isShort ? PLACES_IN_A_FAILURE : Infinity;
  return groups(findings, ({ rule }) => rule).map((ofRule) => {
    const [first] = ofRule;
    const [help, ...link] = "helpText" in first ? [first.helpText, first.helpUrl] : [first.help];
    const title = `${first.impact ?? "review"} ${first.rule}: ${help} (${count(ofRule.length, "element")})`;
    const places = groups(ofRule, placeKey);
    const shown = groups(places.slice(0, mostPlaces), ([{ summary }]) => summary);
    const lines = shown.flatMap((alike) => [...alike.flatMap((repeats) => place(repeats, isShort)), ...advice(alike[0][0].summary)]);
    const rest = places.slice(mostPlaces).flat().length;
    if (rest > 0) lines.push(`and ${rest} more, listed in the test's attachments`);
    return [title, ...indent([...lines, ...link])];
  });
}

/**
 * The elements that one line of source renders, or that have the same markup, take one mend.
 * @param {AnyFinding} finding
 */
function placeKey({ location, source, summary, waiver }) {
  return JSON.stringify([location?.line ? position(location) : [location?.file, source], summary, waiver]);
}

/**
 * @param {AnyFinding[]} repeats
 * @param {boolean} isShort
 */
function place([{ location, selector, source, context, colorRule, waiver }, ...others], isShort) {
  const path = selector.join(" >>> ");
  const where = location ? `${position(location)}${location.component ? ` in ${location.component}` : ""}: ${path}` : path;
  const surroundings = [
    context?.landmark && `in ${context.landmark}`,
    context?.heading && `under "${quote(context.heading)}"`,
    context?.text && `near "${quote(context.text)}"`,
  ];
  const details = [
    quote(source),
    surroundings.filter(Boolean).join(", "),
    colorRule && `colour from ${colorRule.selector} { ${colorRule.declaration} }${colorRule.location ? ` at ${position(colorRule.location)}` : ""}`,
    waiver && `waived: ${waiver}`,
    ...(isShort ? [] : others.map((other) => `also ${other.selector.join(" >>> ")}`)),
  ];
  return [others.length > 0 ? `${where} (and ${others.length} like it)` : where, ...indent(details)];
}

/** @param {SourceLocation} location */
function position({ file, line, column }) {
  return [file, line, column].filter(Boolean).join(":");
}

/**
 * axe-core indents the items of its lists.
 * @param {string} summary
 */
function advice(summary) {
  return summary.split("\n").filter(Boolean).map((line) => line.replace(/^ +/, "- "));
}

/**
 * No finding is not the same as no fault where the scan could not look.
 * @param {Report} report
 */
function caveats({ gaps = [], messages = [] }) {
  const notes = messages.filter((message) => !gaps.some((gap) => gap.message === message));
  /** @type {(title: string, lines: string[]) => string[]} */
  const list = (title, lines) => (lines.length > 0 ? [title, ...indent([...new Set(lines)])] : []);
  return [list("Not measured:", gaps.map(gapLine)), list("Notes:", notes)];
}

/** @param {Gap} gap */
function gapLine({ kind, message }) {
  return `${kind}: ${message}`;
}

/**
 * In the order in which each key first comes.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @returns {T[][]}
 */
function groups(items, keyOf) {
  const byKey = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key).push(item);
  }
  return [...byKey.values()];
}

/** @param {string} text */
function quote(text) {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.slice(0, QUOTE_LENGTH).join("") + (letters.length > QUOTE_LENGTH ? "…" : "");
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {(string | undefined)[]} lines Empty ones are dropped. */
function indent(lines) {
  return lines.filter(Boolean).map((line) => `  ${line}`);
}

/** @param {string[][]} blocks */
function paragraphs(blocks) {
  const filled = blocks.filter((lines) => lines.length > 0);
  return filled.map((lines) => lines.map(printable).join("\n")).join("\n\n");
}

module.exports = { printable, verdict, wholeReport };
