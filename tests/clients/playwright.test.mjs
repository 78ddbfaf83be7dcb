// a11yfarm/playwright in a user's project, under Playwright's own test runner. The specs are in playwright/.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";

import { parse } from "smol-toml";

import { binary, Harness, patience, root, run } from "./harness.mjs";

const TIMES_OUT = "leaves nothing behind a test that times out";

const harness = new Harness();
after(() => harness.close());

/** A copy of the specs, with our package and Playwright in its node_modules. */
async function newProject() {
  const { stdout } = await harness.command(["doctor"]);
  const [, chromium] = /^ok +browser +(.+?) \(/m.exec(stdout) ?? assert.fail(stdout);
  const project = await harness.surroundings({ A11YFARM_BIN: binary, CHROMIUM: chromium, TMPDIR: await harness.folder() });
  const modules = join(project.cwd, "node_modules");
  fs.cpSync(join(import.meta.dirname, "playwright"), project.cwd, { recursive: true });
  fs.cpSync(join(root, "npm"), join(modules, "a11yfarm"), { recursive: true });
  for (const name of ["@playwright", "playwright-core"]) fs.symlinkSync(join(import.meta.dirname, "node_modules", name), join(modules, name));
  fs.symlinkSync(join(root, "node_modules/@types"), join(modules, "@types"));
  return project;
}

describe("a11yfarm/playwright", () => {
  let project, results;

  before(async () => {
    project = await newProject();
    const { stdout, stderr } = await run(process.execPath, ["node_modules/@playwright/test/cli.js", "test"], project);
    const { suites, errors } = JSON.parse(fs.readFileSync(join(project.cwd, "results.json")));
    assert.deepEqual(errors, [], stdout + stderr);
    results = new Map(suites.flatMap(({ specs }) => specs).map(({ title, tests }) => [title, tests[0].results[0]]));
  });

  test("the specs pass", async (context) => {
    for (const [title, { status, errors }] of results) {
      const why = errors.map(({ message }) => message).join("\n");
      await context.test(title, () => assert.equal(status, title === TIMES_OUT ? "timedOut" : "passed", why));
    }
  });

  test("each scan is attached to its test, as text and as JSON", () => {
    const { attachments } = results.get("finds the fault in a dialog, and the test goes on");
    const bodies = Object.fromEntries(attachments.map(({ name, body = "" }) => [name, Buffer.from(body, "base64").toString()]));
    assert.deepEqual(Object.keys(bodies), ["a11yfarm.txt", "a11yfarm.json", "a11yfarm-2.txt", "a11yfarm-2.json"]);
    assert.match(bodies["a11yfarm.txt"], /critical button-name[^]*#remove/);
    assert.equal(JSON.parse(bodies["a11yfarm.json"]).data[0].rule, "button-name");
  });

  test("no program and no file of arguments is left, even by the test that timed out", async () => {
    assert.ok(results.has(TIMES_OUT));
    const { stdout } = await run("ps", ["-A", "-ww", "-o", "args="]);
    assert.ok(!stdout.includes(join(project.env.TMPDIR, "a11yfarm-playwright-")), stdout);
    assert.deepEqual(fs.readdirSync(project.env.TMPDIR).filter((name) => name.startsWith("a11yfarm-playwright-")), []);
  });

  test("the specs compile against the types", patience, async () => {
    const { code, stdout } = await run(join(root, "node_modules/.bin/tsc"), ["--project", project.cwd]);
    assert.equal(code, 0, stdout);
  });

  test("scan works with playwright-core alone", patience, async () => {
    fs.unlinkSync(join(project.cwd, "node_modules/@playwright"));
    const script = `
      import { chromium } from "playwright-core";
      import { scan } from "a11yfarm/playwright";
      const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
      const page = await browser.newPage();
      await page.setContent("<input>");
      console.log((await scan(page, { rules: ["label"] })).data.map(({ rule }) => rule).join());
      await browser.close();`;
    const { stdout, stderr } = await run(process.execPath, ["--input-type=module", "--eval", script], project);
    assert.equal(stdout, "label\n", stderr);
  });
});

describe("the helper of a11yfarm/playwright", () => {
  const require = createRequire(join(root, "npm/playwright/"));

  test("says that another browser cannot be scanned", async () => {
    const browser = { browserType: () => ({ name: () => "firefox" }) };
    const page = { context: () => ({ browser: () => browser }), mainFrame() {}, isClosed: () => false };
    await assert.rejects(require("./index.cjs").scan(page), /open in firefox, and only Chromium/);
  });

  test("knows which rules the guided tests repeat", () => {
    const files = fs.readdirSync(join(root, "rules")).map((id) => join(root, "rules", id, "rule.toml"));
    const overlaps = files.filter(fs.existsSync).map((file) => [basename(dirname(file)), parse(fs.readFileSync(file, "utf8")).overlaps]);
    assert.deepEqual(require("./findings.cjs").OVERLAPS, Object.fromEntries(overlaps.filter(([, rules]) => rules)));
  });
});
