// A built site or one file, scanned by its path: findings name their line, and nothing else is served.
import assert from "node:assert/strict";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";

import { answerOf, AXE_ONLY, binary, Harness, run } from "./harness.mjs";

const patience = { timeout: 200_000 };

/** Its first line of content is line 3. */
const page = (...lines) =>
  ['<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title>', "<main><h1>Shop</h1>", ...lines, "</main></html>"].join("\n");
const image = (id) => `<img id="${id}" src="data:,">`;

const REQUESTS = {
  "/inside.txt": 200,
  "/link-in.txt": 200,
  "/.well-known/security.txt": 200,
  "/../outside.txt": 404,
  "/%2e%2e/outside.txt": 404,
  "/..%2foutside.txt": 404,
  "/%2e%2e%2foutside.txt": 404,
  "/..%5coutside.txt": 404,
  "/link-out.txt": 404,
  "/folder-out/outside.txt": 404,
  "/link-to-hidden.txt": 404,
  "/.env": 404,
  "/%2eenv": 404,
  "/.git/config": 404,
};

const FILES = {
  "outside.txt": "outside",
  "outside.html": page(image("outside")),
  "project/dist/index.html": page('<p><a href="about.html">About</a></p>', '<p><a href="/docs/index.html">Docs</a></p>', image("home")),
  "project/dist/about.html": `\uFEFF${page("<p>Café ☕</p>", "", `  ${image("windows")}`).replaceAll("\n", "\r\n")}`,
  "project/dist/docs/index.html": page(
    "<table>",
    `<tr><td>${image("cell")}</td></tr>`,
    "</table>",
    '<img class="twin" src="data:,">',
    '<img class="twin" src="data:,">',
    '<div id="slot"></div>',
    `<script>slot.innerHTML = '${image("added")}';</script>`,
  ),
  "project/dist/docs/été 1.html": page(
    '<link rel="stylesheet" href="../style.css">',
    "<style>",
    "  .faint { color: #bbb !important; }",
    "</style>",
    "<h2>Prices</h2>",
    '<p id="linked" class="note">Before tax</p>',
    '<p id="embedded" class="faint">After tax</p>',
  ),
  "project/dist/style.css": "p { color: #111; }\n\n.note {\n  margin: 0;\n  color: #aaa;\n}\n",
  "project/dist/.drafts/next.html": page(image("draft")),
  "project/app/index.html": page('<div id="view"></div><script src="/app.js"></script>'),
  "project/app/app.js": `view.innerHTML = {
    "/": '<p><a href="/cart">Cart</a></p>',
    "/cart": '<p><a href="/cart/pay">Pay</a></p>',
    "/cart/pay": '${image("card")}',
  }[location.pathname];`,
  "project/localhost/index.html": page(image("named-like-a-host")),
  "project/guarded/index.html": page(
    '<div id="answers"></div>',
    `<script>
      for (const path of ${JSON.stringify(Object.keys(REQUESTS))}) {
        const request = new XMLHttpRequest();
        request.open("GET", path, false);
        request.send();
        answers.insertAdjacentHTML("beforeend", \`<img src="data:," data-answer="\${path} \${request.status}">\`);
      }
    </script>`,
  ),
  "project/guarded/inside.txt": "inside",
  "project/guarded/.well-known/security.txt": "public",
  "project/guarded/.env": "hidden",
  "project/guarded/.git/config": "hidden",
  "project/outside.txt": "outside",
};
const LINKS = {
  "project/guarded/link-in.txt": "inside.txt",
  "project/guarded/link-out.txt": "../outside.txt",
  "project/guarded/folder-out": "..",
  "project/guarded/link-to-hidden.txt": ".env",
  "project/dist/elsewhere.html": "../../outside.html",
  "project/parent": "..",
};

const harness = new Harness(AXE_ONLY);
let top, surroundings;
before(async () => {
  const { cwd, env } = await harness.surroundings({ LOG_LEVEL: "warn" });
  [top, surroundings] = [cwd, { cwd: join(cwd, "project"), env }];
  for (const [name, content] of Object.entries(FILES)) {
    await mkdir(dirname(join(top, name)), { recursive: true });
    await writeFile(join(top, name), content);
  }
  for (const [name, target] of Object.entries(LINKS)) await symlink(target, join(top, name));
});
after(() => harness.close());

