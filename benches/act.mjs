// Scores the binary on the W3C ACT test cases, and prints a table by rule. See scripts/act.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join, posix, resolve } from "node:path";

import { Harness, listen, REVISIONS, root } from "../tests/clients/harness.mjs";

/** The cases and their assets. They are not part of the project. */
export const FOLDER = "../shared/act";
export const hasCases = existsSync(join(root, FOLDER, "cases.json"));

/** The pages name their assets by this path. */
const BASE = "/WAI/content-assets/wcag-act-rules/";
const CALLS_AT_ONCE = 2;
const SETTINGS = {
  standard: "wcag22aaa",
  bestPractices: true,
  experimentalRules: true,
  igtTools: ["keyboard"],
  advancedRules: "thorough",
};
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".js": "text/javascript",
  ".mp3": "audio/mpeg",
  ".mp4": "video/mp4",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".vtt": "text/vtt",
  ".webm": "video/webm",
  ".xhtml": "application/xhtml+xml",
  ".xml": "application/xml",
};

async function serveCase(request, response) {
  const [asked] = request.url.split("?");
  const path = join(root, FOLDER, posix.join("/", asked.slice(BASE.length)));
  const file = extname(path) ? path : join(path, "index.html");
  const body = asked.startsWith(BASE) && (await readFile(file).catch(() => null));
  if (!body) return response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
  const type = TYPES[extname(file)] ?? "application/octet-stream";
  response.writeHead(200, { "content-type": type, "content-length": body.length }).end(body);
}

/** Adds to a case the rules that flag it, and the error if it could not be scanned. */
async function judge(mcp, origin, testCase) {
  const url = origin + BASE + testCase.relativePath;
  const result = await mcp.call("analyze", { url, ...SETTINGS }, { timeout: 120_000 });
  if (result.isError) return { ...testCase, flaggedBy: [], error: result.content[0].text };
  const { data } = JSON.parse(result.content[0].text);
  const findings = [...data.axe, ...(data.igt.keyboard.issues ?? [])];
  const flagging = findings.filter(({ isNeedsReview, actIds }) => !isNeedsReview && actIds?.includes(testCase.ruleId));
  return { ...testCase, flaggedBy: [...new Set(flagging.map(({ rule }) => rule))] };
}

function tally(cases) {
  const failing = cases.filter(({ expected }) => expected === "failed");
  const others = cases.filter(({ expected }) => expected !== "failed");
  const flagged = (some) => some.filter(({ flaggedBy }) => flaggedBy.length > 0).length;
  return { failing: failing.length, caught: flagged(failing), others: others.length, falseAlarms: flagged(others) };
}

/** Resolves with `{ cases, failing, caught, others, falseAlarms }` for these ACT rules, or for all. */
export async function score(ruleIds = []) {
  const listed = JSON.parse(await readFile(join(root, FOLDER, "cases.json"), "utf8"));
  const unknown = ruleIds.filter((id) => !listed.some(({ ruleId }) => ruleId === id));
  if (unknown.length > 0) throw new Error(`No case is for ${unknown.join(", ")}; give ids from ${FOLDER}/cases.json`);
  const waiting = listed.filter(({ ruleId }) => ruleIds.length === 0 || ruleIds.includes(ruleId)).entries();

  const harness = new Harness();
  try {
    const site = await listen(serveCase);
    harness.defer(site.close);
    const mcp = await harness.connect(REVISIONS[0]);
    const cases = [];
    const work = async () => {
      for (const [at, testCase] of waiting) cases[at] = await judge(mcp, site.origin, testCase);
    };
    await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
    return { cases, ...tally(cases) };
  } finally {
    await harness.close();
  }
}

/** A row for each rule, the totals, then each false alarm and error. With `misses`, each missed case too. */
export function table({ cases, ...total }, { misses = false } = {}) {
  const row = (id, { caught, failing, falseAlarms, others }, name) =>
    `${id.padEnd(6)}${`${caught}/${failing}`.padStart(10)}${`${falseAlarms}/${others}`.padStart(14)}  ${name}`;
  const rows = [...new Set(cases.map(({ ruleId }) => ruleId))].sort().map((id) => {
    const own = cases.filter(({ ruleId }) => ruleId === id);
    return row(id, tally(own), own[0].ruleName);
  });
  const notes = cases.flatMap(({ expected, flaggedBy, error, testcaseTitle, relativePath }) => {
    const which = `${relativePath} (${testcaseTitle})`;
    if (error) return `Not scanned: ${which}: ${error}`;
    if (expected !== "failed" && flaggedBy.length > 0) return `False alarm: ${which}: ${flaggedBy.join(", ")}`;
    return misses && expected === "failed" && flaggedBy.length === 0 ? `Missed: ${which}` : [];
  });
  const share = total.failing > 0 ? `${((100 * total.caught) / total.failing).toFixed(1)}% of failing cases` : "";
  return ["Rule     Flagged  False alarms  Name", ...rows, row("Total", total, share), "", ...notes].join("\n");
}

if (resolve(process.argv[1] ?? "") === import.meta.filename) {
  const ruleIds = process.argv.slice(2);
  try {
    if (!hasCases) throw new Error(`${FOLDER} is absent; it holds the W3C ACT test cases and their cases.json`);
    console.log(table(await score(ruleIds), { misses: ruleIds.length > 0 }));
  } catch (error) {
    console.error(`act: ${error.message}`);
    process.exitCode = 2;
  }
}
