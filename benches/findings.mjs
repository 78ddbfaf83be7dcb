// Records findings and verdicts, and compares two recordings. See scripts/findings.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";

import { PASSWORD, ROUTES, serveApp, USERNAME } from "../tests/app/server.mjs";
import { Harness } from "../tests/clients/harness.mjs";
import { serveRealPages } from "../tests/clients/real-pages.mjs";

const USAGE = `usage: findings record FOLDER [--only scan|audit] [--site real|faulty|correct]... [-- flags of scan]
       findings compare BEFORE AFTER [--all]`;
const SITES = ["real", "faulty", "correct"];
const SHOWN_PER_GROUP = 8;

/** Resolves with the site's pages, and the flags that get into them. */
async function serve(harness, site) {
  if (site === "real") {
    const { urls, close } = await serveRealPages();
    harness.defer(close);
    return { urls, access: [] };
  }
  const { url, close } = await serveApp({ build: site });
  harness.defer(close);
  const login = join(await harness.folder(), "login.json");
  const steps = [
    { action: "fill", selector: "#username", value: USERNAME },
    { action: "fill", selector: "#password", value: PASSWORD },
    { action: "click", selector: "button[type=submit]" },
  ];
  await writeFile(login, JSON.stringify({ url: `${url}/login`, steps }));
  // A list and not a crawl, so that a change to the crawler changes nothing here.
  return { urls: ROUTES.map((route) => url + route), access: ["--login", login] };
}

const pinFinding = ({ rule, selector, fingerprint, isNeedsReview, confidence, summary, actIds, rgaaTests }) => ({
  rule,
  selector: selector.join(" >> "),
  fingerprint,
  needsReview: isNeedsReview,
  confidence,
  summary,
  actIds,
  rgaaTests,
});

const pinVerdict = ({ id, status, faults, questions }) => ({
  id,
  status,
  faults: faults.map(({ test, check, elements, omitted }) => ({ test, check, count: elements.length + omitted })),
  suspected: questions
    .filter(({ suspected }) => suspected)
    .map(({ test, material, omitted }) => ({ test, count: material.length + omitted })),
});

/** What is kept of a page of each command's report. */
const COMMANDS = {
  scan: ({ data = [] }) => ({ findings: data.map(pinFinding) }),
  audit: ({ criteria }) => ({ criteria: criteria.map(pinVerdict) }),
};

async function run(command, site, flags) {
  const harness = new Harness();
  try {
    const { urls, access } = await serve(harness, site);
    const { stdout, stderr } = await harness.command([command, ...urls, "--format", "json", ...access, ...flags]);
    if (!stdout) throw new Error(`${command} gave no report:\n${stderr}`);
    const { pages } = JSON.parse(stdout.replaceAll(/(?<=127\.0\.0\.1):\d+/g, ""));
    const pins = pages.map((page) => {
      const { error, messages = [], gaps = [] } = page;
      const path = new URL(page.url).pathname;
      if (error) console.error(`${path} was not scanned: ${error.message}`);
      return [path, { error: error?.code, messages, gaps, ...COMMANDS[command](page) }];
    });
    return Object.fromEntries(pins.sort(([one], [other]) => one.localeCompare(other)));
  } finally {
    await harness.close();
  }
}

async function record(folder, commands, sites, scanFlags) {
  await mkdir(folder, { recursive: true });
  for (const command of commands) {
    for (const site of sites) {
      const pages = await run(command, site, command === "scan" ? scanFlags : []);
      const file = join(folder, `${command}-${site}.json`);
      await writeFile(file, JSON.stringify(pages, null, 1) + "\n");
      console.error(`${file}: ${Object.keys(pages).length} pages`);
    }
  }
}