const command = (...args) => run(binary, args, surroundings);
const pathOf = ({ url }) => decodeURI(new URL(url).pathname);
const placeOf = ({ location }) => location && `${location.file}:${location.line}:${location.column}`;

async function json(...args) {
  const { code, stdout, stderr } = await command(...args, "--format", "json");
  assert.equal(code, 1, stderr);
  return JSON.parse(stdout);
}

describe("scan ./dist", () => {
  let pages, text;
  const report = (name) => readFile(join(top, name), "utf8");
  const findings = (part) => pages.flatMap(({ data }) => data).filter(({ source }) => source.includes(part));
  before(async () => {
    const outputs = ["json", "html", "sarif"].flatMap((format) => ["--report", `${format}=${join(top, `report.${format}`)}`]);
    const { code, stdout, stderr } = await command("scan", "./dist", ...outputs);
    assert.equal(code, 1, stderr);
    [text, { pages }] = [stdout, JSON.parse(await report("report.json"))];
  }, patience);

  it("scans each page once, at a clean address", () => {
    assert.deepEqual(pages.map(pathOf).sort(), ["/", "/about", "/docs/", "/docs/été 1"]);
  });

  it("counts lines as an editor does, with a byte order mark and CRLF too", () => {
    assert.deepEqual(findings('"home"').map(placeOf), ["dist/index.html:5:1"]);
    assert.deepEqual(findings('"windows"').map(placeOf), ["dist/about.html:5:3"]);
  });

  it("sees through an implied tbody, and tells twins apart", () => {
    assert.deepEqual(findings('"cell"').map(placeOf), ["dist/docs/index.html:4:9"]);
    assert.deepEqual(findings('"twin"').map(placeOf), ["dist/docs/index.html:6:1", "dist/docs/index.html:7:1"]);
  });

  it("gives what a script added a context, and no location", () => {
    assert.deepEqual(findings('"added"').map(({ location, context }) => [location, context.heading]), [[undefined, "Shop"]]);
  });

  it("names the rule that sets a weak colour, in a linked sheet or a style element", () => {
    const ruleOf = ({ colorRule }) => [colorRule.selector, colorRule.declaration, placeOf(colorRule)];
    assert.deepEqual(findings('"linked"').map(ruleOf), [[".note", "color: #aaa", "dist/style.css:5:3"]]);
    assert.deepEqual(findings('"embedded"').map(ruleOf), [[".faint", "color: #bbb !important", "dist/docs/été 1.html:5:12"]]);
  });

  it("shows location and context in text and HTML", async () => {
    for (const shown of [text, await report("report.html")]) {
      assert.match(shown, /dist\/docs\/été 1\.html:8:1/);
      assert.match(shown, /dist\/style\.css:5:3/);
      assert.match(shown, /in main, under \S+Prices/);
    }
  });

  it("annotates the file's line in SARIF", async () => {
    const { results } = JSON.parse(await report("report.sarif")).runs[0];
    const { locations, relatedLocations, properties } = results.find(({ message }) => message.text.includes("#linked"));
    const lineOf = ({ physicalLocation }) => [physicalLocation.artifactLocation.uri, physicalLocation.region.startLine];
    assert.deepEqual(locations.map(lineOf), [["dist/docs/%C3%A9t%C3%A9%201.html", 8]]);
    assert.deepEqual(relatedLocations.map(lineOf), [["dist/style.css", 5]]);
    assert.deepEqual([properties.context.landmark, properties.context.heading], ["main", "Prices"]);
  });
});

it("a single-page application is scanned on each of its routes", patience, async () => {
  const { pages } = await json("scan", "app");
  assert.deepEqual(pages.map((page) => [pathOf(page), page.data.length]).sort(), [["/", 0], ["/cart", 0], ["/cart/pay", 1]]);
});

it("analyze takes a file, and shows its line and context", patience, async () => {
  const { code, stdout, stderr } = await command("analyze", "dist/about.html");
  assert.equal(code, 1, stderr);
  assert.match(stdout, /dist\/about\.html:5:3/);
  assert.match(stdout, /in main, under "Shop"/);
});

