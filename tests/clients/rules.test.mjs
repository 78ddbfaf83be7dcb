// Each rule that reads the DOM fails the elements marked for it in tests/fixtures/rules, and no others.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { Harness, patience, REVISIONS, root } from "./harness.mjs";
import { fixtures, marked, serveFixtures } from "./rule-fixtures.mjs";

const RULES = join(root, "libs/scan/src/rules");
const SETTINGS = { standard: "wcag22aaa", bestPractices: true, advancedRules: "thorough" };

/** The catalogues that lie beside a script. The others are for rules that need pixels or a keyboard. */
function catalogued() {
  const files = readdirSync(RULES);
  return files
    .filter((name) => name.endsWith(".toml") && files.includes(name.replace(/toml$/, "js")))
    .flatMap((name) => [...readFileSync(join(RULES, name), "utf8").matchAll(/^id = "(.+)"/gm)].map(([, id]) => id));
}

for (const verdict of ["fails", "passes"]) {
  test(`every rule has a case that ${verdict}`, () => {
    const covered = new Set(fixtures.flatMap(({ html }) => marked(html, verdict)));
    assert.deepEqual([...covered].sort(), catalogued().sort());
  });
}

test("docs/rules.md is the output of `a11yfarm rules`", patience, async (t) => {
  const harness = new Harness();
  t.after(() => harness.close());
  assert.equal(readFileSync(join(root, "docs/rules.md"), "utf8"), (await harness.command(["rules"])).stdout);
});

describe("the verdicts of a fixture are met", () => {
  const harness = new Harness();
  let site, mcp;
  before(async () => {
    site = await serveFixtures();
    harness.defer(site.close);
    mcp = await harness.connect(REVISIONS[0]);
  });
  after(() => harness.close());

  for (const { name, html } of fixtures) {
    test(name, patience, async () => {
      const result = await mcp.call("analyze", { url: `${site.origin}/${name}`, ...SETTINGS });
      assert.ok(!result.isError, result.content[0].text);
      const { data, messages } = JSON.parse(result.content[0].text);
      assert.doesNotMatch(messages.join("\n"), /degraded/);

      const judged = [...marked(html, "fails"), ...marked(html, "passes")];
      const findings = data.filter(({ rule, isNeedsReview }) => judged.includes(rule) && !isNeedsReview);
      for (const { rule, source, summary } of findings) {
        const [startTag] = source.split(">");
        assert.ok(marked(startTag, "fails").includes(rule), `false alarm of ${rule} on ${source}`);
        assert.doesNotMatch(summary, /\{\w+\}/, `${rule} left a gap in its message`);
      }
      assert.deepEqual(findings.map(({ rule }) => rule).sort(), marked(html, "fails").sort());
    });
  }
});
