// Our rules fail the elements marked for them in rules/<id>/cases*.html, and no others. rule-fixtures.mjs lists the marks.
// To run one rule's pages: node --test --test-name-pattern advanced/link-purpose/ tests/clients/rules.test.mjs
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";

import { answerOf, Harness, listen, patience, REVISIONS, root } from "./harness.mjs";
import { isAuditOnly, pages, placeOf, rules, servePages } from "./rule-fixtures.mjs";

/** Each page is scanned with both. `verdicts` are the marks that must then be findings. */
const SETTINGS = {
  default: { args: {}, verdicts: ["fails"] },
  thorough: {
    args: { standard: "wcag22aaa", bestPractices: true, advancedRules: "thorough" },
    verdicts: ["fails", "fails-thorough"],
  },
};

test("every rule has a case that fails, and one that passes the same guided tests", () => {
  const lacking = rules.filter((rule) => {
    const testsOfPagesWith = (...verdicts) =>
      pages
        .filter((page) => page.rule === rule)
        .filter(({ marks }) => marks.some((mark) => mark.rule === rule && verdicts.includes(mark.verdict)))
        .map(({ args }) => String(args.igtTools));
    const passing = testsOfPagesWith("passes");
    // One page cannot fail a rule about the whole site: crawl.test.mjs has its cases.
    return !isAuditOnly(rule) && rule !== "advanced/title-repeated" && !testsOfPagesWith("fails", "fails-thorough").some((tests) => passing.includes(tests));
  });
  assert.deepEqual(lacking, []);
});

test("docs/rules.md is the output of `a11yfarm rules`", patience, async (t) => {
  const harness = new Harness();
  t.after(() => harness.close());
  assert.equal(readFileSync(join(root, "docs/rules.md"), "utf8"), (await harness.command(["rules"])).stdout);
});

/** A model is an organisation's setting, so a page that needs one has a server of its own. */
async function connectWithModel(t, rejected) {
  const model = await listen(async (request, response) => {
    const answer = { fits: !(await text(request)).includes(rejected), confidence: 1, reason: "It shows a disc." };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content: JSON.stringify(answer) } }] }));
  });
  const settings = {};
  const harness = new Harness(settings);
  t.after(() => harness.close());
  harness.defer(model.close);
  settings.A11YFARM_CONFIG = join(await harness.folder(), "a11yfarm.toml");
  await writeFile(settings.A11YFARM_CONFIG, `[organisations.default.model]\nurl = "${model.origin}/v1"\nname = "tiny"`);
  return harness.connect(REVISIONS[0]);
}

/** A line for each way in which the answer of `analyze` departs from what the page states. */
function* departures(page, verdicts, { data, messages, gaps }) {
  const guided = Object.values(data.igt ?? {});
  const ours = [...(data.axe ?? data), ...guided.flatMap(({ issues = [] }) => issues)].filter(({ rule }) => rules.includes(rule));

  const expected = page.marks.filter(({ verdict }) => verdicts.includes(verdict));
  for (const { rule, source, summary } of ours.filter(({ isNeedsReview }) => !isNeedsReview)) {
    const at = expected.findIndex((mark) => mark.rule === rule && mark.place === placeOf(source));
    if (at >= 0) expected.splice(at, 1);
    else yield `unmarked ${rule} at ${placeOf(source)}: ${summary}`;
  }
  for (const { rule, place } of expected) yield `missing ${rule} at ${place}`;

  for (const message of [...ours.map(({ summary }) => summary), ...messages, ...gaps.map((gap) => gap.message)]) {
    if (/\{\w+\}/.test(message)) yield `unfilled placeholder: ${message}`;
  }

  // An element also passes when nothing looked at it.
  for (const { error } of guided) if (error) yield error;
  for (const gap of gaps) if (!page.gaps.includes(gap.kind)) yield `gap ${gap.kind}: ${gap.message}`;
  for (const kind of page.gaps) if (!gaps.some((gap) => gap.kind === kind)) yield `missing gap ${kind}`;
}

describe("a page's findings are those that it marks", { concurrency: 2 }, () => {
  const harness = new Harness();
  let site, shared;
  before(async () => {
    site = await servePages();
    harness.defer(site.close);
    shared = await harness.connect(REVISIONS[0]);
  });
  after(() => harness.close());

  for (const page of pages.filter(({ rule }) => !isAuditOnly(rule))) {
    test(page.path, patience, async (t) => {
      const wrong = page.marks.filter(({ rule }) => !rules.includes(rule)).map(({ rule }) => `no rule is named ${rule}`);
      const mcp = page.modelRejects ? await connectWithModel(t, page.modelRejects) : shared;
      for (const [name, { args, verdicts }] of Object.entries(SETTINGS)) {
        const result = await mcp.call("analyze", { url: `${site.origin}/${page.path}`, detail: "full", ...args, ...page.args });
        for (const line of departures(page, verdicts, answerOf(result))) wrong.push(`${name}: ${line}`);
      }
      assert.ok(wrong.length === 0, [`rules/${page.path}`, ...wrong].join("\n  "));
    });
  }
});
