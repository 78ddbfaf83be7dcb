// The sources of pages that teams already have: a Storybook, a .pa11yci file, a command that serves, a spreadsheet.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";

import { AXE_ONLY, binary, FAULTS, Harness, listen, named, patience, root } from "./harness.mjs";

const harness = new Harness();
let folder;
before(async () => {
  folder = await harness.folder();
});
after(() => harness.close());

async function file(name, content) {
  await writeFile(join(folder, name), content);
  return join(folder, name);
}

async function serve(handler) {
  const { origin, close } = await listen(handler);
  harness.defer(close);
  return origin;
}

const scan = (args, settings = AXE_ONLY) => harness.command(["scan", ...args], settings);

async function report(args, settings) {
  const ended = await scan([...args, "--format", "json"], settings);
  assert.ok(ended.stdout, ended.stderr);
  return { ...ended, ...JSON.parse(ended.stdout) };
}

const HTML = { "content-type": "text/html; charset=utf-8" };
const page = (title, body) =>
  `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1>${body}</main></html>`;
const image = (id) => `<img id="${id}" src="data:,">`;

describe("scan --storybook", () => {
  const BUILD = join(root, "tests/storybook/storybook-static");
  const TYPES = { ".html": "text/html", ".js": "text/javascript", ".json": "application/json", ".css": "text/css" };
  const storyOf = ({ url }) => new URL(url).searchParams.get("id");
  let whole, served, origin;
  before(async () => {
    origin = await serve(async ({ url }, response) => {
      const [, name] = /^\/design\/ui\/([^?]*)/.exec(url) ?? [];
      const content = name && (await readFile(join(BUILD, name)).catch(() => {}));
      response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(name ?? "")] ?? "text/plain" });
      response.end(content);
    });
    whole = await report(["--storybook", BUILD, "--best-practices"], {});
    served = await report(
      [
        ...["--storybook", `${origin}/design/ui/index.html?path=/story/button--labelled`, "--best-practices"],
        ...["--include", "*id=b*", "--exclude-url", "*broken--*"],
        ...["--baseline", await file("stories.json", whole.stdout)],
      ],
      {},
    );
  }, patience);

  it("finds each story's own faults, and none of the page around it", () => {
    const scanned = whole.pages.filter(({ status }) => status === "scanned");
    assert.deepEqual(Object.fromEntries(scanned.map((story) => [storyOf(story), named(story.data)])), {
      "button--labelled": [],
      "button--icon-only": ["button-name #icon-only"],
      "card--faint-text": ["color-contrast #faint"],
      "dialog--open": ["label #unlabelled"],
      "form--after-play": ["image-alt #after-play"],
      "loader--late": ["image-alt #late"],
      "empty--nothing": [],
    });
  });

  it("fails a broken story with its error, and exits with 3", () => {
    const failed = whole.pages.filter(({ status }) => status === "failed");
    assert.deepEqual([whole.code, failed.map(({ name }) => name)], [3, ["Broken: Throws"]]);
    assert.match(failed[0].error.message, /This story is broken on purpose/);
  });

  it("takes the address of a story under a path, and leaves out what --exclude-url names", () => {
    assert.deepEqual(served.pages.map(storyOf).sort(), ["button--icon-only", "button--labelled"]);
  });

  it("passes the folder's baseline when the same build is served under a path", () => {
    const { baseline } = served.summary;
    assert.deepEqual([served.code, baseline.new, baseline.known], [0, 0, 1], served.messages.join("\n"));
  });

  it("says what to give instead of an address that is no Storybook", patience, async () => {
    const { code, stdout, stderr } = await scan(["--storybook", `${origin}/blog/`]);
    assert.equal(code, 3, stderr);
    assert.match(stdout + stderr, /No stories were found at \S+\/blog\/: .*404.*running Storybook/s);
  });
});

