// `a11yfarm review` in Chromium, by keyboard. Each test goes on from the one before.
import assert from "node:assert/strict";
import { request } from "node:http";
import { after, before, it } from "node:test";

import { Rig } from "./ara/rig.mjs";
import { launch } from "./plain-axe.mjs";
import { serveTown } from "./town.mjs";

const patience = { timeout: 180_000 };
const rig = new Rig();
let review, url, jobId, page;
const errors = [];

async function start(...args) {
  review = await rig.start(["review", "--no-browser", ...args], /^http:\S+/);
  [url] = review.match;
  await page.goto(url);
  await ready();
}

const ready = () => page.locator("body:not([data-busy]) #title").waitFor();
const state = async () => (await fetch(`${url}state`)).json();
const questionOf = async (id) => (await state()).questions.find((question) => question.id === id);
const shownId = () => page.locator("#question").getAttribute("data-id");

/** Presses keys that save, and waits for the page to have shown that. */
async function save(keys) {
  await Promise.all([page.waitForResponse(/\/(answers|undo)/), page.keyboard.press(keys)]);
  await ready();
}

async function open(theme) {
  const { id } = (await state()).questions.find((question) => question.theme === theme && question.isOpen);
  await page.goto(`${url}#question=${id}`);
  await page.locator(`body:not([data-busy]) #question[data-id="${id}"]`).waitFor();
  return id;
}

before(async () => {
  await rig.open();
  const town = await serveTown();
  rig.defer(town.close);
  const { stdout } = await rig.command(["doctor"]);
  const browser = await launch(/^ok +browser +(.+?) \(/m.exec(stdout)[1]);
  rig.defer(() => browser.close());
  page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await start(`${town.origin}/`, `${town.origin}/contact.html`);
  jobId = review.lines.join("\n").match(/^job (\w+)/m)[1];
}, patience);
after(() => rig.close());

it("answers nobody who lacks its address, its host or its origin", async () => {
  const statusOf = (address, options) =>
    new Promise((resolve, reject) =>
      request(address, options, (response) => resolve(response.resume().statusCode))
        .on("error", reject)
        .end("{}"),
    );
  const attempts = [
    [new URL("/state", url), { method: "POST" }],
    [`${url}undo`, { method: "POST", headers: { host: "localhost" } }],
    [`${url}undo`, { method: "POST", headers: { origin: "http://127.0.0.1:9" } }],
    [`${url}undo`, { method: "POST" }],
  ];
  assert.deepEqual(await Promise.all(attempts.map((attempt) => statusOf(...attempt))), [404, 404, 404, 200]);
});

it("shows an image beside its alternative, takes a key for an answer, and undoes it", patience, async () => {
  const id = await open("worded-images");
  await page.waitForFunction(() => document.querySelector("#question img")?.naturalWidth > 300);
  assert.match(await page.locator("#question").innerText(), /La façade rénovée/);
  await save("c");
  assert.notEqual(await shownId(), id);
  assert.equal(await page.evaluate(() => document.activeElement.id), "title");
  assert.equal((await questionOf(id)).elements[0].answers[0].by, "person");
  await save("u");
  assert.equal((await questionOf(id)).isOpen, true);
});

it("files a fault by keyboard, which a kill does not lose and an agent does not replace", patience, async () => {
  const id = await open("worded-images");
  await page.keyboard.press("n");
  await page.keyboard.type("L’image montre un pont, pas la mairie.");
  await page.locator('#fault [name=criterion][value="1.3"]').focus();
  await page.keyboard.press("Space");
  await save("Control+Enter");
  await review.kill();

  const mcp = await rig.mcp();
  const answered = await mcp.json("answer_questions", { jobId, answers: [{ id, verdict: "COMPLIANT" }] });
  assert.deepEqual(answered.keptFromAPerson, [id]);
  await start("--job", jobId);
  assert.deepEqual([(await questionOf(id)).isOpen, (await state()).pages[0].statuses["1.3"]], [false, "NOT_COMPLIANT"]);
});

it(
  "has no fault that a11yfarm finds, on a question, the grid or the summary, in either language",
  patience,
  async () => {
    const { questions } = await state();
    const at = (theme) => `#question=${questions.find((question) => question.theme === theme).id}`;
    const addresses = [at("suspicions"), at("look"), `?locale=en${at("fields")}`, "#grid", "#summary"].map(
      (rest) => url + rest,
    );
    for (const address of addresses) {
      const { code, stdout } = await rig.command([
        "analyze",
        address,
        "--advanced-rules",
        "thorough",
        "--wait-for",
        "#title",
      ]);
      assert.equal(code, 0, stdout);
    }
  },
);

it("accepts proposals in bulk, the measured ones unless more are ticked", patience, async () => {
  const accept = async (tickAll) => {
    await page.getByRole("button", { name: "Accepter en lot" }).press("Enter");
    for (const box of tickAll ? await page.getByRole("checkbox", { name: /^Tout le thème/ }).all() : [])
      await box.check();
    await save("Control+Enter");
    return (await state()).questions.filter(({ isOpen }) => isOpen);
  };
  const left = await accept(false);
  assert.ok(left.length > 0 && left.every(({ proposal }) => proposal.basis !== "measured"));
  assert.deepEqual(await accept(true), []);
  await page.locator("#rate").waitFor();
  assert.match(await page.locator("#rate").innerText(), new RegExp(String((await state()).complianceRate)));
  assert.equal(rig.ara.requests.length, 0);
});

it("sends to Ara when asked", patience, async () => {
  await page.getByRole("button", { name: "Envoyer vers Ara" }).press("Enter");
  await page.locator("#send-name").fill("Brévanches");
  await page.locator("#send-auditor").fill("Auditrice");
  await page.locator("#send-email").fill("audit@example.org");
  await page.keyboard.press("Control+Enter");
  const editId = (await page.locator("#edit-id").innerText()).match(/[\w-]{21}/)[0];
  const results = rig.ara.call("GET", `/audits/${editId}/results`);
  const { transverseElementsPage } = rig.ara.call("GET", `/audits/${editId}`);
  assert.deepEqual(
    results.filter(({ status, pageId }) => status === "NOT_TESTED" && pageId !== transverseElementsPage.id),
    [],
  );
  assert.match(JSON.stringify(results), /montre un pont/);
  assert.deepEqual(errors, []);
});
