// `scan --cache`: what is reused, and that a change to anything which decides a result defeats it.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";

import { PASSWORD, serveApp, USERNAME } from "../app/server.mjs";
import { AXE_ONLY, Harness, listen, named, patience } from "./harness.mjs";

const harness = new Harness();
after(() => harness.close());

const page = (body) => `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;
const FAR_DOWN = '<div style="height: 9000px"></div>';
const onScroll = (code) => `${FAR_DOWN}<script>addEventListener("scroll", () => ${code}, { once: true })</script>`;
const TYPES = { css: "text/css", js: "text/javascript", svg: "image/svg+xml", json: "application/json" };

/** Each edition of a file is as long as the others. */
const FILES = {
  css: (edition) => `p { color: ${edition ? "#bbb" : "#111"} }`,
  js: (edition) => `// ${edition}`,
  svg: (edition) => `<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="9" fill="#00${edition}"/></svg>`,
  json: (edition) => `{"stock": ${edition}}`,
  woff2: (edition) => `no font ${edition}`,
  html: (edition) => page(`<!-- ${edition} -->`),
};

/** One thing changes on each of these pages, and leaves its DOM as it was. */
const CHANGING = {
  "style sheet": '<link rel="stylesheet" href="/changing/a.css"><p>Open on Mondays</p>',
  "imported style sheet": '<style>@import "/changing/b.css";</style><p>Open on Tuesdays</p>',
  script: '<script src="/changing/a.js"></script>',
  module: '<script type="module">import "/changing/b.js"</script>',
  image: '<img alt="Our front door" src="/changing/a.svg">',
  background: '<p style="background: url(/changing/b.svg)">Open</p>',
  font: '<style>@font-face { font-family: own; src: url(/changing/a.woff2) }</style><p style="font-family: own">Open</p>',
  "API answer": '<script>fetch("/changing/a.json").then((answer) => answer.json())</script>',
  "answer to a POST": '<script>fetch("/changing/b.json", { method: "POST" }).then((answer) => answer.json())</script>',
  "redirected script": '<script src="/moved/changing/c.js"></script>',
  "script that was missing": '<script src="/arriving/a.js"></script>',
  "policy in a header": '<iframe title="Map" src="/policed/a.html"></iframe>',
  "header of an API answer": '<script>fetch("/counted/a.json").then((answer) => answer.json())</script>',
  "cookie that an answer sets": '<script src="/flagged/a.js"></script>',
  "frame of another site": '<iframe title="Map" src="OTHER/framed"></iframe>',
  "lazy image": `${FAR_DOWN}<img alt="Our back door" loading="lazy" width="9" height="9" src="/changing/c.svg">`,
  "negotiated image": `${FAR_DOWN}<img alt="Our yard" loading="lazy" width="9" height="9" src="/changing/negotiated.svg">`,
  "API answer after a scroll": onScroll('fetch("/changing/c.json").then((answer) => answer.json())'),
  "background at 320 px": "<style>@media (width < 400px) { h1 { background: url(/changing/d.svg) } }</style>",
};
const STEADY = {
  steady: '<link rel="stylesheet" href="/steady/a.css"><img src="/steady/a.svg"><img alt="" src="/none.png">',
  "with a beacon": "<script>navigator.sendBeacon(`/changing/a.json?${Math.random()}`)</script>",
};
const UNSURE = {
  "random text": '<p id="p"></p><script>p.textContent = Math.random()</script>',
  "random closed root":
    '<p id="p"></p><script>p.attachShadow({ mode: "closed" }).innerHTML = `<i title="${Math.random()}"></i>`</script>',
  "random rule": "<style></style><script>document.styleSheets[0].insertRule(`h1 { --n: ${Math.random()} }`)</script>",
  socket: "<script>new WebSocket(`ws://${location.host}/`)</script>",
  worker: '<script>new Worker("/steady/a.js")</script>',
  "POST after a scroll": onScroll('fetch("/steady/a.json", { method: "POST" }).then((answer) => answer.json())'),
};

