// A tab of a running Chromium is scanned as it stands, and given back in working order.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, afterEach, before, it } from "node:test";

import { chromium } from "playwright-core";

import { answerOf, AXE_ONLY, Harness, listen, named } from "./harness.mjs";

const patience = { timeout: 200_000 };

const page = (title, body) => `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1>${body}</main></html>`;
const PAGES = {
  "/cart": page(
    "Cart",
    `<p><label>Note <input id="note"></label></p>
    <p><button id="open" onclick="panel.hidden = false">Details</button></p>
    <div id="panel" hidden><img id="inside" src="data:,"></div>
    <p><a id="next" href="/help">Help</a></p>
    <div style="height: 3000px"></div>
    <script>
      const globals = () => [setTimeout, setInterval, clearTimeout, requestAnimationFrame, WebSocket, fetch, open,
        XMLHttpRequest.prototype.send, history.pushState, HTMLFormElement.prototype.submit];
      const [own, seen] = [globals(), []];
      window.replaced = () => globals().flatMap((now, place) => (now === own[place] ? [] : own[place].name));
      window.takeInput = () => seen.splice(0);
      for (const type of ["keydown", "pointerdown", "click", "input"]) addEventListener(type, () => seen.push(type), true);
    </script>`,
  ),
  "/help": page("Help", '<img id="map" src="data:,">'),
  "/banner": page(
    "Banner",
    `<style>p { width: 20em; padding: 1em; margin: 3em 0 0 15em; color: white; }</style>
    <p id="strong" style="background: linear-gradient(#003, #036)">Free delivery on Fridays</p>
    <p id="weak" style="background: linear-gradient(#ccd, #bcd)">Free returns on Mondays</p>
    <div style="height: 1500px"></div>
    <p id="weak-below" style="background: linear-gradient(#dcc, #dcb)">Free wrapping on Sundays</p>`,
  ),
};

const harness = new Harness();
const visits = [];
let origin, browser, port;
before(async () => {
  const site = await listen((request, response) => {
    const path = request.url.split("?")[0];
    if (path in PAGES) visits.push(path);
    response.writeHead(path in PAGES ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(PAGES[path]);
  });
  harness.defer(site.close);
  origin = site.origin;

  const { stdout } = await harness.command(["doctor"]);
  const [, executablePath] = /^ok +browser +(.+?) \(/m.exec(stdout) ?? assert.fail(stdout);
  const profile = await harness.folder();
  // The scale is the screen's own, as on a laptop, and not an emulation that Playwright's session keeps up.
  const args = ["--remote-debugging-port=0", "--force-device-scale-factor=2", "--window-size=1000,700"];
  browser = await chromium.launchPersistentContext(profile, { executablePath, args, viewport: null });
  harness.defer(() => browser.close());
  [port] = (await readFile(join(profile, "DevToolsActivePort"), "utf8")).split("\n");
}, patience);
afterEach(() => Promise.all(browser.pages().filter((tab) => tab.url() !== "about:blank").map((tab) => tab.close())));
after(() => harness.close());

async function open(path) {
  const tab = await browser.newPage();
  await tab.goto(origin + path);
  return tab;
}

async function analyze(args, settings) {
  const { code, stdout, stderr } = await harness.command(["analyze", ...args, "--format", "json"], settings);
  assert.equal(code, 1, stdout + stderr);
  return JSON.parse(stdout);
}

const stateOf = (tab) =>
  tab.evaluate(`({ note: note.value, focus: document.activeElement.id, scrollY, innerWidth, innerHeight, devicePixelRatio,
    markup: document.documentElement.outerHTML, sheets: document.adoptedStyleSheets.length })`);

async function assertWorks(tab) {
  assert.deepEqual(await tab.evaluate("replaced()"), []);
  await tab.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done)))");
  await tab.click("#next");
  await tab.waitForURL(`${origin}/help`);
}