describe("scan --pa11yci, with a login", () => {
  const PASSWORD = "open-sesame-4711";
  const FORM = `<form method="post" action="/login"><p><label>Name <input id="user" name="user"></label></p>
    <p><label>Password <input id="password" name="password" type="password"></label></p>
    <p><button id="send">Log in</button></p></form>`;
  let result, outputs;
  before(async () => {
    const origin = await serve(async (request, response) => {
      const { url, method, headers } = request;
      if (method === "POST" && (await text(request)) === `user=clerk&password=${PASSWORD}`) {
        response.writeHead(303, { "set-cookie": "session=granted; HttpOnly", location: "/desk" }).end();
      } else if (url === "/login") response.writeHead(200, HTML).end(page("Log in", FORM));
      else if (headers.cookie !== "session=granted") response.writeHead(302, { location: "/login" }).end();
      else response.writeHead(200, HTML).end(page(url, image(url.slice(1))));
    });
    const actions = [
      "set field #user to clerk",
      `set field #password to ${PASSWORD}`,
      "click element #send",
      "wait for path to not be /login",
      "wait for path to be /desk",
    ];
    const urls = [{ url: `${origin}/login`, actions }, `${origin}/orders`, { url: `${origin}/profile` }];
    const formats = ["text", "html", "sarif", "junit", "markdown", "earl"];
    result = await report(
      [
        ...["--pa11yci", await file("login.json", JSON.stringify({ urls }))],
        ...formats.flatMap((format) => ["--report", `${format}=${join(folder, `login.${format}`)}`]),
      ],
      { ...AXE_ONLY, LOG_LEVEL: "debug" },
    );
    outputs = await Promise.all(formats.map((format) => readFile(join(folder, `login.${format}`), "utf8")));
  }, patience);

  it("scans the private pages after the entry that logs in", () => {
    const found = result.pages.flatMap(({ data }) => named(data)).sort();
    assert.deepEqual([result.code, found], [1, ["image-alt #desk", "image-alt #orders", "image-alt #profile"]]);
  });

  it("shows the password in no report and no log", () => {
    for (const output of [result.stdout, result.stderr, ...outputs]) assert.ok(!output.includes(PASSWORD));
  });
});

