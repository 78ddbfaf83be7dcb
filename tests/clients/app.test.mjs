// The main job on a React application whose login keeps its token in localStorage.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";

import { PASSWORD, USERNAME, serveApp } from "../app/server.mjs";
import { Harness, root } from "./harness.mjs";

const patience = { timeout: 400_000 };
const IN_HEADER = "advanced/css-focus-visible";
const ON_EVERY_PAGE = [IN_HEADER, "advanced/title-repeated"];
const ORDERS = ["/orders/1001", "/orders/1002", "/orders/1003"];

async function open(test, build, edition) {
  const harness = new Harness();
  test.after(() => harness.close());
  const app = await serveApp({ build, edition });
  harness.defer(app.close);
  const login = join(await harness.folder(), "login.json");
  const steps = [
    { action: "fill", selector: "#username", value: USERNAME },
    { action: "fill", selector: "#password", value: "${PASSWORD}" },
    { action: "click", selector: "button[type=submit]" },
  ];
  await writeFile(login, JSON.stringify({ url: `${app.url}/login`, steps }));
  async function crawl(flags, settings) {
    const { code, stdout, stderr } = await harness.command(["scan", "--crawl", app.url, "--format", "json", ...flags], settings);
    assert.ok(stdout, stderr);
    assert.ok(!stdout.includes(PASSWORD));
    return { code, stdout, ...JSON.parse(stdout) };
  }
  return { harness, app, login, crawl };
}

const pathOf = ({ url }) => new URL(url).pathname;
const rulesOf = ({ data }) => [...new Set(data.filter((issue) => !issue.isNeedsReview).map(({ rule }) => rule))].sort();

async function assertShutOut({ crawl, login }, flags, settings) {
  const wrong = await crawl([...flags, "--login", login], { ...settings, PASSWORD: "not-the-one" });
  const none = await crawl(flags, settings);
  const ending = ({ code, pages }) => [code, ...pages.map(({ error }) => error?.code)];
  assert.deepEqual([ending(wrong), ending(none)], [[3, "login_failed"], [3, "login_required"]]);
}

it("a crawl logs in once, finds the planted faults of every private page, and acts on nothing", patience, async (test) => {
  const setting = await open(test, "faulty");
  const { app, login, crawl } = setting;
  const { code, pages, messages, stdout } = await crawl(["--login", login], { PASSWORD });
  assert.ok(messages.some((text) => text.startsWith("The route /orders/ID was sampled: 3 of the 25")), messages.join());
  assert.deepEqual(Object.fromEntries(pages.map((page) => [pathOf(page), rulesOf(page)])), {
    "/": [...ON_EVERY_PAGE, "color-contrast", "image-alt"],
    "/orders": [...ON_EVERY_PAGE, "button-name"],
    "/customers/new": [...ON_EVERY_PAGE, "label"],
    ...Object.fromEntries(ORDERS.map((path) => [path, [...ON_EVERY_PAGE, "aria-progressbar-name"]])),
  });
  assert.equal(code, 1);
  assert.deepEqual(app.requests.filter((line) => !line.startsWith("GET") || line === "GET /bye"), ["POST /api/login"]);
  await assertShutOut(setting, [], {});

  await test.test("and with other data, the application passes that baseline", async (test) => {
    const later = await open(test, "faulty", 1);
    const baseline = join(await later.harness.folder(), "baseline.json");
    await writeFile(baseline, stdout);
    const { code, pages, summary } = await later.crawl(["--login", later.login, "--baseline", baseline], { PASSWORD });
    assert.ok(pages.some((page) => pathOf(page) === "/orders/5001"));
    assert.deepEqual([code, summary.baseline.new, summary.baseline.fixed], [0, 0, 0]);
  });
});

it("through a farm, the correct build passes with a login and exits 3 without", patience, async (test) => {
  const setting = await open(test, "correct");
  const { harness, login, crawl } = setting;
  const services = await harness.services();
  const [gateway] = await Promise.all([harness.gateway(services), harness.worker(services)]);
  const farm = { AXE_SERVER_URL: gateway.url };
  const { code, pages } = await crawl(["--no-local", "--login", login, "--max-pages", "6"], { ...farm, PASSWORD });
  assert.deepEqual([code, pages.length, pages.flatMap(rulesOf)], [0, 6, []]);
  assert.ok(pages.every(({ url, pageUrl }) => url === pageUrl));
  await assertShutOut(setting, ["--no-local"], farm);
});

const EXPLORING = ["--explore", "--per-route", "1"];

it("exploring finds 23 of the planted faults with no step but the login, and sends nothing", patience, async (test) => {
  const { app, login, crawl } = await open(test, "faulty");
  const { pages } = await crawl(["--login", login, ...EXPLORING, "--color-scheme", "light,dark"], { PASSWORD });
  const isFound = ({ route, state, rule }) => {
    const isOnRoute = (page) => route === "*" || route === pathOf(page).replace(/\d+$/, ":id");
    const isInState = (page, issue) => (state === "dark" ? page.conditions && !issue.state : !state || issue.state);
    return pages.filter(isOnRoute).some((page) => page.data.some((issue) => issue.rule === rule && isInState(page, issue)));
  };
  const planted = JSON.parse(await readFile(join(root, "tests/app/faults.json"), "utf8"));
  const missed = planted.filter((fault) => !isFound(fault)).map(({ id }) => id);
  assert.deepEqual([planted.length, missed], [26, ["status-by-colour", "false-heading", "silent-status"]]);
  assert.deepEqual(app.requests.filter((line) => !line.startsWith("GET") || line === "GET /bye"), ["POST /api/login"]);
});

it("exploring the correct build finds nothing, and leaves nothing out", patience, async (test) => {
  const { login, crawl } = await open(test, "correct");
  const { code, pages } = await crawl(["--login", login, ...EXPLORING], { PASSWORD });
  assert.deepEqual([code, pages.length, pages.flatMap(({ data, gaps }) => [...data, ...gaps])], [0, 6, []]);
});