/** A page as a map of things that can come, go or change: each with its group, its label and its fields. */
function facts({ error, messages = [], gaps = [], findings = [], criteria = [] } = { error: "not recorded" }) {
  const all = new Map();
  const add = (group, label, fields = {}) => {
    // One element can have several findings of a rule.
    let key = `${group} ${label}`;
    while (all.has(key)) key += "'";
    all.set(key, { group, label, fields });
  };
  if (error) add("errors", error);
  for (const message of messages) add("messages", message);
  for (const gap of gaps) add("gaps", JSON.stringify(gap));
  for (const { rule, selector, ...fields } of findings) add(rule, selector, fields);
  for (const { id, status, faults, suspected } of criteria) {
    add(`RGAA ${id}`, "verdict", { status });
    for (const { test, check, count } of faults) add(`RGAA ${id}`, `fault ${test} ${check}`, { count });
    for (const { test, count } of suspected) add(`RGAA ${id}`, `suspected ${test}`, { count });
  }
  return all;
}

function* differences(before, after) {
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(key), after.get(key)];
    const { group, label, fields } = is ?? was;
    if (!was || !is) {
      const details = [fields.needsReview && "needs review", fields.confidence, fields.count].filter(Boolean);
      yield { group, sign: is ? "+" : "-", text: details.length > 0 ? `${label} (${details.join(", ")})` : label };
      continue;
    }
    const changes = Object.keys({ ...was.fields, ...fields })
      .filter((name) => !isDeepStrictEqual(was.fields[name], fields[name]))
      .map((name) => `${name} ${JSON.stringify(was.fields[name])} → ${JSON.stringify(fields[name])}`);
    if (changes.length > 0) yield { group, sign: "~", text: `${label}: ${changes.join("; ")}` };
  }
}

/** Prints the differences, and resolves with their number. */
async function compare(folders, limit) {
  const [before, after] = await Promise.all(folders.map((folder) => readdir(folder)));
  const names = [...new Set([...before, ...after])].filter((name) => /^(scan|audit)-\w+\.json$/.test(name));
  const common = names.filter((name) => before.includes(name) && after.includes(name));
  if (common.length === 0) throw new Error("the folders have no recording in common");

  const groups = new Map();
  for (const name of common) {
    const [was, is] = await Promise.all(folders.map(async (at) => JSON.parse(await readFile(join(at, name), "utf8"))));
    for (const path of Object.keys({ ...was, ...is })) {
      for (const { group, sign, text } of differences(facts(was[path]), facts(is[path]))) {
        if (!groups.has(group)) groups.set(group, []);
        groups.get(group).push(`${sign} ${name.replace(".json", "")} ${path}  ${text}`);
      }
    }
  }

  for (const group of [...groups.keys()].sort(new Intl.Collator("en", { numeric: true }).compare)) {
    const lines = groups.get(group);
    const bySign = ["-", "+", "~"].map((sign) => lines.filter((line) => line.startsWith(sign)));
    console.log(`${group}: ${bySign[0].length} gone, ${bySign[1].length} new, ${bySign[2].length} changed`);
    for (const same of bySign) {
      for (const line of same.slice(0, limit)) console.log(`  ${line}`);
      if (same.length > limit) console.log(`  ${same[0][0]} and ${same.length - limit} more; --all lists them`);
    }
  }
  const total = [...groups.values()].flat().length;
  console.log(`${total} differences in ${common.join(", ")}`);
  const alone = names.filter((name) => !common.includes(name));
  if (alone.length > 0) console.log(`In one folder only, and not compared: ${alone.join(", ")}`);
  return total;
}

async function main([action, ...args]) {
  if (action === "record") {
    const options = { only: { type: "string" }, site: { type: "string", multiple: true } };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [folder, ...scanFlags] = positionals;
    const [commands, sites] = [values.only ? [values.only] : Object.keys(COMMANDS), values.site ?? SITES];
    const isKnown = commands.every((name) => Object.hasOwn(COMMANDS, name)) && sites.every((name) => SITES.includes(name));
    if (folder && !folder.startsWith("-") && isKnown) return record(folder, commands, sites, scanFlags);
  } else if (action === "compare") {
    const { values, positionals } = parseArgs({ args, options: { all: { type: "boolean" } }, allowPositionals: true });
    if (positionals.length === 2) {
      process.exitCode = (await compare(positionals, values.all ? Infinity : SHOWN_PER_GROUP)) > 0 ? 1 : 0;
      return;
    }
  }
  throw new Error(`wrong usage\n${USAGE}`);
}

await main(process.argv.slice(2)).catch((error) => {
  console.error(`findings: ${error.message}`);
  process.exitCode = 2;
});