async function serveShop() {
  const shop = { edition: 0, requests: [] };
  const bodies = { ...CHANGING, ...STEADY, ...UNSURE, framed: '<script src="/changing/d.js"></script>' };
  const { origin, close } = await listen((request, response) => {
    const path = decodeURIComponent(request.url.split("?")[0]);
    const [, folder, rest] = /^\/([^/]*)(.*)/.exec(path);
    const ending = rest.split(".")[1];
    shop.requests.push(`${request.method} ${path}`);
    if (folder === "moved") return response.writeHead(302, { location: rest }).end();
    // Headers that promise no change must not be believed.
    const headers = { "content-type": TYPES[ending] ?? "text/html", etag: '"1"', "cache-control": "max-age=999999" };
    if (folder === "policed" && shop.edition) headers["content-security-policy"] = "img-src 'none'";
    if (folder === "counted") headers["x-total-count"] = shop.edition;
    if (folder === "flagged") headers["set-cookie"] = `variant=${shop.edition}; path=/`;
    // Nor must what is new on each visit be taken for a change.
    headers["x-request-id"] = randomUUID();
    if (folder === "steady") headers["set-cookie"] = `visit=${randomUUID()}; path=/`;
    const isThere = folder === "arriving" ? shop.edition > 0 : ending in FILES;
    const body = isThere
      ? FILES[ending](folder === "changing" ? shop.edition : 0)
      : bodies[folder] && page(bodies[folder]);
    const variant = rest === "/negotiated.svg" && request.headers.accept?.includes("webp") ? " " : "";
    const other = origin.replace("127.0.0.1", "localhost");
    response.writeHead(body ? 200 : 404, headers).end(body && body.replace("OTHER", other) + variant);
  });
  harness.defer(close);
  return Object.assign(shop, { urlsOf: (pages) => Object.keys(pages).map((name) => `${origin}/${encodeURI(name)}`) });
}

async function scan(args, settings) {
  const { stdout, stderr } = await harness.command(["scan", ...args, "--format", "json"], settings);
  assert.ok(stdout, stderr);
  const report = JSON.parse(stdout);
  assert.equal(report.summary.failed, 0, stdout);
  const nameOf = ({ url }) => decodeURI(new URL(url).pathname.slice(1));
  const reused = report.pages.filter((one) => one.reused).map(nameOf);
  return { ...report, stderr, reused, named: (name) => report.pages.find((one) => nameOf(one) === name) };
}

async function entriesOf(cache) {
  const names = await readdir(join(cache, "a11yfarm-v1"));
  return names.filter((name) => name.endsWith(".gz")).map((name) => join(cache, "a11yfarm-v1", name));
}

test("a change to any one response defeats the cache, and so does a doubt", { timeout: 300_000 }, async () => {
  const [shop, cache] = [await serveShop(), await harness.folder()];
  const args = [...shop.urlsOf({ ...CHANGING, ...STEADY, ...UNSURE }), "--cache", cache];
  const first = await scan(args);
  assert.equal(first.summary.reused, 0);

  shop.requests.length = 0;
  const second = await scan(args);
  assert.deepEqual(second.reused, Object.keys({ ...CHANGING, ...STEADY }));
  assert.equal(second.summary.reused, second.reused.length);
  for (const name of second.reused) assert.deepEqual({ ...second.named(name), reused: false }, first.named(name));
  assert.deepEqual(named(second.named("steady").data), ['image-alt img[src="/steady/a.svg"]']);
  // The one that the full scan of that page sent. The cache sends none of its own.
  assert.equal(shop.requests.filter((request) => request === "POST /steady/a.json").length, 1);

  shop.edition = 1;
  const third = await scan(args);
  assert.deepEqual(third.reused, Object.keys(STEADY));
  assert.deepEqual(named(third.named("style sheet").data), ["color-contrast p"]);
});

test("other options and a damaged entry are misses, and the reports count the hits", patience, async () => {
  const [shop, cache] = [await serveShop(), await harness.folder()];
  const args = [shop.urlsOf(STEADY)[0], "--cache", cache];
  await scan(args, AXE_ONLY);
  const [entry] = await entriesOf(cache);
  for (const other of [
    ["--best-practices"],
    ["--viewport", "375"],
    ["--color-scheme", "dark"],
    ["--advanced-rules", "precise"],
  ]) {
    assert.deepEqual((await scan([...args, ...other], AXE_ONLY)).reused, [], other.join(" "));
  }

  const state = join(cache, "state.json");
  for (const [role, reused] of [
    ["administrator", 0],
    ["administrator", 1],
    ["contributor", 0],
  ]) {
    const origins = [{ origin: new URL(args[0]).origin, localStorage: [{ name: "role", value: role }] }];
    await writeFile(state, JSON.stringify({ cookies: [], origins }));
    assert.equal((await scan([...args, "--storage-state", state], AXE_ONLY)).summary.reused, reused, role);
  }

  const bytes = await readFile(entry);
  bytes[bytes.length >> 1] ^= 1;
  await writeFile(entry, bytes);
  const mended = await scan(args, AXE_ONLY);
  assert.deepEqual([mended.reused, mended.summary.findings], [[], 1]);
  const { code, stdout } = await harness.command(["scan", ...args], AXE_ONLY);
  assert.equal(code, 1);
  assert.match(stdout, /1 of 1 page scanned \(1 reused from the cache\), 0 failed, 1 finding/);

  const explored = await scan([...args, "--explore"], AXE_ONLY);
  assert.equal(explored.summary.reused, undefined);
  assert.match(explored.stderr, /--cache was of no use/);
  const refused = await harness.command(["scan", args[0], "--cache", entry]);
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /--cache: .* must be a folder that can be written/);
});

