// The failures that a test can turn on. README.md describes them.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "./replies.mjs";
import { ROUTES, WRITE_RESULTS } from "./routes.mjs";

function deferred() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}

function matcher(match) {
  if (typeof match === "function") return match;
  if (!ROUTES.includes(match)) throw new Error(`unknown route ${match}: use one of\n${ROUTES.join("\n")}`);
  return (request) => request.route === match;
}

const sameResult = (wanted, entry) =>
  wanted.topic === entry?.topic && wanted.criterium === entry.criterium && (wanted.pageId ?? entry.pageId) === entry.pageId;

/**
 * Returns the `switches` that tests set, and `run`, which takes a request through them.
 * `listener` has `stop()` and `start()`, for an outage in which connections are refused.
 */
export function createSwitches(listener) {
  let rules = [];
  let refusedResults = [];
  let quota = null;
  let outage = null;
  const transactions = new Set();

  function addRule(match, { when = "before", skip = 0, times = 1 }, action) {
    if (when !== "before" && when !== "after") throw new Error(`when is "before" or "after", not ${when}`);
    rules.push({ matches: matcher(match), when, skip, times, ...action });
  }

  /** Every rule counts the requests that it matches. Returns those whose turn has come. */
  function dueRules(request) {
    return rules.filter((rule) => rule.matches(request) && rule.skip-- <= 0 && rule.times-- > 0);
  }

  const defaults = { latencyMs: 0, unsorted: false, privateAudits: false };
  let maxBatch = Infinity;

  const switches = {
    ...defaults,
    refuseBatchesOver(size) {
      maxBatch = size;
    },
    refuseResult(result) {
      refusedResults.push(result);
    },
    refuseAfterSaved(count, { status = 400 } = {}) {
      quota = { left: count, status };
    },
    fail(match, { status = 500, ...options } = {}) {
      addRule(match, options, { act: () => new Refusal(status, "refused by a switch").reply });
    },
    drop(match, options = {}) {
      addRule(match, options, { act: () => null });
    },
    hold(match, { when, skip } = {}) {
      const arrival = deferred();
      const outcome = deferred();
      const drop = () => outcome.resolve(null);
      const act = (request) => {
        arrival.resolve(request);
        return outcome.promise;
      };
      addRule(match, { when, skip }, { act, cancel: drop });
      return { arrived: arrival.promise, release: () => outcome.resolve(undefined), drop };
    },
    async down(how = "reset") {
      if (!["reset", "refuse"].includes(how) && !Number.isInteger(how)) throw new Error(`unknown outage ${how}`);
      outage = how;
      await (how === "refuse" ? listener.stop() : listener.start());
    },
    async up() {
      outage = null;
      await listener.start();
    },
    async reset() {
      for (const rule of rules) rule.cancel?.();
      rules = [];
      refusedResults = [];
      quota = null;
      maxBatch = Infinity;
      Object.assign(switches, defaults);
      await switches.up();
    },
  };

  /** Wraps the write of a batch that has passed validation. */
  function transaction(entries, clashed, write) {
    if (quota && quota.left <= 0) throw new Refusal(quota.status, "refused by a switch");
    if (entries.length > maxBatch) throw new Refusal(500, `the batch has more than ${maxBatch} results`);
    if (refusedResults.some((wanted) => entries.some((entry) => sameResult(wanted, entry)))) {
      throw new Refusal(500, "the batch holds a refused result");
    }
    if (clashed) throw new Refusal(500, "another batch was writing the same result");
    write();
    if (quota) quota.left -= entries.length;
  }

  /** A batch is in its transaction during `latencyMs`: a later one that shares a result with it fails. */
  async function perform(request, apply) {
    const data = request.route === WRITE_RESULTS && request.body?.data;
    const entries = Array.isArray(data) ? data.filter(Boolean) : [];
    const clashed = [...transactions].some((other) => other.some((theirs) => entries.some((ours) => sameResult(theirs, ours))));
    if (switches.latencyMs > 0) {
      transactions.add(entries);
      await sleep(switches.latencyMs);
      transactions.delete(entries);
    }
    return apply((write) => transaction(entries, clashed, write));
  }

  /** An action gives a reply to send, null to drop the connection, or undefined to carry on. */
  async function intercept(due, when, request) {
    for (const rule of due.filter((rule) => rule.when === when)) {
      const outcome = await rule.act(request);
      if (outcome !== undefined) return outcome;
    }
    return undefined;
  }

  /** Resolves to the reply, or to null if the connection is to be dropped. */
  async function run(request, apply) {
    if (Number.isInteger(outage)) return new Refusal(outage).reply;
    if (outage) return null;
    const due = dueRules(request);
    const early = await intercept(due, "before", request);
    if (early !== undefined) return early;
    const reply = await perform(request, apply);
    const late = await intercept(due, "after", request);
    return late === undefined ? reply : late;
  }

  return { switches, run };
}