it("the open tab is scanned as it stands, with nothing pressed, and works afterwards", patience, async () => {
  const tab = await open("/cart");
  await tab.click("#open");
  await tab.fill("#note", "Ring twice");
  await tab.evaluate("scrollTo(0, 40), takeInput()");
  const [state, visited] = [await stateOf(tab), visits.length];

  const { data, pageUrl } = await analyze(["--attach", port]);
  assert.deepEqual([named(data), pageUrl], [["image-alt #inside"], `${origin}/cart`]);
  assert.deepEqual([await tab.evaluate("takeInput()"), visits.slice(visited)], [[], []]);
  assert.deepEqual(await stateOf(tab), state);
  await assertWorks(tab);
});

it("a guided test presses keys when asked, and gives the tab back", patience, async () => {
  const tab = await open("/cart");
  await tab.click("#open");
  await tab.evaluate("takeInput()");
  const { data } = await analyze(["--attach", `127.0.0.1:${port}`, "--igt-tools", "keyboard"], AXE_ONLY);
  const { status, igtElements, issues } = data.igt.keyboard;
  assert.deepEqual([status, issues, igtElements.flatMap(({ selector }) => selector)], ["complete", [], ["#note", "#open", "#next"]]);
  assert.deepEqual(new Set(await tab.evaluate("takeInput()")), new Set(["keydown"]));
  await assertWorks(tab);
});

it("over MCP, url picks one of several tabs, and since checks a fix in it", patience, async () => {
  const [cart, help] = [await open("/cart?token=not-for-the-model"), await open("/help")];
  const surroundings = await harness.surroundings({ ...AXE_ONLY, LOG_LEVEL: "warn" });
  const mcp = await harness.connect("2025-11-25", { ...surroundings, args: ["mcp", "--attach", port] });
  const call = (args) => mcp.call("analyze", args, patience);

  for (const [url, problem] of [[origin, /several tabs/], [`${origin}/absent`, /no tab/]]) {
    const { isError, content } = await call({ url });
    const { message } = JSON.parse(content[0].text).error ?? {};
    assert.ok(isError, content[0].text);
    assert.match(message, problem);
    assert.ok(message.includes(`${origin}/cart`) && message.includes(`${origin}/help`) && !message.includes("token"), message);
  }

  const opened = answerOf(await call({ url: "Cart", before: [{ action: "click", selector: 'role=button[name="Details"]' }] }));
  assert.deepEqual(named(opened.data), ["image-alt #inside"]);
  await assertWorks(cart);
  await cart.close();

  const found = answerOf(await call({ url: `${origin}/help` }));
  assert.deepEqual(named(found.data), ["image-alt #map"]);
  await help.evaluate('map.alt = "Map"');
  const { changes } = answerOf(await call({ url: "/help", since: found.jobId }));
  assert.deepEqual(changes, { new: 0, known: 0, fixed: 1, unchecked: 0 });

  await mcp.client.close();
  assert.equal(await help.title(), "Help");
});

it("on a screen of double density, text on a gradient is judged as in a normal scan", patience, async () => {
  const [tab, url] = [await open("/banner"), `${origin}/banner`];
  assert.equal(await tab.evaluate("devicePixelRatio"), 2);
  const rules = ["--rules", "advanced/text-contrast", "--rules", "color-contrast"];
  const [attached, normal] = await Promise.all([analyze(["--attach", port, url, ...rules]), analyze([url, ...rules])]);
  assert.deepEqual(named(normal.data), ["advanced/text-contrast #weak", "advanced/text-contrast #weak-below"]);
  assert.deepEqual([named(attached.data), attached.gaps], [named(normal.data), []]);
});

it("with nothing listening, it says how to start the browser", patience, async () => {
  const closed = await listen(() => {});
  await closed.close();
  const { code, stderr } = await harness.command(["analyze", "--attach", closed.origin]);
  assert.equal(code, 3, stderr);
  assert.match(stderr, /No browser can be attached.*--remote-debugging-port/s);
});
