// Registers our rules with axe-core. The files of this folder are joined in name order and share one scope.
/* global axe */
/* exported installRules, mayFind, defineRule, perRun, remembered, commons, utils */

const { commons, utils } = /** @type {AxeInternals} */ (/** @type {unknown} */ (axe));

/** @type {Map<string, { judge: Judge } & RuleOptions>} */
const judges = new Map();

/**
 * @param {string} name The id, without "advanced/".
 * @param {Judge} judge
 * @param {RuleOptions} options
 */
function defineRule(name, judge, options = {}) {
  judges.set(`advanced/${name}`, { judge, ...options });
}

/** What is known of the page during one run. The next may follow a resize or a click, so it starts afresh. */
let currentRun = { context: /** @type {unknown} */ (null), facts: new Map() };

/** @template T @param {() => T} compute @returns {() => T} */
function perRun(compute) {
  return () => {
    if (!currentRun.facts.has(compute)) currentRun.facts.set(compute, compute());
    return currentRun.facts.get(compute);
  };
}

/** @template K, T @param {(key: K) => T} compute @returns {(key: K) => T} */
function remembered(compute) {
  const known = perRun(() => new Map());
  return (key) => {
    const answers = known();
    let answer = answers.get(key);
    if (answer === undefined) answers.set(key, (answer = compute(key)));
    return answer;
  };
}

/** Whether these rules are worth a run of axe-core on the frame as it now is. @param {string[]} ids */
function mayFind(ids) {
  currentRun = { context: null, facts: new Map() };
  return ids.some((id) => judges.get(id)?.mayApply?.() ?? true);
}

/** @param {{ id: string, tags: string[], impact: string }[]} wanted @param {RuleSettings} settings */
function installRules(wanted, settings) {
  for (const { id, tags, impact } of wanted) {
    const { judge, preload = false } = judges.get(id) ?? {};
    if (!judge) continue;
    const suspicions = perRun(() => {
      /** @type {Map<Element, Suspicion>} */
      const found = new Map();
      for (const [element, suspicion] of judge(settings)) if (!found.has(element)) found.set(element, suspicion);
      return found;
    });
    /** @param {Element} element @param {unknown} _ @param {unknown} context */
    const matches = (element, _, context) => {
      if (context !== currentRun.context) currentRun = { context, facts: new Map() };
      return suspicions().has(element);
    };
    /** @this {{ data(data: unknown): void, relatedNodes(nodes: Element[]): void }} @param {Element} element */
    const evaluate = function (element) {
      const { related, ...data } = /** @type {Suspicion} */ (suspicions().get(element));
      this.data(data);
      if (related) this.relatedNodes(related.slice(0, 10));
      return true;
    };
    // axe-core looks up "*" once for all rules, and each judge knows for itself what is hidden.
    const rule = { id, tags, impact, matches, preload, selector: "*", excludeHidden: false, none: [id] };
    axe.configure(
      /** @type {any} */ ({
        checks: [{ id, evaluate, metadata: { impact, messages: { pass: id, fail: id } } }],
        rules: [{ ...rule, metadata: { description: id, help: id } }],
      }),
    );
  }
}
