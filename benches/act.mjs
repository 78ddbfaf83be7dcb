// Scores the binary on the W3C ACT test cases, and prints a table by rule. See scripts/act.
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { extname, join, posix, resolve } from "node:path";
import { parseArgs } from "node:util";

import { Harness, listen, REVISIONS } from "../tests/clients/harness.mjs";

/** The cases and their assets. They are not part of the project. */
const FOLDER = process.env.A11YFARM_ACT_DIR;
export const absence = !FOLDER && "A11YFARM_ACT_DIR does not name the W3C ACT test cases; see docs/accuracy.md";

const CHOSEN = join(import.meta.dirname, "act-cases.txt");
const EXPECTED = join(import.meta.dirname, "act-expected.txt");
const EXPECTED_HEADER = "# The cases of act-cases.txt that are not judged as the W3C labels them. Written by scripts/act --update.";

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

async function readLines(path) {
  return (await readFile(path, "utf8")).split("\n").filter((line) => line && !line.startsWith("#"));
}

async function readList() {
  // The W3C's own list, or an array of some of its entries.
  const path = ["testcases.json", "cases.json"].map((name) => join(FOLDER, name)).find(existsSync);
  if (!path) throw new Error(`${FOLDER} has no testcases.json; see docs/accuracy.md`);
  const list = JSON.parse(await readFile(path, "utf8"));
  return { path, listed: list.testcases ?? list };
}

/** The chosen cases, each with an `id` such as `674b10/4b0aaf07`, which starts its path under `testcases/`. */
async function readCases() {
  const { path, listed } = await readList();
  const idOf = ({ ruleId, relativePath }) => `${ruleId}/${posix.basename(relativePath).slice(0, 8)}`;
  const byId = new Map(listed.map((testCase) => [idOf(testCase), testCase]));

  const ids = (await readLines(CHOSEN)).flatMap((line) => {
    const [ruleId, ...starts] = line.split(" ");
    return starts.map((start) => `${ruleId}/${start}`);
  });
  const absent = ids.filter((id) => !byId.has(id));
  if (absent.length > 0) {
    throw new Error(`${path} lacks ${absent.length} cases, such as ${absent[0]}; docs/accuracy.md names the commit to use`);
  }
  return ids.map((id) => ({ ...byId.get(id), id }));
}

async function serveCase(request, response) {
  const [asked] = request.url.split("?");
  const path = join(FOLDER, posix.join("/", asked.slice(BASE.length)));
  const file = extname(path) ? path : join(path, "index.html");
  const body = asked.startsWith(BASE) && (await readFile(file).catch(() => null));
  if (!body) return response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
  const type = TYPES[extname(file)] ?? "application/octet-stream";
  response.writeHead(200, { "content-type": type, "content-length": body.length }).end(body);
}

