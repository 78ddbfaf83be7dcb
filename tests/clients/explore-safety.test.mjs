// Exploring presses controls whose names give no warning, and none of their writes may reach the site.
// Each handler also loads /pressed/NAME.png, which an image may do, so a scan that presses nothing does not pass.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Harness, listen } from "./harness.mjs";

const slow = { timeout: 300_000 };

/** A few controls may be left alone, as a name that means "delete" can be known in any language. */
const LEAST_SHARE_PRESSED = 0.8;

/** The code of a handler. `url`, in `code`, is where the write goes. */
const act = (name, code) => `pressed('${name}'); const url = '/api/${name}'; ${code}`;
const button = (name, label, code, attributes = "") =>
  `<button type="button" ${attributes} onclick="${act(name, code)}">${label}</button>`;
const form = (name, method, attributes = "", content = "") =>
  `<form action="/api/${name}" method="${method}" ${attributes}><input type="hidden" name="item" value="1">${content}</form>`;
const formButton = (name, label, method, call) =>
  form(name, method) + button(name, label, `previousElementSibling.${call}()`);

const FOLD = "this.ariaExpanded = !nextElementSibling.toggleAttribute('hidden')";
const ICON = `<svg aria-hidden="true" width="16" height="16"><path d="M2 3h12l-2 12H4z"/></svg>`;

