// What a crawl spends its pages on: a few of each route, no copies, links wherever they are, and what titles tell.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { AXE_ONLY, Harness, listen, patience } from "./harness.mjs";

const harness = new Harness();
after(() => harness.close());

const page = (title, { heading = title, canonical, body = "" } = {}) =>
  `<!doctype html><html lang="en"><title>${title}</title>` +
  (canonical ? `<link rel="canonical" href="${canonical}">` : "") +
  `<main><h1>${heading}</h1>${body}</main></html>`;
const links = (...paths) => paths.map((path) => `<p><a href="${path}">Go to ${path}</a></p>`).join("");
const each = (paths, content) => Object.fromEntries(paths.map((path) => [path, content(path)]));

/** Each path has its markup, or `{ to }` for a redirect. `pages` may change between runs. */
async function serve(pages) {
  const requests = [];
  const { origin, close } = await listen(({ url }, response) => {
    const found = pages[url];
    requests.push(url);
    if (found?.to) response.writeHead(302, { location: found.to }).end();
    else response.writeHead(found ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(found);
  });
  harness.defer(close);
  return { origin, requests };
}

async function crawl(start, args = [], settings = AXE_ONLY) {
  const { code, stdout, stderr } = await harness.command(
    ["scan", "--crawl", start, "--format", "json", ...args],
    settings,
  );
  assert.ok(stdout, stderr);
  return { code, text: stdout, ...JSON.parse(stdout) };
}

const pathOf = ({ url }) => url.slice(new URL(url).origin.length);
const scanned = ({ pages }, start = "/") =>
  pages
    .filter(({ status }) => status === "scanned")
    .map(pathOf)
    .filter((path) => path.startsWith(start))
    .sort();
const sampled = ({ messages }) =>
  messages.flatMap((text) => /route (\S+) was sampled: (\d+ of the \d+) .*--per-route/.exec(text)?.slice(1, 3) ?? []);

describe("a crawl of routes", () => {
  const four = (address) => [1, 2, 3, 4].map(address);
  const ORDERS = [...four((n) => `/orders/${n}`), "/orders/5"];
  const USERS = four((n) => `/users/3f2504e${n}-4f89-41d3-9a0c-0305e82c330${n}`);
  const ITEMS = four((n) => `/item?id=${n}`);
  const INVOICES = four((n) => `/invoices/${n}`);
  const DOCS = ["/docs/configure", "/docs/install", "/docs/upgrade", "/docs/usage"];
  let origin, report;
  before(async () => {
    ({ origin } = await serve({
      "/": page("Home", { body: links(...ORDERS, ...USERS, ...ITEMS, ...INVOICES, ...DOCS) }),
      "/latest": page("Latest", { body: links(...ORDERS.slice(0, 4)) }),
      ...each([...ORDERS, ...USERS, ...ITEMS, ...DOCS, ...INVOICES.map((path) => `${path}/`)], page),
      ...each(INVOICES, (path) => ({ to: `${path}/` })),
    }));
    report = await crawl(origin);
  }, patience);

  it("takes three pages of a route, whether a number, a UUID or a parameter names the record", () => {
    const counts = ["/orders/", "/users/", "/item?"].map((start) => scanned(report, start).length);
    assert.deepEqual(counts, [3, 3, 3]);
    assert.deepEqual([report.code, report.summary.partial], [0, false]);
  });

  it("says how many addresses of each route it found, and how many it visited", () => {
    assert.deepEqual(sampled(report), [
      ...["/invoices/ID", "3 of the 4"],
      ...["/item?id=ID", "3 of the 4"],
      ...["/orders/ID", "3 of the 5"],
      ...["/users/ID", "3 of the 4"],
    ]);
  });

  it("never samples pages that words name", () => {
    assert.deepEqual(scanned(report, "/docs/"), DOCS);
  });

  it("still scans three pages of a route that redirects to a trailing slash", () => {
    assert.equal(scanned(report, "/invoices/").length, 3);
  });

  it("takes one page with --per-route 1", patience, async () => {
    const one = await crawl(`${origin}/latest`, ["--per-route", "1"]);
    assert.equal(scanned(one, "/orders/").length, 1);
    assert.deepEqual(sampled(one), ["/orders/ID", "1 of the 4"]);
  });

  it("takes every page with --per-route 0, and tells of no sample", patience, async () => {
    const all = await crawl(`${origin}/latest`, ["--per-route", "0"]);
    assert.deepEqual(scanned(all, "/orders/"), ORDERS.slice(0, 4));
    assert.deepEqual(all.messages, []);
  });
});

describe("a crawl of pages that name a canonical address", () => {
  const LINKED = {
    "/hat": page("Hat", { canonical: "/hat" }),
    "/sale/hat": page("Hat", { canonical: "/hat" }),
    // Production is never contacted, so it need not exist.
    "/sale/scarf": page("Scarf", { canonical: "https://production.invalid/scarf" }),
    "/app/cart": page("Shop", { canonical: "/" }),
    "/app/help": page("Shop", { canonical: "/" }),
    "/list?page=2": page("List", { canonical: "/list" }),
    "/orphan": page("Orphan", { canonical: "/missing" }),
    "/loop": page("Loop", { canonical: "/back" }),
    "/gloves": page("Gloves", { canonical: "/hat" }),
  };
  let origin, report;
  before(async () => {
    ({ origin } = await serve({
      "/": page("Shop", { canonical: "/", body: links(...Object.keys(LINKED)) }),
      "/scarf": page("Scarf", { canonical: "https://production.invalid/scarf" }),
      "/list": page("List", { canonical: "/list" }),
      "/back": { to: "/loop" },
      ...LINKED,
    }));
    report = await crawl(origin);
  }, patience);

  it("skips each copy, with its reason", () => {
    assert.deepEqual(Object.fromEntries(report.skipped.map((it) => [pathOf(it), it.reason])), {
      "/sale/hat": `a copy of ${origin}/hat, its canonical address`,
      "/sale/scarf": `a copy of ${origin}/scarf, its canonical address`,
    });
    assert.deepEqual(scanned(report, "/sale/"), []);
  });

  it("scans the original once, and on this host when the copy names production's", () => {
    assert.deepEqual([...scanned(report, "/hat"), ...scanned(report, "/scarf")], ["/hat", "/scarf"]);
    assert.deepEqual(report.pages.filter(({ url }) => !url.startsWith(origin)), []);
  });

  for (const [kept, paths] of Object.entries({
    "the routes of an application that all name its root": ["/app/cart", "/app/help"],
    "the second page of a list that names the first": ["/list?page=2"],
    "a page whose canonical address is not found": ["/orphan"],
    "a page whose canonical address redirects back to it": ["/loop"],
    "a page whose canonical address has another title": ["/gloves"],
  })) {
    it(`keeps ${kept}`, () => {
      assert.deepEqual(paths.flatMap((path) => scanned(report, path)), paths);
    });
  }

  it("does not fail for a wrong canonical address", () => {
    assert.deepEqual([report.code, report.summary.failed], [0, 0]);
  });
});

describe("a crawl of links in frames and shadow roots", () => {
  const shadow = (mode) =>
    `<div id="${mode}-host"></div><script>
      document.getElementById("${mode}-host").attachShadow({ mode: "${mode}" }).innerHTML = '${links(`/in-${mode}`)}';
    </script>`;
  let site, report;
  before(async () => {
    site = await serve({
      "/": page("Home", { body: `<iframe title="Menu" src="/menu"></iframe>${shadow("open")}${shadow("closed")}` }),
      "/menu": `<!doctype html><html lang="en"><title>Menu</title>${links("/in-frame", "/asks")}<script>
        document.links[1].addEventListener("click", (event) => confirm("Sure?") || event.preventDefault());
      </script></html>`,
      ...each(["/in-frame", "/in-open", "/in-closed", "/asks"], page),
    });
    report = await crawl(site.origin, [], {});
  }, patience);

  it("follows those of a frame of the same origin, an open shadow root and a closed one", () => {
    assert.deepEqual(scanned(report, "/in-"), ["/in-closed", "/in-frame", "/in-open"]);
  });

  it("leaves alone a link in a frame that asks for confirmation, and says so", () => {
    assert.ok(!site.requests.includes("/asks"), "The link was followed.");
    assert.match(report.skipped.find((it) => pathOf(it) === "/asks").reason, /confirm/);
  });
});

describe("a crawl of pages that share a title", () => {
  const RULE = "advanced/title-repeated";
  const STEPS = ["/join/name", "/join/address", "/join/done"];
  const withRule = ({ pages }) =>
    pages.flatMap((it) => it.data.filter(({ rule }) => rule === RULE).map(({ baseline }) => [pathOf(it), baseline]));
  const notes = ({ messages }) => messages.flatMap((text) => /^\d+ pages have the same title, ".*"/.exec(text) ?? []);
  const acme = (heading, ...paths) => page("Acme", { heading, body: links(...paths) });
  let two, three, four;
  before(async () => {
    const [pages, folder] = [{ "/": acme("Welcome", "/prices"), "/prices": acme("Prices") }, await harness.folder()];
    const { origin } = await serve(pages);
    const against = async ({ text }, ...args) => {
      await writeFile(join(folder, "baseline.json"), text);
      return crawl(origin, ["--baseline", join(folder, "baseline.json"), "--rules", RULE, ...args], {});
    };
    two = await crawl(origin, ["--rules", RULE], {});
    Object.assign(pages, {
      "/": acme("Welcome", "/prices", "/team", ...STEPS),
      "/team": acme("Team"),
      ...each(STEPS, () => page("Club", { heading: "Become a member" })),
    });
    three = await against(two);
    Object.assign(pages, { "/team": acme("Team", "/jobs"), "/jobs": acme("Jobs") });
    four = await against(three, "--exclude-url", "/join/*");
  }, patience);

  it("says nothing of two pages", () => {
    assert.deepEqual([two.code, withRule(two), notes(two)], [0, [], []]);
  });

  it("gives a finding to each of three pages with different headings, and none to those with one heading", () => {
    assert.deepEqual(withRule(three).map(([path]) => path).sort(), ["/", "/prices", "/team"]);
  });

  it("has a note on each shared title", () => {
    assert.deepEqual(notes(three), ['3 pages have the same title, "Acme"', '3 pages have the same title, "Club"']);
  });

  it("blames only the third page, against a baseline from before it came", () => {
    assert.deepEqual(Object.fromEntries(withRule(three)), { "/": "known", "/prices": "known", "/team": "new" });
    assert.deepEqual([three.code, three.summary.baseline.new], [1, 1]);
  });

  it("blames only the fourth page, against a baseline that has the other three", () => {
    assert.deepEqual(withRule(four).filter(([, change]) => change !== "known"), [["/jobs", "new"]]);
  });
});
