// The `remediate` tool: its contract, and that its snippets mend real pages.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { Harness, REVISIONS, listen, patience } from "./harness.mjs";
import { CONTRAST_AT_AA, DOCUMENTS, ELEMENTS, GUIDED, page } from "./remediate-cases.mjs";

const PLACEHOLDER = /\[TODO: [^\]]*\]/g;
const EVERY_RULE = { standard: "wcag22aaa", bestPractices: true, experimentalRules: true, needsReview: true };

const harness = new Harness();
const pages = new Map();
let server, site;

before(async () => {
  server = await harness.connect(REVISIONS[0]);
  site = await listen((request, response) => {
    response.writeHead(pages.has(request.url) ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(pages.get(request.url));
  });
  harness.defer(site.close);
}, patience);
after(() => harness.close());

async function call(tool, args) {
  const { isError, content } = await server.call(tool, args);
  assert.ok(!isError, content[0].text);
  return JSON.parse(content[0].text).data;
}

const entry = (id, fields) => ({ id, rule: "image-alt", elementHtml: "<img>", remediation: "No alt", ...fields });
const entries = (count) => Array.from({ length: count }, (_, index) => entry(`issue ${index}`));

describe("the contract", () => {
  async function refusal(args) {
    const { isError, content } = await server.call("remediate", args);
    assert.equal(isError, true);
    const { error } = JSON.parse(content[0].text);
    assert.equal(error.code, "invalid_argument");
    return error.message;
  }

  it("has advice in both languages for every rule", async () => {
    const { stdout } = await harness.command(["rules", "--format", "json"]);
    const rules = JSON.parse(stdout).map(({ id }) => id);
    for (const rule of ["image-alt", "advanced/text-contrast", "keyboard-trap"]) assert.ok(rules.includes(rule), rule);
    for (let start = 0; start < rules.length; start += 25) {
      const issues = rules.slice(start, start + 25).map((rule) => entry(rule, { rule }));
      const [english, french] = [await call("remediate", { issues }), await call("remediate", { issues, locale: "fr" })];
      assert.deepEqual([...english, ...french].filter(({ status }) => status !== "ok"), []);
      for (const [index, { id, remediation }] of english.entries()) {
        assert.deepEqual(Object.keys(remediation).sort(), ["code_fix", "general_description", "remediation"]);
        assert.notEqual(remediation.remediation, french[index].remediation.remediation, id);
      }
    }
  });

  it("takes 1 to 25 entries, and answers each under its id", async () => {
    for (const issues of [entries(1), entries(25)]) {
      const answers = await call("remediate", { issues });
      assert.deepEqual(answers.map(({ id, status }) => [id, status]), issues.map(({ id }) => [id, "ok"]));
    }
    for (const count of [0, 26]) assert.match(await refusal({ issues: entries(count) }), /25/);
  });

  it("refuses an id that is used twice", async () => {
    assert.match(await refusal({ issues: [entry("twin"), entry("twin")] }), /twin/);
  });

  it("takes one entry's fields at the top level", async () => {
    const [only, ...others] = await call("remediate", entry(undefined, { pageUrl: "https://example.org/" }));
    assert.equal(only.remediation.code_fix, '<img alt="[TODO: describe the image]">');
    assert.deepEqual(others, []);
  });

  it("fails only the entries that are wrong", async () => {
    const issues = [entry("empty", { elementHtml: "" }), entry("good"), entry("unknown", { rule: "no-such-rule" })];
    const answers = await call("remediate", { issues });
    assert.deepEqual(
      answers.map(({ id, status, error }) => [id, status, error?.code]),
      [["empty", "error", "empty_element_html"], ["good", "ok", undefined], ["unknown", "error", "unknown_rule"]],
    );
  });
});

describe("applying code_fix removes the finding and adds none", () => {
  async function analyze(html, args) {
    const path = `/${pages.size}`;
    pages.set(path, `<!doctype html>${html}`);
    const data = await call("analyze", { url: site.origin + path, detail: "full", ...EVERY_RULE, ...args });
    const [test] = args.igtTools ?? [];
    if (test) assert.equal(data.igt[test].status, "complete", data.igt[test].error);
    // Most fixes here keep their placeholders.
    return test ? data.igt[test].issues : data.filter(({ rule }) => rule !== "advanced/unfinished-text");
  }

  /** Puts the snippet in place of the element, as an agent would. */
  async function mend(html, issue, words, elementHtml = issue.source) {
    const remediation = [issue.summary, issue.description, issue.helpText ?? issue.help].join("\n");
    const [answer] = await call("remediate", { rule: issue.rule, elementHtml, remediation });
    assert.equal(answer.status, "ok", answer.error?.message);
    const { code_fix: snippet } = answer.remediation;
    assert.doesNotMatch(snippet, /^<!-- \[TODO/, `${issue.rule} was left to a person`);
    return html.replace(elementHtml, () => (words ? snippet.replace(PLACEHOLDER, words) : snippet));
  }

  const line = ({ rule, source }) => `${rule} ${source}`;

  /** A finding may stay only if it is under another rule, on markup that did not change. */
  function assertMended(rules, found, left) {
    const untouched = new Set(found.filter(({ rule }) => !rules.includes(rule)).map(line));
    assert.deepEqual(left.map(line).filter((issue) => !untouched.has(issue)), []);
  }

  /** A scan takes far longer than a fix, so cases share a page. */
  async function mendTogether(test, cases, args) {
    const parts = Object.entries(cases).map(([rule, given]) => [rule, ...[given].flat()]);
    const join = (cases) => page(cases.map((html) => `<div style="margin: 30px 0">${html}</div>`).join(""));
    const found = await analyze(join(parts.map(([, html]) => html)), args);
    const issueOf = ([rule, html]) => found.find((issue) => issue.rule === rule && html.includes(issue.source));
    assert.deepEqual(parts.filter((part) => !issueOf(part)), [], `Found only:\n${found.map(line).join("\n")}`);
    const mended = await Promise.all(parts.map((part) => mend(part[1], issueOf(part), part[2])));
    assertMended(Object.keys(cases), found, await analyze(join(mended), args));
    test.diagnostic(`${parts.length} rules`);
  }

  const presetFor = (rules) => (rules.some((rule) => rule.startsWith("advanced/")) ? "thorough" : "disabled");

  for (const [name, cases] of Object.entries(ELEMENTS)) {
    it(name, patience, (test) => mendTogether(test, cases, { advancedRules: presetFor(Object.keys(cases)) }));
  }

  it("contrast at level AA", patience, (test) => mendTogether(test, CONTRAST_AT_AA, { advancedRules: "thorough", standard: "wcag22aa" }));

  it("a sign gets a name, which leaves only axe-core's question about every named sign", patience, async () => {
    const [html, args] = [page("<button>×</button>"), { advancedRules: "thorough" }];
    const onButton = async (html) => (await analyze(html, args)).filter(({ source }) => source.startsWith("<button"));
    const [issue] = await onButton(html);
    const left = await onButton(await mend(html, issue, "Close"));
    assert.deepEqual(
      [issue, ...left].map(({ rule, isNeedsReview }) => [rule, isNeedsReview]),
      [["advanced/button-purpose", false], ["label-content-name-mismatch", true]],
    );
  });

  for (const [name, cases] of Object.entries(GUIDED)) {
    it(`the ${name} test`, patience, (test) => mendTogether(test, cases, { advancedRules: "disabled", igtTools: [name] }));
  }

  for (const [rules, faulty, words] of DOCUMENTS) {
    it(rules.join(", "), patience, async () => {
      const args = { advancedRules: presetFor(rules) };
      const found = await analyze(faulty, args);
      let html = faulty;
      for (const rule of rules) {
        const issue = found.find((issue) => issue.rule === rule) ?? assert.fail(`No ${rule} in:\n${found.map(line).join("\n")}`);
        // Several rules report the root, which each fix in turn changes.
        html = await mend(html, issue, words, issue.source.startsWith("<html") ? html : issue.source);
      }
      const left = await analyze(html, args);
      const others = new Set(found.map(({ rule }) => rule).filter((rule) => !rules.includes(rule)));
      assert.deepEqual(left.filter(({ rule }) => !others.has(rule)).map(line), [], html);
    });
  }
});