it("a path that exists outranks a host's name, and one that does not is said to be missing", patience, async () => {
  assert.deepEqual((await json("analyze", "localhost")).data.map(placeOf), ["localhost/index.html:3:1"]);
  for (const args of [["analyze", "./missing.html"], ["scan", "./missing"]]) {
    const { code, stderr } = await command(...args);
    assert.equal(code, 2, stderr);
    assert.match(stderr, /no file or folder/);
  }
});

describe("over MCP", () => {
  let mcp;
  before(async () => {
    mcp = await harness.connect("2025-11-25", surroundings);
  }, patience);

  it("a page can read its own folder, but nothing outside or hidden", patience, async () => {
    const { data } = answerOf(await mcp.call("analyze", { url: "guarded/index.html", detail: "full" }, patience));
    const answers = data.map(({ source }) => source.match(/data-answer="(\S+) (\d+)"/)).map(([, path, status]) => [path, Number(status)]);
    assert.deepEqual(Object.fromEntries(answers), REQUESTS);
  });

  it("a colour is traced through a map that lacks its sources' text, as Sass writes it", patience, async () => {
    const files = {
      "site/index.html": page('<link rel="stylesheet" href="css/main.css"><p class="note">Pale words</p>'),
      "site/css/main.css": ".note {\n  color: #aaa;\n}\n/*# sourceMappingURL=main.css.map */",
      "site/css/main.css.map": JSON.stringify({ version: 3, sources: ["../../styles/main.scss"], names: [], mappings: "AACA;EACE" }),
      "styles/main.scss": "$pale: #aaa;\n.note {\n  color: $pale;\n}",
    };
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(surroundings.cwd, name)), { recursive: true });
      await writeFile(join(surroundings.cwd, name), content);
    }
    const { data } = answerOf(await mcp.call("analyze", { url: "site" }, patience));
    assert.deepEqual(data.map(({ colorRule }) => placeOf(colorRule)), ["styles/main.scss:3:3"]);
  });

  it("under a very large style sheet, a text of each look still gets its colour's rule", patience, async () => {
    const css = `.note { color: #aaa } .hint { color: #bbb } /* ${"filler ".repeat(300_000)} */`;
    const notes = '<p class="note">Pale words</p>'.repeat(40);
    await mkdir(join(surroundings.cwd, "large"));
    await writeFile(join(surroundings.cwd, "large/main.css"), css);
    await writeFile(join(surroundings.cwd, "large/index.html"), page('<link rel="stylesheet" href="main.css">', notes, '<p class="hint">Paler</p>'));
    const { data } = answerOf(await mcp.call("analyze", { url: "large", detail: "full" }, patience));
    const rules = data.flatMap(({ colorRule }) => colorRule?.selector ?? []);
    assert.deepEqual([data.length, rules], [41, [...Array(13).fill(".note"), ".hint"]]);
  });

  it("a file is scanned, mended and checked", patience, async () => {
    const file = join(surroundings.cwd, "draft.html");
    await writeFile(file, page(image("logo")));
    const found = answerOf(await mcp.call("scan_site", { urls: ["draft.html"] }, patience));
    assert.deepEqual(found.topRules.flatMap(({ places }) => places.map(placeOf)), ["draft.html:3:1"]);
    await writeFile(file, page('<img id="logo" src="data:," alt="Shop">'));
    const { changes } = answerOf(await mcp.call("analyze", { url: file, since: found.jobId }, patience));
    assert.deepEqual(changes, { new: 0, known: 0, fixed: 1, unchecked: 0 });
  });

  it("no path leads out of the source root", patience, async () => {
    for (const path of ["../outside.html", join(top, "outside.html"), "./parent/outside.html", "./dist/elsewhere.html", ".."]) {
      for (const [name, args] of [["analyze", { url: path }], ["scan_site", { urls: [path] }]]) {
        const { isError, content } = await mcp.call(name, args, patience);
        assert.ok(isError, `${name} took ${path}`);
        assert.match(content[0].text, /under the source root/);
      }
    }
  });
});
