// The reports of `scan`, read by validators, parsers and a browser that others wrote.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, before, it } from "node:test";
import { pathToFileURL } from "node:url";

import Ajv from "ajv";
import Ajv04 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { parse as parseJunit } from "junit2json";

import { AXE_ONLY, Harness, listen, patience, root } from "./harness.mjs";
import { launch } from "./plain-axe.mjs";

const load = createRequire(import.meta.url);
const FORMATS = ["text", "json", "sarif", "junit", "markdown", "html"];
const SCRIPT = "</script><script>document.title='run'</script>";
const TITLE = `${SCRIPT} ]]> <!-- &`;

const shopPage = (title, body) => `<!doctype html><html lang="en"><title>${title}</title>
  <header><img id="logo" src="data:," width="60" height="40"></header><main><h1>Shop</h1>${body}</main>`;
const button = () => `<p><button id="b-${randomUUID()}" style="padding: 1em"></button>`;
const fields = Array.from({ length: 7 }, (_, number) => `<p><input name="field-${number}">`).join("");
const OVER_A_GRADIENT = `<p style="background: linear-gradient(#fff, #eee)">Sale</p>`;

/** A site whose /cart has `state.buttons` faulty buttons, with new ids at each request. */
async function serveShop(state) {
  const pages = {
    "/cart": () => shopPage("Cart", Array.from({ length: state.buttons }, button).join("") + OVER_A_GRADIENT),
    "/form": () => shopPage("Address", state.mended ? "" : fields),
    "/odd": () =>
      shopPage(TITLE, `<div role="checkbox" tabindex="0">]]&gt; \x1b[2J<script>0 < 1 // ]]></script></div>`),
  };
  const server = await listen(({ url }, response) => {
    response
      .writeHead(pages[url] ? 200 : 404, { "content-type": "text/html; charset=utf-8" })
      .end(pages[url]?.() ?? "Gone");
  });
  harness.defer(server.close);
  return server.origin;
}

const harness = new Harness(AXE_ONLY);
let browser, first, second;

/** Scans once into every format. */
async function scan(origin, paths, ...args) {
  const folder = await harness.folder();
  const file = (format) => join(folder, `report.${format}`);
  const reports = FORMATS.flatMap((format) => ["--report", `${format}=${file(format)}`]);
  const urls = paths.map((path) => origin + path);
  const { code, stderr } = await harness.command(["scan", ...urls, "--needs-review", ...reports, ...args]);
  assert.notEqual(code, 2, stderr);
  const read = async (format) => [format, await readFile(file(format), "utf8")];
  return { code, file, ...Object.fromEntries(await Promise.all(FORMATS.map(read))) };
}

async function open(test, report, options) {
  const page = await browser.newPage(options);
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => request.url().startsWith("http") && troubles.push(request.url()));
  test.after(() => page.close());
  await page.goto(pathToFileURL(report.file("html")).href);
  return { page, troubles };
}

const shownRules = (page, standing = "open") =>
  page.locator(`[data-standing=${standing}] .rule:visible .reach code`).allTextContents();
const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

async function tabTo(page, locator) {
  for (let presses = 0; !(await hasFocus(locator)); presses++) {
    assert.ok(presses < 60, `Tab never reaches ${locator}`);
    await page.keyboard.press("Tab");
  }
}

function assertValid(Validator, schema, text) {
  // SARIF's schema has a pattern that is not valid with the Unicode flag.
  const validator = addFormats(new Validator({ strict: false, unicodeRegExp: false, logger: false }));
  assert.ok(validator.validate(schema, JSON.parse(text)), validator.errorsText());
}