describe("scan --pa11yci, from a file with a byte order mark and CRLF", () => {
  // Each page tells what it saw by the id of an image without a text alternative.
  const show = (id) => `document.body.insertAdjacentHTML("beforeend", \`${image(id)}\`)`;
  const PAGES = {
    "/form": `<p><label><input id="yes" type="checkbox"> Yes</label></p>
      <p><label><input id="no" type="checkbox" checked> No</label></p>
      <p><label>Note <input id="note" value="draft"></label></p>
      <p><label>Size <select id="size"><option value="s">Small<option value="l">Large</select></label></p>
      <p><button id="save">Save</button></p><p id="busy">Unsaved</p>
      <script>save.onclick = () => setTimeout(() => {
        ${show("saved-${yes.checked}-${no.checked}-${note.value.length}-${size.value}")};
        busy.remove();
        location.hash = "saved";
      }, 100);</script>`,
    "/start": image("start"),
    "/end": image("end"),
    "/parts": `${image("outside")}<div id="part">${image("inside")}<p class="ad">${image("ad")}</p>
      ${image("chat")}</div>`,
    "/ignored": `${image("ignored")}<p><input id="city"></p><p><button id="nameless"></button></p>`,
    "/size": `<script>${show("size-${innerWidth}-${innerHeight}")}</script>`,
  };
  let result;
  const at = (path) => result.pages.filter(({ url }) => new URL(url).pathname === path);
  const found = (path) => at(path).flatMap(({ data, error }) => error?.message ?? named(data));
  before(async () => {
    const origin = await serve(({ url, headers }, response) => {
      const body = PAGES[url] ?? image(`${headers.cookie}-${headers["x-team"]}`.replace(/\W+/g, "-"));
      response.writeHead(200, HTML).end(page(url, body));
    });
    const defaults = {
      viewport: { width: 900, height: 700 },
      headers: { Cookie: "a=1; b=2", "X-Team": "blue" },
      ignore: ["button-name", "WCAG2AA.Principle1.Guideline1_4.1_4_3.G18.Fail"],
      threshold: 5,
      colour: "blue",
    };
    const actions = [
      "check field #yes",
      "uncheck field #no",
      "clear field #note",
      "set field #size to l",
      "click element #save",
      "wait for fragment to be #saved",
      "wait for element #busy to be removed",
      "wait for element img to be added",
    ];
    const urls = [
      { url: `${origin}/form`, actions },
      { url: `${origin}/start`, actions: [`navigate to ${origin}/end`, "wait for element h1 to be visible"] },
      { url: `${origin}/parts`, rootElement: "#part", hideElements: ".ad, #chat", screenCapture: "parts.png" },
      { url: `${origin}/ignored`, ignore: ["image-alt"] },
      `${origin}/size`,
      { url: `${origin}/size`, viewport: { width: 400 } },
      `${origin}/headers`,
    ];
    const content = `\uFEFF${JSON.stringify({ defaults, urls }, null, 2).replaceAll("\n", "\r\n")}`;
    result = await report(["--pa11yci", await file(".pa11yci", content)]);
  }, patience);

  it("checks, unchecks, clears, selects, clicks and waits", () => {
    assert.deepEqual(found("/form"), ["image-alt #saved-true-false-0-l"]);
  });

  it("scans the page that an action navigates to", () => {
    assert.deepEqual(found("/start"), ["image-alt #end"]);
  });

  it("keeps to rootElement, less hideElements", () => {
    assert.deepEqual(found("/parts"), ["image-alt #inside"]);
  });

  it("ignores a rule everywhere by default, and one for its own address only", () => {
    const counted = (path) => named(at(path)[0].data.filter(({ waiver }) => !waiver));
    assert.deepEqual([counted("/ignored"), counted("/parts")], [["label #city"], ["image-alt #inside"]]);
  });

  it("scans two entries of one address, each at its viewport completed by the default", () => {
    assert.deepEqual(found("/size").sort(), ["image-alt #size-400-700", "image-alt #size-900-700"]);
  });

  it("sends the headers, Cookie included", () => {
    assert.deepEqual(found("/headers"), ["image-alt #a-1-b-2-blue"]);
  });

  it("names in the report all that it could not carry over, and nothing else", () => {
    assert.deepEqual(result.messages.flatMap((it) => /\.pa11yci: (.*) is not carried over: ./.exec(it)?.[1] ?? []), [
      "colour",
      'ignore "WCAG2AA.Principle1.Guideline1_4.1_4_3.G18.Fail"',
      "screenCapture",
      "threshold",
    ]);
  });
});

