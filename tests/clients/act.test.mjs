// Each W3C ACT test case is judged as benches/act-expected.txt says. Totals would let a gain hide a loss.
import assert from "node:assert/strict";
import { test } from "node:test";

import { absence, changes, score } from "../../benches/act.mjs";

test("each ACT case is judged as expected", { skip: absence, timeout: 30 * 60_000 }, async (t) => {
  const result = await score();
  t.diagnostic(`${result.caught} of ${result.failing} flagged, ${result.falseAlarms} false alarms`);
  const changed = await changes(result);
  assert.ok(changed.length === 0, [...changed, "If that is meant, run scripts/act --update"].join("\n"));
});
