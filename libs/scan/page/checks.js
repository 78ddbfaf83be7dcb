// Runs the `check.js` of our rules in one frame.

import { forgetTree, nodeOf } from "./dom/axe.js";
import { inOneLook } from "./dom/look.js";
import { isUnconfirmed } from "./dom/name.js";
import { groupBy } from "./dom/tree.js";
import { asFacts, describe, describeForAudit, elementAt, idOf, inScope } from "./elements.js";
import { lastAttempt } from "./explore/trial.js";
import { lastPress } from "./stages/operate.js";
/** @import { Audit, Check, Finding } from "./finding.js" */

const MAX_RELATED = 10;

/**
 * The findings of one rule, in the order of the page.
 * @param {Check} check @param {import("./finding.js").Occasion} occasion
 * @param {{ id: string, limit: number }} rule The limit is for each message.
 */
function report(check, occasion, { id, limit }) {
  const isForAudit = id.startsWith("rgaa/");
  /** @type {Map<Element | Finding, Finding>} */
  const found = new Map();
  const leftOut = [];
  for (const outcome of check(occasion)) {
    if ("leftOut" in outcome) leftOut.push(outcome.leftOut);
    else if (!found.has(outcome.element) && inScope(outcome.element))
      found.set(isForAudit ? outcome : outcome.element, outcome);
  }
  const rank = (/** @type {Finding} */ { element }) => nodeOf(element)?.nodeIndex ?? Number.MAX_SAFE_INTEGER;
  const ordered = [...found.values()].sort((one, other) => rank(one) - rank(other));
  const alike = groupBy(ordered, ({ key }) => key);
  const kept = new Set(alike.flatMap((some) => some.slice(0, limit)));
  const findings = ordered
    .filter((finding) => kept.has(finding))
    .map(({ element, measured, related = [], ...rest }) => ({
      ...rest,
      element: isForAudit ? describeForAudit(element) : describe(element),
      measured: isForAudit ? asFacts(measured) : measured,
      related: related.slice(0, MAX_RELATED).map(describe),
    }));
  const unlisted = alike.filter((some) => some.length > limit).map((some) => [some[0].key, some.length - limit]);
  const resting = [...kept].filter(({ confidence }) => confidence >= 0.5).map(({ element }) => element);
  return { findings, unlisted, leftOut, unconfirmed: resting.filter(isUnconfirmed).map(idOf) };
}

/** A rule that is decided outside the page has none. @param {string} id @returns {Promise<Check | undefined>} */
async function checkOf(id) {
  try {
    return (await import(`../../../rules/${id}/check.js`)).default;
  } catch (error) {
    if (!String(error).includes("Module not found")) throw error;
  }
}

/**
 * An outcome for each rule: `Ok` with its report, or `Err` with why it has none.
 * @param {{ id: string, limit: number }[]} rules
 * @param {string} stage
 * @param {{ controls: number[], unreached: number[], wasHeld: boolean | null }} given
 * @param {Audit | null} audit
 * @param {boolean} wantsDoubts
 */
export async function runChecks(rules, stage, { controls, unreached, wasHeld }, audit, wantsDoubts) {
  const checks = await Promise.all(rules.map(({ id }) => checkOf(id)));
  const press = wasHeld === null || stage === "explore" ? null : lastPress(wasHeld);
  const attempt = wasHeld !== null && stage === "explore" ? lastAttempt(wasHeld) : null;
  const occasion = { stage, controls: controls.map(elementAt), unreached: unreached.map(elementAt), press, attempt, audit, wantsDoubts };
  forgetTree();
  return inOneLook(() =>
    checks.map((check, at) => {
      try {
        return { Ok: report(check ?? (() => []), occasion, rules[at]) };
      } catch (error) {
        return { Err: String(error) };
      }
    }),
  );
}
