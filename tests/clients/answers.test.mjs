// What an agent gets over MCP: answers that fit, the rest on demand, and the check of a fix.
import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { answerOf, AXE_ONLY, binary, Harness, listen, named, run } from "./harness.mjs";

const patience = { timeout: 200_000 };
const BUDGET = 24_000;

const page = (body) => `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("\n");
const image = (id) => `<img id="${id}" src="data:,">`;
const button = (id, kind = "star") => `<p><button id="${id}" class="${kind}" style="padding: 1em"></button></p>`;
const field = (id) => `<p><input id="${id}"></p>`;

/** Markup that breaks a rule, given the attributes to carry. */
const BREAKS = {
  "aria-allowed-attr": (more) => `<p aria-checked="true" ${more}>Text</p>`,
  "aria-command-name": (more) => `<div role="button" tabindex="0" ${more}></div>`,
  "aria-hidden-focus": (more) => `<div aria-hidden="true" ${more}><a href="/">Home</a></div>`,
  "aria-input-field-name": (more) => `<div role="textbox" ${more}></div>`,
  "aria-meter-name": (more) => `<div role="meter" aria-valuenow="1" ${more}></div>`,
  "aria-progressbar-name": (more) => `<div role="progressbar" ${more}></div>`,
  "aria-required-attr": (more) => `<div role="heading" ${more}>Text</div>`,
  "aria-required-children": (more) => `<div role="tablist" ${more}><a href="/">Home</a></div>`,
  "aria-required-parent": (more) => `<div role="listitem" ${more}>Text</div>`,
  "aria-roles": (more) => `<div role="nonsense" ${more}>Text</div>`,
  "aria-toggle-field-name": (more) => `<div role="checkbox" aria-checked="true" ${more}></div>`,
  "aria-tooltip-name": (more) => `<div role="tooltip" ${more}></div>`,
  "aria-valid-attr": (more) => `<p aria-nonsense="1" ${more}>Text</p>`,
  "aria-valid-attr-value": (more) => `<p aria-live="loud" ${more}>Text</p>`,
  "autocomplete-valid": (more) => `<input aria-label="Town" autocomplete="nonsense" ${more}>`,
  "button-name": (more) => `<button ${more}></button>`,
  "color-contrast": (more) => `<p style="color: #bbb" ${more}>Text</p>`,
  "definition-list": (more) => `<dl ${more}><p>Text</p></dl>`,
  dlitem: (more) => `<dt ${more}>Text</dt>`,
  "image-alt": (more) => `<img src="data:," ${more}>`,
  "input-button-name": (more) => `<input type="button" ${more}>`,
  "input-image-alt": (more) => `<input type="image" src="data:," ${more}>`,
  label: (more) => `<input ${more}>`,
  "link-name": (more) => `<a href="/" ${more}></a>`,
  list: (more) => `<ul ${more}><p>Text</p></ul>`,
  listitem: (more) => `<li ${more}>Text</li>`,
  "nested-interactive": (more) => `<div role="button" ${more}><a href="/">Home</a></div>`,
  "role-img-alt": (more) => `<div role="img" ${more}></div>`,
  "select-name": (more) => `<select ${more}><option>One</select>`,
  "svg-img-alt": (more) => `<svg role="img" width="9" height="9" ${more}></svg>`,
  "valid-lang": (more) => `<p lang="nonsense" ${more}>Text</p>`,
};
const heavy = (id) => `id="${id}" data-state="${"é&quot;x".repeat(800)}"`;
const everyBreak = (make) => Object.entries(BREAKS).map(([rule, markup]) => `<div>${make(rule, markup)}</div>`).join("");

const TABLE = { "button-name": 45, "image-alt": 20, label: 1 };
const pages = new Map([
  ["/small", page(image("logo") + button("go") + field("city"))],
  ["/other", page(image("logo"))],
  [
    "/table",
    page(
      times(40, (row) => button(`star-${row}`)) +
        times(5, (row) => button(`bin-${row}`, "bin")) +
        times(20, (row) => image(`photo-${row}`)) +
        field("search"),
    ),
  ],
  ["/controls", page(times(40, (row) => button(`star-${row}`)) + image("logo"))],
  ["/heavy", page(everyBreak((rule, markup) => markup(heavy(rule))))],
  ["/long-ids", page(everyBreak((rule, markup) => markup(`id="${rule}-${"x".repeat(900)}"`)))],
  ["/panel", page(`<details><summary style="padding: 1em">More</summary>${image("inside")}</details>${field("city")}`)],
]);

const harness = new Harness(AXE_ONLY);
let origin, mcp;
before(async () => {
  const site = await listen((request, response) => {
    response.writeHead(pages.has(request.url) ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(pages.get(request.url));
  });
  harness.defer(site.close);
  origin = site.origin;
  mcp = await harness.connect("2025-11-25");
}, patience);
after(() => harness.close());

/** Every default answer of this file is held to the budget. */
async function call(name, args, server = mcp) {
  const result = await server.call(name, args, patience);
  const characters = [...result.content[0].text].length;
  assert.ok(args.detail === "full" || characters <= BUDGET, `${name} answered with ${characters} characters`);
  return answerOf(result);
}

const analyze = (path, more, server) => call("analyze", { url: origin + path, ...more }, server);

async function refusal(name, args, server = mcp) {
  const result = await server.call(name, args, patience);
  assert.equal(result.isError, true, result.content[0].text);
  return JSON.parse(result.content[0].text).error;
}

async function listAll(args, server) {
  const issues = [];
  let pageToken;
  do {
    const answer = await call("list_findings", { ...args, pageToken }, server);
    issues.push(...answer.findings.map(({ issue }) => issue));
    pageToken = answer.nextPageToken;
  } while (pageToken);
  return issues;
}

function tally(issues) {
  const counts = {};
  for (const { rule, count = 1 } of issues) counts[rule] = (counts[rule] ?? 0) + count;
  return counts;
}

/** For what several tests read, and none changes. */
function once(make) {
  let made;
  return () => (made ??= make());
}
const small = once(() => analyze("/small"));
const table = once(() => analyze("/table"));
const wholeTable = once(() => analyze("/table", { detail: "full" }));
const heavyPage = once(() => analyze("/heavy"));

async function withSettings(toml) {
  const surroundings = await harness.surroundings({ LOG_LEVEL: "warn" });
  await writeFile(join(surroundings.cwd, "a11yfarm.toml"), toml);
  return harness.connect("2026-07-28", surroundings);
}

describe("the size of an answer", () => {
  it("a small one keeps Deque's shape", patience, async () => {
    const answer = await small();
    assert.deepEqual(Object.keys(answer).slice(0, 4), ["messages", "gaps", "jobId", "data"]);
    assert.deepEqual(answer.messages, []);
    assert.deepEqual(named(answer.data), ["button-name #go", "image-alt #logo", "label #city"]);
    for (const issue of answer.data) {
      for (const key of ["description", "helpText", "helpUrl", "tags", "source", "summary", "impact", "remediation"]) {
        assert.ok(issue[key], `${issue.rule} has no ${key}`);
      }
      assert.deepEqual([issue.count, issue.context.landmark, issue.context.heading], [undefined, "main", "Shop"]);
    }
  });

  it("a large one has an example of each component with its count, and says where the rest is", patience, async () => {
    const answer = await table();
    assert.deepEqual(Object.keys(answer).slice(0, 3), ["messages", "gaps", "jobId"]);
    assert.match(answer.messages.join("\n"), /66 findings.*list_findings/);
    assert.deepEqual(answer.counts, TABLE);
    assert.deepEqual(answer.data.map(({ selector, count }) => `${selector} ${count}`).sort(), [
      "#bin-0 5",
      "#photo-0 20",
      "#search 1",
      "#star-0 40",
    ]);
  });

  it("detail full and the command line's JSON are whole", patience, async () => {
    const whole = await wholeTable();
    assert.deepEqual([tally(whole.data), whole.data.length, whole.counts], [TABLE, 66, undefined]);
    const { stdout } = await harness.command(["analyze", `${origin}/table`, "--format", "json"]);
    assert.deepEqual(named(JSON.parse(stdout).data), named(whole.data));
  });

  it("list_findings gives every finding once", patience, async () => {
    const [{ jobId }, { data }] = [await table(), await wholeTable()];
    assert.deepEqual(named(await listAll({ jobId })), named(data));
    assert.deepEqual(tally(await listAll({ jobId, rule: "image-alt" })), { "image-alt": 20 });
    const { findings, nextPageToken } = answerOf(await mcp.call("list_findings", { jobId, pageSize: 60 }));
    assert.ok(findings.length < 60 && nextPageToken, "a page size does not lift the limit");
    assert.equal(answerOf(await mcp.call("list_findings", { jobId, pageSize: 60, detail: "full" })).findings.length, 60);
  });

  it("with a guided test over many controls, it keeps the rules and the test's outcome", patience, async () => {
    const { data, counts, messages, jobId } = await analyze("/controls", { igtTools: ["keyboard"] });
    assert.deepEqual(tally(data.axe), { "button-name": 40, "image-alt": 1 });
    assert.equal(data.igt.keyboard.status, "complete");
    assert.match(messages.join("\n"), /keyboard test examined 40 elements/);
    assert.deepEqual(counts, tally(await listAll({ jobId })));
  });

  for (const [what, scan] of [
    ["huge markup", heavyPage],
    ["very long selectors", () => analyze("/long-ids")],
  ]) {
    it(`with many rules and ${what}, it drops no rule`, patience, async () => {
      const { data, counts, jobId, ...rest } = await scan();
      const all = tally(await listAll({ jobId }));
      assert.deepEqual(Object.keys(BREAKS).filter((rule) => !all[rule]), []);
      assert.deepEqual(counts, all);
      assert.deepEqual(Object.keys(tally(data)).sort(), Object.keys(all).sort());
      assert.equal(Object.keys(rest)[0], "messages");
    });
  }

  it("a picture comes without structured content, which some clients would show instead", patience, async () => {
    const result = await mcp.call("analyze", { url: `${origin}/other`, screenshot: {} }, patience);
    assert.deepEqual([result.content.map(({ type }) => type), result.structuredContent], [["text", "image"], undefined]);
    assert.deepEqual(named(answerOf(result).data), ["image-alt #logo"]);
    assert.equal(mcp.tools.find(({ name }) => name === "analyze").outputSchema, undefined);
  });
});

describe("remediate by fingerprint", () => {
  it("takes one finding by itself", patience, async () => {
    const { jobId, data } = await small();
    const { fingerprint } = data.find(({ rule }) => rule === "image-alt");
    const [fix, ...others] = (await call("remediate", { jobId, fingerprint })).data;
    assert.deepEqual([fix.id, fix.status, others], [fingerprint, "ok", []]);
    assert.match(fix.remediation.code_fix, /^<img id="logo" src="data:," alt=/);
  });

  it("takes a batch from several jobs, which an unknown fingerprint does not spoil", patience, async () => {
    const [one, other] = [await small(), await table()];
    const of = ({ data }, selector) => data.find((issue) => issue.selector[0] === selector).fingerprint;
    const issues = [
      { id: "go", fingerprint: of(one, "#go") },
      { id: "lost", fingerprint: "0123456789abcdef" },
      { id: "bin", fingerprint: of(other, "#bin-0"), jobId: other.jobId },
    ];
    const { data } = await call("remediate", { jobId: one.jobId, issues });
    assert.deepEqual(
      data.map(({ id, remediation, error }) => [id, error?.code ?? remediation.code_fix.match(/id="(.+?)"/)[1]]),
      [["go", "go"], ["lost", "unknown_fingerprint"], ["bin", "bin-0"]],
    );
  });

  it("needs a job that is known", patience, async () => {
    const fingerprint = "0123456789abcdef";
    assert.match((await refusal("remediate", { fingerprint })).message, /needs jobId/);
    assert.equal((await refusal("remediate", { fingerprint, jobId: "0".repeat(32) })).code, "job_not_found");
  });

  it("names the fixes that had no room, and cuts none", patience, async () => {
    const issues = Array.from({ length: 25 }, (_, index) => ({
      id: `photo-${index}`,
      rule: "image-alt",
      elementHtml: `<img src="${"x".repeat(2000)}.png">`,
      remediation: "Images must have alternative text",
    }));
    const [{ data }, whole] = [await call("remediate", { issues }), await call("remediate", { issues, detail: "full" })];
    assert.deepEqual(data.map(({ id }) => id), issues.map(({ id }) => id));
    const given = data.filter(({ status }) => status === "ok");
    assert.deepEqual(given, whole.data.slice(0, given.length));
    assert.deepEqual(new Set(data.map(({ status, error }) => error?.code ?? status)), new Set(["ok", "answer_too_large"]));
    assert.ok(whole.data.every(({ status }) => status === "ok"));
  });
});

describe("since", () => {
  const CHANGES = { new: 1, known: 1, fixed: 1, unchecked: 0 };

  /** A page with an image and a field, and the edit that mends the image and adds a nameless button. */
  function editable(path) {
    pages.set(path, page(image("logo") + field("city")));
    return () => pages.set(path, page(`<img id="logo" src="data:," alt="Shop">${field("city")}${button("go")}`));
  }

  it("tells analyze what is new, fixed and still there", patience, async () => {
    const edit = editable("/edited");
    const { jobId } = await analyze("/edited");
    edit();
    const { changes, data, fixed, known, jobId: second } = await analyze("/edited", { since: jobId });
    assert.deepEqual(changes, CHANGES);
    assert.deepEqual([data, fixed, known].map(named), [["button-name #go"], ["image-alt #logo"], ["label #city"]]);
    const again = await analyze("/edited", { since: second });
    assert.deepEqual([again.changes, again.data], [{ new: 0, known: 2, fixed: 0, unchecked: 0 }, []]);
  });

  it("tells scan_site too, where a page left out is not fixed", patience, async () => {
    const [edit, url] = [editable("/in-site"), `${origin}/in-site`];
    const { jobId } = await call("scan_site", { urls: [url, `${origin}/other`] });
    edit();
    const { changes, topRules, knownRules } = await call("scan_site", { urls: [url], since: jobId });
    assert.deepEqual(changes, { ...CHANGES, unchecked: 1 });
    assert.deepEqual([topRules, knownRules].map((rules) => rules.map(({ rule }) => rule)), [["button-name"], ["label"]]);
  });

  for (const [narrowed, known] of [
    [{ disableRules: ["image-alt"] }, 2],
    [{ rules: ["label"] }, 1],
    [{ selector: "#city" }, 1],
  ]) {
    it(`counts nothing as fixed that ${Object.keys(narrowed)} left out`, patience, async () => {
      const { changes, fixed } = await analyze("/small", { since: (await small()).jobId, ...narrowed });
      assert.deepEqual([changes, fixed], [{ new: 0, known, fixed: 0, unchecked: 3 - known }, []]);
    });
  }

  const toggle = [{ action: "click", selector: "summary" }];
  const opened = once(() => analyze("/panel", { before: toggle }));
  const UNSEEN = { new: 0, known: 1, fixed: 0, unchecked: 1 };

  it("counts nothing as fixed that earlier steps had opened", patience, async () => {
    const { data, jobId } = await opened();
    assert.deepEqual(named(data), ["image-alt #inside", "label #city"]);
    const { changes, messages } = await analyze("/panel", { since: jobId });
    assert.deepEqual(changes, UNSEEN);
    assert.match(messages.join("\n"), /other steps/);
  });

  it("counts nothing as fixed that earlier steps had opened, in scan_site either", patience, async () => {
    const { changes } = await call("scan_site", { urls: [`${origin}/panel`], since: (await opened()).jobId });
    assert.deepEqual(changes, UNSEEN);
  });

  it("counts nothing as fixed that new steps hide", patience, async () => {
    pages.set("/open-panel", pages.get("/panel").replace("<details>", "<details open>"));
    const { jobId } = await analyze("/open-panel");
    assert.deepEqual((await analyze("/open-panel", { since: jobId, before: toggle })).changes, UNSEEN);
  });

  it("counts nothing as fixed on another route, or once the login is left out", patience, async () => {
    pages.set("/routed", page(`<script>onhashchange = () => location.hash == "#/b" && logo.remove()</script>${image("logo")}${field("city")}`));
    const to = (url) => ({ before: [{ action: "navigate", url }] });
    const { jobId } = await analyze("/routed", to("#/a"));
    assert.deepEqual((await analyze("/routed", { since: jobId, ...to("#/b") })).changes, UNSEEN);

    pages.set("/members", page(`${image("logo")}${field("city")}<script>document.cookie || logo.remove()</script>`));
    const member = await analyze("/members", { cookies: [{ name: "member", value: "yes", domain: "127.0.0.1" }] });
    assert.deepEqual((await analyze("/members", { since: member.jobId })).changes, UNSEEN);
  });

  it("counts nothing as fixed that a new script error may hide, while an old one holds nothing back", patience, async () => {
    const withScript = (body, code) => pages.set("/erring", page(`${body}${field("city")}<script>${code}</script><script>old()</script>`));
    withScript(image("logo"), "");
    const { jobId } = await analyze("/erring");
    for (const code of ["draw()", "try { draw() } catch (error) { console.error('%o', error) }"]) {
      withScript("", code);
      const { changes, messages } = await analyze("/erring", { since: jobId });
      assert.deepEqual(changes, UNSEEN);
      assert.match(messages.join("\n"), /new error, ReferenceError: draw is not defined/);
    }
    withScript("", "");
    assert.equal((await analyze("/erring", { since: jobId })).changes.fixed, 1);
  });

  it("counts nothing as fixed that has passed to the other contrast rule", patience, async () => {
    const over = (ground) => pages.set("/pale", page(`<p id="pale" style="color: #bbb; background: ${ground}">Pale words</p>`));
    const narrowed = { rules: ["advanced/text-contrast"], advancedRules: "balanced" };
    over("linear-gradient(#fff, #eee)");
    const { jobId, data } = await analyze("/pale", narrowed);
    assert.deepEqual(named(data), ["advanced/text-contrast #pale"]);
    over("#fff");
    const { changes, gaps } = await analyze("/pale", { since: jobId, ...narrowed });
    assert.deepEqual(changes, { new: 0, known: 0, fixed: 0, unchecked: 1 });
    assert.match(gaps[0].message, /fails color-contrast/);
  });

  it("refuses an unknown job, and one of another page", patience, async () => {
    const [url, since] = [`${origin}/other`, "0".repeat(32)];
    for (const error of [await refusal("analyze", { url, since }), await refusal("scan_site", { urls: [url], since })]) {
      assert.deepEqual([error.code, error.field], ["job_not_found", "since"]);
    }
    const error = await refusal("analyze", { url, since: (await small()).jobId });
    assert.deepEqual([error.code, error.field], ["invalid_argument", "since"]);
    assert.match(error.message, /did not scan this page/);
  });

  it("works from one command to the next", patience, async () => {
    const [edit, surroundings] = [editable("/by-command"), await harness.surroundings()];
    const command = (...args) => run(binary, [...args, `${origin}/by-command`], surroundings);
    const { jobId } = JSON.parse((await command("analyze", "--format", "json")).stdout);
    edit();
    const { code, stdout, stderr } = await command("analyze", "--since", jobId);
    assert.equal(code, 1, stderr);
    assert.match(stdout, /button-name[^]*fixed: image-alt #logo[^]*still there: label #city[^]*1 new, 1 known, 1 fixed/);
    const scanned = await command("scan", "--since", jobId, "--format", "json");
    assert.deepEqual(JSON.parse(scanned.stdout).summary.baseline, CHANGES);
  });
});

describe("rules and disableRules", () => {
  it("run a named rule alone, even from outside the standard", patience, async () => {
    pages.set("/advice", page(`<h2 id="void"></h2>${image("logo")}${field("city")}`));
    const { data } = await analyze("/advice", { rules: ["empty-heading", "label"] });
    assert.deepEqual(named(data), ["empty-heading #void", "label #city"]);
  });

  it("refuse an id that would run nothing", patience, async () => {
    const url = `${origin}/small`;
    for (const [field, args, message] of [
      ["rules", { rules: ["img-alt"] }, /nearest is image-alt/],
      ["disableRules", { disableRules: ["colour-contrast"] }, /nearest is color-contrast/],
      ["rules", { rules: ["label"], disableRules: ["label"] }, /also in disableRules/],
      ["rules", { rules: ["advanced/css-focus-visible"] }, /needs advancedRules/],
    ]) {
      for (const error of [await refusal("analyze", { url, ...args }), await refusal("scan_site", { urls: [url], ...args })]) {
        assert.deepEqual([error.code, error.field], ["invalid_argument", field]);
        assert.match(error.message, message);
      }
    }
  });

  it("do not get round an organisation's lock on the standard", patience, async () => {
    const locked = await withSettings('[organisations.default]\nstandard = "wcag22aa"\nlocked = ["standard"]\n');
    const narrowed = { rules: ["label", "button-name"], disableRules: ["image-alt"] };
    const { data, messages } = await analyze("/small", narrowed, locked);
    assert.deepEqual(named(data), named((await small()).data));
    const ignored = (lines) => lines.flatMap((line) => line.match(/argument (\w+) was ignored/)?.[1] ?? []).sort();
    assert.deepEqual(ignored(messages), ["disableRules", "rules"]);
    const site = await call("scan_site", { urls: [`${origin}/small`], ...narrowed }, locked);
    assert.deepEqual([site.summary.findings, ignored(site.messages)], [3, ["disableRules", "rules"]]);
  });
});

it("waivers apply over stdio, until they expire", patience, async () => {
  const server = await withSettings(`
    [[waivers]]
    rule = "image-alt"
    reason = "The logo is being redrawn"
    [[waivers]]
    rule = "label"
    reason = "Promised long ago"
    until = 2020-01-01
  `);
  const { data, messages, jobId } = await analyze("/small", {}, server);
  assert.deepEqual(named(data), ["button-name #go", "label #city"]);
  assert.match(messages.join("\n"), /Waived.*1 finding/);
  assert.match(messages.join("\n"), /expired/);

  const site = await call("scan_site", { urls: [`${origin}/small`] }, server);
  assert.deepEqual([site.summary.waived, site.topRules.map(({ rule }) => rule).sort()], [1, ["button-name", "label"]]);

  for (const job of [jobId, site.jobId]) {
    const waived = (await listAll({ jobId: job }, server)).filter(({ waiver }) => waiver);
    assert.deepEqual(waived.map(({ rule, waiver }) => [rule, waiver]), [["image-alt", "The logo is being redrawn"]]);
  }
});

it("a gateway reads no file for its callers, and names none", patience, async () => {
  const folder = await harness.folder();
  const [file, login] = [join(folder, "page.html"), join(folder, "logins/clerk.json")];
  await mkdir(join(folder, "logins"));
  await writeFile(file, pages.get("/small"));
  await writeFile(login, JSON.stringify({ cookies: [], origins: [] }));
  const remote = await harness.connect("2026-07-28", await harness.gateway({ A11YFARM_STATE_DIR: folder }));
  const url = `${origin}/small`;
  for (const [name, args, field] of [
    ["analyze", { url: file }, /^url/],
    ["analyze", { url: "./page.html" }, /^url/],
    ["scan_site", { urls: [folder] }, /^(urls|pages)/],
    ["analyze", { url, storageState: "clerk" }, /^storageState/],
    ["analyze", { url, storageState: login }, /^storageState/],
    ["scan_site", { urls: [url], storageState: "clerk" }, /storageState/],
  ]) {
    const error = await refusal(name, args, remote);
    assert.equal(error.code, "invalid_argument", error.message);
    assert.match(error.field, field);
  }
  const { data } = await analyze("/other", {}, remote);
  assert.deepEqual(data.map(({ location, context }) => [location, context.landmark]), [[undefined, "main"]]);
});