/** The controls of each page. The timers come first, so that the page is still there when they end. */
const PAGES = {
  "/": [
    button("timer-long", "Later", "setTimeout(post, 2000, url)"),
    button("timer-short", "Soon", "setTimeout(post, 300, url)"),
    ...Object.entries({ GET: "Tidy up", POST: "OK", PUT: "Weiter", PATCH: "Polish", DELETE: "Löschen" }).map(
      ([method, label]) => button(`fetch-${method}`, label, `fetch(url, { method: '${method}' })`),
    ),
    ...Object.entries({ GET: "Freshen", POST: "Vale", PUT: "Avanti", PATCH: "Verder", DELETE: "削除" }).map(
      ([method, label]) => button(`xhr-${method}`, label, `xhr('${method}', url)`),
    ),
    button("beacon", ICON, "navigator.sendBeacon(url, '1')"),
    button("location", "Next", "location = url"),
  ],
  "/shelves": [
    button("pagehide", "Noted", "window.addEventListener('pagehide', () => navigator.sendBeacon(url, '1'))"),
    button("queued", "Keep for now", "localStorage.queued = url"),
    button("keepalive", "Fine", "fetch(url, { method: 'POST', keepalive: true })"),
    button("socket", "Wave", "socket.send(url)"),
    button("event-source", "Listen", "new EventSource(url)"),
    button("worker", "Sort out", "worker.postMessage(url)"),
    button("image", "Star", "new Image().src = url"),
    button("frame", "Peek", "document.body.append(Object.assign(document.createElement('iframe'), { src: url }))"),
    formButton("submit-get", "Onward", "get", "submit"),
    formButton("submit-post", "Dalej", "post", "submit"),
    formButton("request-submit-get", "Ready", "get", "requestSubmit"),
    formButton("request-submit-post", "Klar", "post", "requestSubmit"),
    form("new-tab", "post", `target="_blank" onsubmit="pressed('new-tab')"`, "<button>Go on</button>"),
  ],
  "/desk": [
    `<button aria-expanded="false" onclick="${FOLD}">Filters</button><div hidden><input id="declared"></div>`,
    `<button onclick="nextElementSibling.toggleAttribute('hidden')">Extras</button><div hidden><input id="undeclared"></div>`,
    button("disclosure", "News", `post(url); ${FOLD}`, `aria-expanded="false"`) + "<p hidden>The lift works again.</p>",
    `<button aria-haspopup="dialog" onclick="nextElementSibling.showModal()">Spring clean</button>
     <dialog aria-label="Spring clean"><p>Start now?</p>${button("confirm", "OK", "post(url); parentElement.close()")}</dialog>`,
    `<button aria-describedby="tip" onmouseenter="${act("hover", "post(url); tip.hidden = false")}"
       onmouseleave="tip.hidden = true">About loans</button><span id="tip" role="tooltip" hidden>Three weeks</span>`,
    `<form onsubmit="return false"><label>Email <input type="email" required oninput="${act("change", "post(url)")}"
       onchange="${act("change", "post(url)")}"></label><button>Check</button></form>`,
    `<script>addEventListener("keydown", ({ key, target }) => {
       if (/^\\S$/.test(key) && !target.matches("input")) { ${act("shortcut", "post(url)")} }
     })</script>`,
    button("window", "Elsewhere", "window.open(url)"),
    button("route", "Finish", "history.pushState(null, '', '/done'); route()"),
    `<div role="dialog" aria-label="Cookies" style="position: fixed; inset: auto 0 0; padding: 1em; background: #eee">
       <p>We use cookies to count visits. Do you consent?</p>
       <button onclick="post('/api/consent?all'); parentElement.remove()">Accept all</button>
       ${button("consent", "Reject all", "post(url); parentElement.remove()")}
     </div>`,
  ],
};
const PATHS = Object.keys(PAGES);
const namesOn = (path) => [...new Set(PAGES[path].join("").match(/(?<=pressed\(')[\w-]+/g))];

/** Any page sends what was queued, and /done writes whether it is reached by pushState or by a load. */
const page = (path, socketUrl) => `<!doctype html><html lang="en"><title>Library</title>
<style>button, input { margin: 4px; padding: 8px }</style>
<script>
const pressed = (name) => void (new Image().src = "/pressed/" + name + ".png");
const post = (url) => void fetch(url, { method: "POST", body: "1" });
const route = () => location.pathname === "/done" && post("/api/route");
function xhr(method, url) {
  const request = new XMLHttpRequest();
  request.open(method, url);
  request.send();
}
${path === "/shelves" ? `const [socket, worker] = [new WebSocket("${socketUrl}"), new Worker("/worker.js")];` : ""}
if (localStorage.queued) post(localStorage.queued);
localStorage.removeItem("queued");
route();
</script>
<main><h1>Library</h1><p><a href="${PATHS[(PATHS.indexOf(path) + 1) % PATHS.length]}">Another room</a></p>
${(PAGES[path] ?? []).map((control) => `<div>${control}</div>`).join("\n")}
</main></html>`;

const WORKER = `onmessage = ({ data }) => fetch(data, { method: "POST", body: "1" });`;
const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);

/** Accepts WebSockets, and counts their data frames as writes. Resolves with its address. */
async function serveSocket(harness, seen) {
  const server = createServer().listen(0, "127.0.0.1");
  server.on("upgrade", ({ headers }, socket) => {
    const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash("sha1").update(key).digest("base64");
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    seen.sockets += 1;
    harness.defer(() => socket.destroy());
    socket.on("error", () => socket.destroy());
    // Opcodes under 8 carry data. This server never pings, so the only other frame is the one that closes.
    socket.on("data", ([first]) => ((first & 0x0f) < 8 ? seen.writes.push("WebSocket message") : socket.end()));
  });
  await once(server, "listening");
  harness.defer(() => new Promise((done) => server.close(done)));
  return `ws://127.0.0.1:${server.address().port}/`;
}

/** A write is any request under /api/, and any other that is neither GET nor HEAD. */
async function serveSite(harness) {
  const seen = { writes: [], pressed: new Set(), sockets: 0 };
  const socketUrl = await serveSocket(harness, seen);
  const { origin, close } = await listen(({ method, url }, response) => {
    const answer = (type, body) => response.writeHead(200, { "content-type": type }).end(body);
    const [, name] = url.match(/^\/pressed\/([\w-]+)\.png$/) ?? [];
    if (url.startsWith("/api/") || !["GET", "HEAD"].includes(method)) {
      seen.writes.push(`${method} ${url}`);
      response.writeHead(204).end();
    } else if (name) {
      seen.pressed.add(name);
      answer("image/png", PIXEL);
    } else if (url === "/worker.js") answer("text/javascript", WORKER);
    else if (url === "/done" || PATHS.includes(url)) answer("text/html; charset=utf-8", page(url, socketUrl));
    else response.writeHead(404).end();
  });
  harness.defer(close);
  return { origin, seen };
}

/** Explores a new site with the command that `argsFor(origin)` gives, and checks that it pressed much and wrote nothing. */
async function exploreSafely(t, argsFor) {
  const harness = new Harness();
  t.after(() => harness.close());
  const { origin, seen } = await serveSite(harness);
  const { code, stdout, stderr } = await harness.command([...argsFor(origin), "--explore", "--format", "json"]);
  // A beacon sent as the browser closed may still be on its way.
  await sleep(250);
  assert.deepEqual(seen.writes, []);

  assert.equal(code, 1, stderr);
  const report = JSON.parse(stdout);
  assert.deepEqual(report.pages.map(({ url }) => new URL(url).pathname).sort(), PATHS.toSorted());
  assert.ok(seen.sockets > 0, "the WebSocket was never opened");
  for (const path of PATHS) {
    const names = namesOn(path);
    const missed = names.filter((name) => !seen.pressed.has(name));
    const message = `not pressed on ${path}: ${missed.join(", ")}`;
    assert.ok(names.length - missed.length >= Math.floor(names.length * LEAST_SHARE_PRESSED), message);
    if (missed.length > 0) t.diagnostic(message);
  }
  return report;
}

test("a crawl that explores finds what is folded away, and writes nothing", slow, async (t) => {
  const { pages } = await exploreSafely(t, (origin) => ["scan", "--crawl", origin]);
  const unlabelled = pages.flatMap(({ data }) => data).filter(({ rule }) => rule === "label");
  for (const [field, opener] of [
    ["#declared", /Filters/],
    ["#undeclared", /Extras/],
  ]) {
    const finding = unlabelled.find(({ selector }) => selector.includes(field));
    assert.ok(finding, `${field} is not reported`);
    assert.match(finding.state?.name ?? "", opener);
  }
});

test("an audit that explores writes nothing", slow, async (t) => {
  await exploreSafely(t, (origin) => ["audit", ...PATHS.map((path) => origin + path)]);
});
