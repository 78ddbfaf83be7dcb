// The main job on a React application whose login keeps its token in localStorage.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";

import { PASSWORD, USERNAME, serveApp } from "../app/server.mjs";
import { Harness, root } from "./harness.mjs";

const patience = { timeout: 400_000 };
const IN_HEADER = "advanced/css-focus-visible";
const ORDERS = Array.from({ length: 25 }, (_, index) => `/orders/${1001 + index}`);

async function open(test, build) {
  const harness = new Harness();
  test.after(() => harness.close());
  const app = await serveApp({ build });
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
    return { code, pages: JSON.parse(stdout).pages };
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
  const { code, pages } = await crawl(["--login", login], { PASSWORD });
  assert.deepEqual(Object.fromEntries(pages.map((page) => [pathOf(page), rulesOf(page)])), {
    "/": [IN_HEADER, "color-contrast", "image-alt"],
    "/orders": [IN_HEADER, "button-name"],
    "/customers/new": [IN_HEADER, "label"],
    ...Object.fromEntries(ORDERS.map((path) => [path, [IN_HEADER, "aria-progressbar-name"]])),
  });
  assert.equal(code, 1);
  assert.deepEqual(app.requests.filter((line) => !line.startsWith("GET") || line === "GET /bye"), ["POST /api/login"]);
  await assertShutOut(setting, [], {});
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

// Of the 25 orders, one will do.
const EXPLORING = ["--explore", "--exclude-url", "re:/orders/10(0[2-9]|[12])"];

it("exploring finds 22 of the planted faults with no step but the login, and sends nothing", patience, async (test) => {
  const { app, login, crawl } = await open(test, "faulty");
  const { pages } = await crawl(["--login", login, ...EXPLORING, "--color-scheme", "light,dark"], { PASSWORD });
  const isFound = ({ route, state, rule }) => {
    const isOnRoute = (page) => route === "*" || route === pathOf(page).replace(/\d+$/, ":id");
    const isInState = (page, issue) => (state === "dark" ? page.conditions && !issue.state : !state || issue.state);
    return pages.filter(isOnRoute).some((page) => page.data.some((issue) => issue.rule === rule && isInState(page, issue)));
  };
  const planted = JSON.parse(await readFile(join(root, "tests/app/faults.json"), "utf8"));
  const missed = planted.filter((fault) => !isFound(fault)).map(({ id }) => id);
  assert.deepEqual([planted.length, missed], [26, ["one-title", "status-by-colour", "false-heading", "silent-status"]]);
  assert.deepEqual(app.requests.filter((line) => !line.startsWith("GET") || line === "GET /bye"), ["POST /api/login"]);
});

it("exploring the correct build finds nothing, and leaves nothing out", patience, async (test) => {
  const { login, crawl } = await open(test, "correct");
  const { code, pages } = await crawl(["--login", login, ...EXPLORING], { PASSWORD });
  assert.deepEqual([code, pages.length, pages.flatMap(({ data, gaps }) => [...data, ...gaps])], [0, 6, []]);
});