describe("scan --pa11yci, with a file that it cannot use", () => {
  async function refusal(name, content) {
    const { code, stderr } = await scan(["--pa11yci", await file(name, content)]);
    assert.equal(code, 2, stderr);
    return stderr;
  }

  it("says how to pipe in a script", async () => {
    assert.match(await refusal("pa11yci.js", "module.exports = {};"), /node -p .* \| a11yfarm scan --pa11yci -/);
  });

  it("names an unknown action by its place, since its text may hold a password", async () => {
    const urls = [{ url: "http://127.0.0.1:9/", actions: ["click #a", "type hunter2 into #password"] }];
    const said = await refusal("action.json", JSON.stringify({ urls }));
    assert.match(said, /urls\[0\]\.actions\[1\] is no action of pa11y, such as "click element/);
    assert.doesNotMatch(said, /hunter2/);
  });

  it("names the line at which JSON is broken", async () => {
    assert.match(await refusal("broken.json", '{\n  "urls": [,]\n}'), /--pa11yci.*JSON.*line 2/s);
  });
});

describe("scan --start", () => {
  // The server and its child each keep a connection to the test, which closes only when they end.
  const SERVER = `
    import { fork } from "node:child_process";
    import { createServer } from "node:http";
    import { connect } from "node:net";
    const [watcher, port] = process.argv.slice(2);
    connect(watcher, "127.0.0.1", () => process.send?.("up")).on("close", () => process.exit()).resume();
    const answer = (_, response) => response.writeHead(200, ${JSON.stringify(HTML)}).end('${page("Up", image("up"))}');
    const listen = () => createServer(answer).listen(port, "127.0.0.1");
    if (port) fork(process.argv[1], [watcher]).on("message", () => setTimeout(listen, 300));`;

  async function server() {
    const [sockets, endings, bothUp] = [[], [], new EventTarget()];
    const watcher = createServer((socket) => {
      endings.push(new Promise((done) => socket.on("close", done).on("error", done).resume()));
      if (sockets.push(socket) === 2) bothUp.dispatchEvent(new Event("up"));
    });
    await once(watcher.listen(0, "127.0.0.1"), "listening");
    harness.defer(() => [watcher.close(), ...sockets.map((socket) => socket.destroy())]);
    const { origin, close } = await listen();
    await close();
    const script = await file("server.mjs", SERVER);
    const command = `"${process.execPath}" "${script}" ${watcher.address().port} ${new URL(origin).port}`;
    const up = once(bothUp, "up");
    return { origin, command, up, ended: up.then(() => Promise.all(endings)) };
  }

  it("waits for a server that listens late, scans it, and ends it with its child", patience, async () => {
    const { origin, command, ended } = await server();
    const { code, pages } = await report([origin, "--start", command]);
    assert.deepEqual([code, named(pages[0].data)], [1, ["image-alt #up"]]);
    await ended;
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`ends the server and its child when it gets ${signal} itself`, patience, async () => {
      const [{ origin, command, up, ended }, site] = [await server(), await harness.site()];
      const [held, surroundings] = [site.hold(), await harness.surroundings(AXE_ONLY)];
      const child = spawn(binary, ["scan", origin, held.url, "--start", command], { ...surroundings, stdio: "ignore" });
      const closed = once(child, "close");
      harness.defer(() => child.kill());
      await Promise.all([up, held.asked]);
      child.kill(signal);
      await Promise.all([closed, ended]);
    });
  }

  it("exits with 3 and shows the last lines of a command that fails", patience, async () => {
    const { origin } = await server();
    const command = "seq -f 'line %g.' 40; echo 'No such module' >&2; exit 1";
    const { code, stderr } = await scan([origin, "--start", command]);
    assert.equal(code, 3, stderr);
    assert.match(stderr, /line 40\.\n.*No such module\n.*the command ended with/);
    assert.doesNotMatch(stderr, /line 1\./);
  });

  it("exits with 2, and starts nothing, if the address already answers", patience, async () => {
    const [{ clean }, mark] = [await harness.site(), join(folder, "started")];
    const { code, stderr } = await scan([clean, "--start", `touch "${mark}"`]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, /already answers .* leave --start out/);
    await assert.rejects(readFile(mark), { code: "ENOENT" });
  });
});

describe("scan --urls, with Excel's export in Windows-1252", () => {
  it("gives a page to each named row of one address, and keeps the accents", patience, async () => {
    const { faulty } = await harness.site();
    // Windows-1252 has œ and € where Latin-1 has the controls 9C and 80.
    const rows = `Nom;URL\r\nAccès réservé;${faulty}\r\nV\x9Cux à 5 \x80;${faulty}\r\n`;
    const { pages } = await report(["--urls", await file("pages.csv", Buffer.from(rows, "latin1"))]);
    assert.deepEqual(Object.fromEntries(pages.map(({ name, data }) => [name, named(data)])), {
      "Accès réservé": FAULTS,
      "Vœux à 5 €": FAULTS,
    });
  });
});
