// The score on the W3C ACT test cases must not drop.
import assert from "node:assert/strict";
import { test } from "node:test";

import { FOLDER, hasCases, score, table } from "../../benches/act.mjs";

const LEAST_CAUGHT = 214;
const MOST_FALSE_ALARMS = 4;

const options = { skip: !hasCases && `${FOLDER} is absent`, timeout: 30 * 60_000 };

test("most failing ACT cases are flagged, and few of the others", options, async (t) => {
  const result = await score();
  t.diagnostic(`${result.caught} of ${result.failing} flagged, ${result.falseAlarms} false alarms`);
  assert.ok(result.caught >= LEAST_CAUGHT, `fewer than ${LEAST_CAUGHT} cases are flagged:\n${table(result)}`);
  assert.ok(result.falseAlarms <= MOST_FALSE_ALARMS, `over ${MOST_FALSE_ALARMS} false alarms:\n${table(result)}`);
});
