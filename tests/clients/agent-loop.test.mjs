// An agent finds an application's faults, mends them from their locations alone, and checks, in few tokens.
import assert from "node:assert/strict";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import Ajv from "ajv";

import { PASSWORD, USERNAME, serveApp } from "../app/server.mjs";
import { answerOf, Harness, root } from "./harness.mjs";

const ROUTES = ["/", "/orders", "/orders/1001", "/customers/new", "/settings", "/reports"];
const MAX_TOKENS = 15_000;
/** A lower bound: the o200k tokenizer takes 3.5 characters of these answers for a token. */
const CHARACTERS_PER_TOKEN = 2.5;
const LINES_OFF = 3;

async function serveCopy(harness) {
  const folder = await harness.folder();
  for (const name of ["index.html", "faults.json", "public", "src"]) {
    await cp(join(root, "tests/app", name), join(folder, name), { recursive: true });
  }
  const app = await serveApp({ build: "faulty", development: true, folder });
  harness.defer(app.close);
  return { url: app.url, folder };
}

/** As `a11yfarm session --name` does. Resolves with the secret. */
async function saveLogin(stateFolder, name, origin) {
  const body = JSON.stringify({ username: USERNAME, password: PASSWORD });
  const { token } = await (await fetch(`${origin}/api/login`, { method: "POST", body })).json();
  const state = { cookies: [], origins: [{ origin, localStorage: [{ name: "token", value: token }] }] };
  await mkdir(join(stateFolder, "logins"));
  await writeFile(join(stateFolder, "logins", `${name}.json`), JSON.stringify(state));
  return token;
}

/** Switches off the planted fault that is nearest to a location, and resolves with its id. */
async function mendAt(folder, { file, line }) {
  const lines = (await readFile(join(folder, file), "utf8")).split("\n");
  const offsets = Array.from({ length: LINES_OFF + 1 }, (_, distance) => [distance, -distance]).flat();
  const index = offsets.map((offset) => line - 1 + offset).find((at) => lines[at]?.includes("planted("));
  assert.notEqual(index, undefined, `nothing is planted near ${file}:${line}`);
  const [call, id] = lines[index].match(/planted\("(.+?)"\)/);
  await writeFile(join(folder, file), lines.with(index, lines[index].replace(call, "false")).join("\n"));
  return id;
}

it("an agent mends every reported fault of the application within its budget", { timeout: 400_000 }, async (test) => {
  const harness = new Harness();
  test.after(() => harness.close());
  const { url, folder } = await serveCopy(harness);
  const surroundings = await harness.surroundings({ LOG_LEVEL: "warn" });
  const token = await saveLogin(surroundings.env.A11YFARM_STATE_DIR, "clerk", url);
  const mcp = await harness.connect("2025-11-25", { ...surroundings, args: ["mcp", "--source-root", folder] });

  let read = "";
  async function call(name, args) {
    const result = await mcp.call(name, args, { timeout: 200_000 });
    read += result.content.map(({ text }) => text).join("");
    return answerOf(result);
  }
  async function scan(more) {
    const answer = await call("scan_site", { urls: ROUTES.map((route) => url + route), storageState: "clerk", ...more });
    if (answer.summary) return answer;
    // On a busy machine the scan outlasts the call. How often that is polled says nothing of the answers' size.
    const { jobId } = answer;
    while (["queued", "running"].includes(answerOf(await mcp.call("get_job", { jobId })).state)) await pause(200);
    return call("export_scan", { jobId, format: "summary" });
  }

  const found = await scan();
  assert.deepEqual([found.summary.scanned, found.summary.failed, found.moreRules], [ROUTES.length, 0, 0]);
  // A scan that outlasts the call answers with its job alone, and the client checks that against the same schema.
  const ongoing = { ...answerOf(await mcp.call("get_job", { jobId: found.jobId })), next: "Poll get_job." };
  const [validator, { outputSchema }] = [new Ajv({ strict: false }), mcp.tools.find(({ name }) => name === "scan_site")];
  assert.ok(validator.validate(outputSchema, ongoing), validator.errorsText());
  const places = found.topRules.flatMap(({ places }) => places ?? []);

  const fixes = await call("remediate", { jobId: found.jobId, issues: places.map(({ fingerprint }) => ({ fingerprint })) });
  assert.deepEqual(
    fixes.data.map(({ id, status, location }) => [id, status, location]),
    places.map(({ fingerprint, location }) => [fingerprint, "ok", location]),
  );

  const mended = [];
  for (const { location } of places) mended.push(await mendAt(folder, location));
  assert.deepEqual(mended.sort(), [
    "chart-without-alt",
    "nameless-icon-button",
    "nameless-progress",
    "nameless-select",
    "no-focus-ring",
    "pale-note",
    "unlabelled-field",
    "unlabelled-switch",
  ]);

  // One title on every page has no element, and so no line: the agent looks for where titles are set.
  const titles = await call("list_findings", { jobId: found.jobId, rule: "advanced/title-repeated", pageSize: 1 });
  assert.deepEqual([titles.findings[0].issue.source, titles.nextPageToken], ["<title>Order Desk</title>", "1-0"]);
  const layout = (await readFile(join(folder, "src/layout/Page.jsx"), "utf8")).split("\n");
  await mendAt(folder, { file: "src/layout/Page.jsx", line: layout.findIndex((line) => line.includes("document.title")) + 1 });

  const checked = await scan({ since: found.jobId });
  assert.deepEqual(checked.changes, { new: 0, known: 0, fixed: found.summary.findings, unchecked: 0 });
  assert.deepEqual([checked.summary.scanned, checked.summary.findings, checked.topRules], [ROUTES.length, 0, []]);

  assert.ok(!read.includes(token));
  const tokens = Math.ceil(read.length / CHARACTERS_PER_TOKEN);
  test.diagnostic(`${found.summary.findings} findings mended with ${read.length} characters, at most ${tokens} tokens`);
  assert.ok(tokens < MAX_TOKENS, `${tokens} tokens`);

  // An edit that does not compile takes every fault off the page.
  await writeFile(join(folder, "src/pages/Dashboard.jsx"), "export const Dashboard = () => <main></mian>;");
  const broken = await mcp.call("analyze", { url, storageState: "clerk", since: found.jobId }, { timeout: 200_000 });
  const { error } = JSON.parse(broken.content[0].text);
  assert.equal(error.code, "blank_page");
  assert.match(error.message, /development server shows an error/);
});