/** Adds to a case the rules that flag it, and the error if it could not be scanned. */
async function judge(mcp, origin, testCase, settings) {
  const url = origin + BASE + testCase.relativePath;
  const result = await mcp.call("analyze", { url, detail: "full", ...settings }, { timeout: 120_000 });
  if (result.isError) return { ...testCase, flaggedBy: [], error: result.content[0].text };
  const { data } = JSON.parse(result.content[0].text);
  const findings = [...(data.axe ?? data), ...(data.igt?.keyboard.issues ?? [])];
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
export async function score(ruleIds = [], settings = SETTINGS) {
  const listed = await readCases();
  const unknown = ruleIds.filter((id) => !listed.some(({ ruleId }) => ruleId === id));
  if (unknown.length > 0) throw new Error(`No case is for ${unknown.join(", ")}; give ids from benches/act-cases.txt`);
  const waiting = listed.filter(({ ruleId }) => ruleIds.length === 0 || ruleIds.includes(ruleId)).entries();

  const harness = new Harness();
  try {
    const site = await listen(serveCase);
    harness.defer(site.close);
    const mcp = await harness.connect(REVISIONS[0]);
    const cases = [];
    const work = async () => {
      for (const [at, testCase] of waiting) cases[at] = await judge(mcp, site.origin, testCase, settings);
    };
    await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
    return { cases, ...tally(cases) };
  } finally {
    await harness.close();
  }
}

/** Scans the cases into one EARL report, which names them by the W3C's addresses. Resolves with how many it has. */
export async function writeEarl(file, ruleIds = []) {
  const cases = (await readList()).listed.filter(({ ruleId }) => ruleIds.length === 0 || ruleIds.includes(ruleId));
  if (cases.length === 0) throw new Error(`No case is for ${ruleIds.join(", ")}`);
  const harness = new Harness();
  try {
    const [site, folder] = await Promise.all([listen(serveCase), harness.folder()]);
    harness.defer(site.close);
    const [list, settings] = [join(folder, "cases.txt"), join(folder, "settings.json")];
    await writeFile(list, cases.map(({ relativePath }) => site.origin + BASE + relativePath).join("\n"));
    await writeFile(settings, JSON.stringify({ ...SETTINGS, needsReview: true, disableRules: ["advanced/title-repeated"] }));
    const { code, stdout, stderr } = await harness.command(["scan", "--urls", list, "--args", settings, "--format", "earl"]);
    if (code === 2 || !stdout) throw new Error(stderr);
    await writeFile(file, stdout.replaceAll(site.origin, "https://www.w3.org"));
    return cases.length;
  } finally {
    await harness.close();
  }
}

/** What is wrong with how a case was judged, if anything. */
function shortfall({ expected, flaggedBy, error }) {
  if (error) return "not-scanned";
  if (expected === "failed") return flaggedBy.length === 0 ? "missed" : undefined;
  return flaggedBy.length > 0 ? "false-alarm" : undefined;
}

function describe({ id, testcaseTitle, flaggedBy, error }) {
  return [`${id} (${testcaseTitle})`, error ?? flaggedBy.join(", ")].filter(Boolean).join(": ");
}

/** The expected shortfalls, by the case's id. */
async function readExpected() {
  return new Map(existsSync(EXPECTED) ? (await readLines(EXPECTED)).map((line) => line.split(" ")) : []);
}

/** A line for each of these cases that is judged better or worse than expected. */
export async function changes({ cases }) {
  const expected = await readExpected();
  return cases.flatMap((testCase) => {
    const [was, is] = [expected.get(testCase.id) ?? "right", shortfall(testCase) ?? "right"];
    return was === is ? [] : `Was ${was}, is ${is}: ${describe(testCase)}`;
  });
}

/** Keeps what is expected of the chosen cases that were not run. */
async function update({ cases }) {
  const expected = await readExpected();
  for (const testCase of cases) expected.set(testCase.id, shortfall(testCase));
  const lines = (await readCases()).filter(({ id }) => expected.get(id)).map(({ id }) => `${id} ${expected.get(id)}`);
  await writeFile(EXPECTED, [EXPECTED_HEADER, ...lines, ""].join("\n"));
}

/** A row for each rule, the totals, then each false alarm and error. With `misses`, each missed case too. */
function table({ cases, ...total }, { misses }) {
  const row = (id, { caught, failing, falseAlarms, others }, name) =>
    `${id.padEnd(6)}${`${caught}/${failing}`.padStart(10)}${`${falseAlarms}/${others}`.padStart(14)}  ${name}`;
  const rows = [...new Set(cases.map(({ ruleId }) => ruleId))].sort().map((id) => {
    const own = cases.filter(({ ruleId }) => ruleId === id);
    return row(id, tally(own), own[0].ruleName);
  });
  const notes = cases
    .filter((testCase) => shortfall(testCase) && (misses || shortfall(testCase) !== "missed"))
    .map((testCase) => `${shortfall(testCase)} ${describe(testCase)}`);
  const share = total.failing > 0 ? `${((100 * total.caught) / total.failing).toFixed(1)}% of failing cases` : "";
  return ["Rule     Flagged  False alarms  Name", ...rows, row("Total", total, share), "", ...notes].join("\n");
}

if (resolve(process.argv[1] ?? "") === import.meta.filename) {
  try {
    const options = { update: { type: "boolean" }, defaults: { type: "boolean" }, earl: { type: "string" } };
    const { values, positionals: ruleIds } = parseArgs({ options, allowPositionals: true });
    if (values.update && values.defaults) throw new Error("What is expected is for the widest settings: leave out --defaults");
    if (absence) throw new Error(absence);
    if (values.earl) {
      console.log(`${values.earl} has ${await writeEarl(values.earl, ruleIds)} cases.`);
      process.exit();
    }
    const result = await score(ruleIds, values.defaults ? {} : SETTINGS);
    const changed = values.defaults ? [] : await changes(result);
    console.log([table(result, { misses: ruleIds.length > 0 }), ...changed].join("\n"));
    if (values.update) await update(result);
    else if (changed.length > 0) process.exitCode = 1;
  } catch (error) {
    console.error(`act: ${error.message}`);
    process.exitCode = 2;
  }
}
