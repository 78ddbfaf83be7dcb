// What an agent gets over MCP: answers that fit, and the rest on demand.
import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";

import { answerOf, named } from "./harness.mjs";
import { analyze, button, call, field, harness, image, listAll, mcp, once, origin, page, pages, patience, refusal } from "./shop.mjs";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("\n");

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
pages.set(
  "/table",
  page(
    times(40, (row) => button(`star-${row}`)) +
      times(5, (row) => button(`bin-${row}`, "bin")) +
      times(20, (row) => image(`photo-${row}`)) +
      field("search"),
  ),
);
pages.set("/controls", page(times(40, (row) => button(`star-${row}`)) + image("logo")));
pages.set("/heavy", page(everyBreak((rule, markup) => markup(heavy(rule)))));
pages.set("/long-ids", page(everyBreak((rule, markup) => markup(`id="${rule}-${"x".repeat(900)}"`))));

function tally(issues) {
  const counts = {};
  for (const { rule, count = 1 } of issues) counts[rule] = (counts[rule] ?? 0) + count;
  return counts;
}

const small = once(() => analyze("/small"));
const table = once(() => analyze("/table"));
const wholeTable = once(() => analyze("/table", { detail: "full" }));
const heavyPage = once(() => analyze("/heavy"));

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