test("a folder's pages are reused, with their places in the source and their pictures", patience, async () => {
  const [root, cache] = [await harness.folder(), await harness.folder()];
  await mkdir(join(root, "site"));
  await writeFile(join(root, "site/a.html"), page("<button></button>"));
  await writeFile(join(root, "site/b.html"), page("<input>"));
  const html = join(root, "report.html");
  const args = [join(root, "site"), "--source-root", root, "--cache", cache, "--report", `html=${html}`];
  await scan(args, AXE_ONLY);
  await writeFile(join(root, "site/b.html"), `\n${page("<input>")}`);
  const again = await scan(args, AXE_ONLY);
  assert.deepEqual(again.reused, ["a"]);
  assert.deepEqual(
    again.pages.map(({ data: [{ location }] }) => `${location.file}:${location.line}`),
    ["site/a.html:1", "site/b.html:2"],
  );
  assert.ok(again.named("a").data[0].rect);
  assert.match(await readFile(html, "utf8"), /Reused from the cache: 1</);
  args[2] = join(root, "site");
  assert.equal((await scan(args, AXE_ONLY)).named("a").data[0].location.file, "a.html");
});

test("a crawl behind a login is reused under a new token, and the cache holds no secret", patience, async () => {
  const [app, cache] = [await serveApp({ build: "faulty" }), await harness.folder()];
  harness.defer(app.close);
  const { token } = await (
    await fetch(`${app.url}/api/login`, {
      method: "POST",
      body: JSON.stringify({ username: USERNAME, password: PASSWORD }),
    })
  ).json();
  const steps = [
    { action: "fill", selector: "#username", value: USERNAME },
    { action: "fill", selector: "#password", value: PASSWORD },
    { action: "click", selector: "button[type=submit]" },
  ];
  const [login, state] = [join(cache, "login.json"), join(cache, "state.json")];
  await writeFile(login, JSON.stringify({ url: `${app.url}/login`, steps }));
  await writeFile(
    state,
    JSON.stringify({ cookies: [], origins: [{ origin: app.url, localStorage: [{ name: "token", value: token }] }] }),
  );
  const args = ["--crawl", app.url, "--per-route", "1", "--cache", cache];
  const first = await scan([...args, "--storage-state", state], AXE_ONLY);

  for (const entry of await entriesOf(cache)) {
    assert.ok(!gunzipSync(await readFile(entry)).includes(token));
    assert.equal((await stat(entry)).mode & 0o777, 0o600);
  }
  const second = await scan([...args, "--login", login], AXE_ONLY);
  assert.ok(first.pages.length >= 4, JSON.stringify(first.pages.map(({ url }) => url)));
  assert.deepEqual(
    second.pages.map((one) => [one.url, one.reused, named(one.data)]),
    first.pages.map((one) => [one.url, true, named(one.data)]),
  );
});

test(
  "a secret that a page echoes stays out of the cache, and one that changes its look defeats it",
  patience,
  async () => {
    const secret = "k7Qp2Zx9-sesame-4Lm8";
    const site = await listen((request, response) => {
      const given = request.headers["x-key"];
      const body = `<style>[data-key^="dark"] { background: black }</style><button data-key="${given}"></button><img alt="" src="/pixel?key=${given}">`;
      response.writeHead(200, { "content-type": "text/html" }).end(page(body));
    });
    harness.defer(site.close);
    const cache = await harness.folder();
    await writeFile(join(cache, "args.json"), JSON.stringify({ headers: { "X-Key": secret } }));
    const args = [site.origin, "--args", join(cache, "args.json"), "--cache", cache];
    await scan(args, AXE_ONLY);
    const [entry] = await entriesOf(cache);
    const kept = gunzipSync(await readFile(entry));
    assert.ok(kept.includes("data-key") && !kept.includes(secret));
    assert.equal((await scan(args, AXE_ONLY)).summary.reused, 1);
    await writeFile(join(cache, "args.json"), JSON.stringify({ headers: { "X-Key": `dark-${secret}` } }));
    assert.equal((await scan(args, AXE_ONLY)).summary.reused, 0);
  },
);