before(
  async () => {
    first = await scan(await serveShop({ buttons: 1 }), ["/cart", "/form", "/odd", "/gone"]);
    const changed = await serveShop({ buttons: 2, mended: true });
    second = await scan(changed, ["/cart", "/form", "/odd"], "--baseline", first.file("json"), "--locale", "fr");
    const { stdout } = await harness.command(["doctor"]);
    const [, path] = /^ok +browser +(.+?) \(/m.exec(stdout) ?? assert.fail(stdout);
    browser = await launch(path);
    harness.defer(() => browser.close());
  },
  { timeout: 2 * patience.timeout },
);
after(() => harness.close());

it("JSON follows the published schema", () => {
  for (const { json } of [first, second]) assertValid(Ajv, load(join(root, "docs/report.schema.json")), json);
  const { summary, pages } = JSON.parse(first.json);
  assert.deepEqual([first.code, summary.scanned, summary.failed, summary.findings], [3, 3, 1, 12]);
  assert.equal(pages.find(({ url }) => url.endsWith("/odd")).title, TITLE);
});

it("SARIF follows the schema of OASIS", () => {
  const schema = load("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  for (const { sarif } of [first, second]) assertValid(Ajv04, schema, sarif);
  const [{ results, tool, invocations }] = JSON.parse(first.sarif).runs;
  assert.equal(results.filter(({ kind }) => kind === "fail").length, 12);
  for (const { ruleId, ruleIndex } of results) assert.equal(tool.driver.rules[ruleIndex].id, ruleId);
  assert.equal(invocations[0].executionSuccessful, true, "one failed page must not void the upload");
});

it("JUnit is read by junit2json, and by Chromium's strict XML parser", patience, async (test) => {
  const { failures, errors, testsuite } = await parseJunit(first.junit);
  assert.deepEqual([failures, errors], [6, 1]);
  assert.equal(testsuite.flatMap(({ testcase }) => testcase).filter(({ failure }) => failure).length, failures);
  const page = await browser.newPage();
  test.after(() => page.close());
  const read = await page.evaluate((text) => {
    const xml = new DOMParser().parseFromString(text, "application/xml");
    return { strays: xml.querySelectorAll("parsererror, script").length, text: xml.documentElement.textContent };
  }, first.junit);
  assert.equal(read.strays, 0);
  assert.ok(read.text.includes("<script>0 < 1 // ]]></script>"));
});

it("a page's markup stays text in a terminal, in Markdown and in SARIF", () => {
  for (const format of FORMATS) assert.ok(!first[format].includes("\x1b"), format);
  for (const format of ["text", "markdown", "sarif"]) assert.ok(first[format].includes("// ]]></script>"), format);
  assert.doesNotMatch(first.markdown.replace(/`[^`\n]*`/g, ""), /<script/);
});

it("a button with a random id is neither new nor fixed, even on another host", patience, async () => {
  const { code, json } = await scan(await serveShop({ buttons: 1 }), ["/cart"], "--baseline", first.file("json"));
  assert.deepEqual([code, JSON.parse(json).summary.baseline], [0, { new: 0, known: 2, fixed: 0, unchecked: 10 }]);
});

it("a second such button is new, whatever the language", () => {
  const { summary, pages } = JSON.parse(second.json);
  assert.deepEqual([second.code, summary.baseline], [1, { new: 1, known: 5, fixed: 7, unchecked: 0 }]);
  const added = pages.flatMap(({ data }) => data).filter(({ baseline }) => baseline === "new");
  assert.deepEqual(
    added.map(({ rule }) => rule),
    ["button-name"],
  );
});

it("the HTML report shows a page's script as text, and loads and runs nothing else", patience, async (test) => {
  const { page, troubles } = await open(test, first);
  await page.getByRole("button", { name: "/odd", exact: true }).waitFor();
  await page.getByText(TITLE, { exact: true }).waitFor();
  await page.locator("[data-rule=aria-required-attr]").evaluate((card) => (card.open = true));
  await page.locator(".source", { hasText: "<script>0 < 1 // ]]></script>" }).waitFor();
  assert.match(await page.title(), /^Accessibility report/);
  assert.deepEqual(troubles, []);
  await assert.rejects(page.addScriptTag({ content: "document.title = 'run'" }), /Content Security Policy/);
});

it("the HTML report counts once a fault that conditions share, and still shows it under each", patience, async (test) => {
  const report = await scan(await serveShop({ buttons: 1 }), ["/cart", "/form", "/odd"], "--color-scheme", "light,dark");
  const { page } = await open(test, report);
  const status = (text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
  await status("12 findings on 6 pages");
  await page.getByRole("combobox", { name: "Page" }).fill("(dark)");
  await status("12 findings on 3 pages");
});

it("the HTML report filters by impact, rule and page", patience, async (test) => {
  const { page } = await open(test, first);
  const status = (text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
  await status("12 findings on 3 pages");
  assert.deepEqual(await shownRules(page, "review"), ["color-contrast"]);
  await page.getByLabel("Critical").uncheck();
  await status("0 findings on 0 pages");
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await status("12 findings on 3 pages");
  await page.getByLabel("Rule", { exact: true }).selectOption("image-alt");
  await status("3 findings on 3 pages");
  await page.getByRole("button", { name: "/cart", exact: true }).click();
  await status("1 finding on 1 page");
  await page.getByLabel("Rule", { exact: true }).selectOption("");
  assert.deepEqual(await shownRules(page), ["image-alt", "button-name"]);
  await page.locator("#page").fill("addr");
  assert.deepEqual(await shownRules(page), ["label", "image-alt"]);
});

it("the HTML report works by keyboard alone", patience, async (test) => {
  const { page, troubles } = await open(test, first);
  const use = async (locator) => {
    await tabTo(page, locator);
    await page.keyboard.press("Enter");
  };
  await use(page.getByRole("link", { name: "Skip to the findings" }));
  assert.ok(await hasFocus(page.getByRole("heading", { name: "Findings" })));

  await use(page.getByText("6 more like it"));
  await use(page.getByRole("button", { name: "Show more repeats" }));
  assert.ok(await hasFocus(page.locator("[data-rule=label] .element").nth(6)));

  const logo = page.locator("[data-rule=image-alt]");
  await use(logo.locator("summary").first());
  assert.match(await logo.locator(".fix").textContent(), /alt="/);
  await use(logo.getByText("On 3 pages", { exact: true }));
  await logo.getByRole("link", { name: "/odd" }).waitFor();

  const picture = logo.getByRole("button", { name: "See it on the page" });
  await use(picture);
  const viewer = page.getByRole("dialog");
  // The logo is 60 by 40, inside the body's margin of 8. Its outline is 6 further out.
  await page.waitForFunction(() => {
    const pen = document.querySelector("dialog canvas").getContext("2d");
    return String(pen.getImageData(74, 28, 1, 1).data) === "224,18,74,255";
  });
  await page.keyboard.press("Escape");
  await viewer.waitFor({ state: "hidden" });
  assert.ok(await hasFocus(picture));
  assert.deepEqual(troubles, []);
});

it("the French report shows the changes, and fits a phone with every rule open", patience, async (test) => {
  const { page } = await open(test, second, { viewport: { width: 320, height: 640 } });
  assert.deepEqual(await page.locator(".changes li").allTextContents(), ["1 nouvelle", "7 corrigées", "5 connues"]);
  assert.deepEqual([await shownRules(page), await shownRules(page, "fixed")], [["button-name"], ["label"]]);
  await page.locator(".rule").evaluateAll((cards) => cards.forEach((card) => (card.open = true)));
  await page.locator("[data-standing=fixed] .element").first().waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

it("a11yfarm finds no fault in its own report", { timeout: 3 * patience.timeout }, async () => {
  const unfolded = (html) => html.replaceAll('<details class="rule', '<details open class="rule');
  const reports = { "/en": unfolded(first.html), "/fr": unfolded(second.html) };
  const { origin, close } = await listen(({ url }, response) => {
    response.writeHead(reports[url] ? 200 : 404, { "content-type": "text/html" }).end(reports[url]);
  });
  harness.defer(close);
  for (const [path, viewport] of [
    ["/en", "1280x900"],
    ["/fr", "375x812"],
  ]) {
    const args = ["scan", origin + path, "--viewport", viewport, "--best-practices", "--format", "text"];
    const { code, stdout, stderr } = await harness.command(args, { AXE_ADVANCED_RULES: "thorough" });
    assert.equal(code, 0, stdout + stderr);
  }
});
