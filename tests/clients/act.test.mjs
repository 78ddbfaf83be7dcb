// Each W3C ACT test case is judged as benches/act-expected.txt says. Totals would let a gain hide a loss.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { absence, changes, score, writeEarl } from "../../benches/act.mjs";
import { Harness, patience } from "./harness.mjs";

test("each ACT case is judged as expected", { skip: absence, timeout: 30 * 60_000 }, async (t) => {
  const result = await score();
  t.diagnostic(`${result.caught} of ${result.failing} flagged, ${result.falseAlarms} false alarms`);
  const changed = await changes(result);
  assert.ok(changed.length === 0, [...changed, "If that is meant, run scripts/act --update"].join("\n"));
});

test("the EARL report names each case as the W3C does, with an outcome for every rule", { skip: absence, ...patience }, async (t) => {
  const harness = new Harness();
  t.after(() => harness.close());
  const file = join(await harness.folder(), "earl.json");
  const count = await writeEarl(file, ["b5c3f8"]);
  const [assertor, ...subjects] = JSON.parse(await readFile(file, "utf8"))["@graph"];
  assert.deepEqual([assertor["@type"], subjects.length], ["Assertor", count]);
  for (const { source } of subjects) assert.match(source, /^https:\/\/www\.w3\.org\/.*\/b5c3f8\/[0-9a-f]{40}\.\w+$/);
  const ofRule = subjects.map(({ assertions }) => assertions.find(({ test }) => test.title === "html-has-lang"));
  assert.deepEqual(ofRule[0].test.isPartOf, ["WCAG2:language-of-page"]);
  const outcomes = ofRule.map(({ result }) => result.outcome);
  assert.ok(outcomes.includes("earl:failed") && outcomes.includes("earl:passed"), outcomes.join());
});
