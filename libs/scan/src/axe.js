// Runs axe-core in one frame, and in the top frame turns all the partial results into findings.
/* global axe */
(() => {
  /**
   * @typedef {import("axe-core").RunOptions} RunOptions
   * @typedef {import("axe-core").PartialResult} PartialResult
   * @typedef {import("axe-core").AxeResults} AxeResults
   * @typedef {import("axe-core").NodeResult} NodeResult
   * @typedef {import("axe-core").CheckResult} CheckResult
   * @typedef {{ tags: string[], experimental: boolean, needsReview: boolean, maxFindings: number,
   *   own: { id: string, tags: string[], impact: string }[], thorough: boolean }} Choice
   */

  /** Globals of our isolated world, which last from one call to the next. */
  const kept = /** @type {{ frameElements: (Element | null)[], options: RunOptions, own: PartialResult | AxeResults,
    context: import("axe-core").ElementContext, installRules?: (wanted: Choice["own"], settings: object) => void,
    mayFind?: (ids: string[]) => boolean }} */ (
    /** @type {unknown} */ (globalThis)
  );

  const MAX_RELATED_NODES = 50;
  /** Here it is not the background that axe-core doubts, but whether the characters are text to be read. */
  const NOT_PROSE = ["shortTextContent", "nonBmp", "equalRatio"];

  /**
   * @param {Document | ShadowRoot} root
   * @param {(element: Element) => unknown} test
   * @returns {Element | null}
   */
  const find = (root, test) => {
    for (const element of root.querySelectorAll("*")) {
      const found = test(element) ? element : element.shadowRoot && find(element.shadowRoot, test);
      if (found) return found;
    }
    return null;
  };

  /** @param {Choice} choice @returns {RunOptions} */
  const runOptions = ({ tags, experimental }) => {
    const rules = axe
      .getRules(tags)
      .filter((rule) => !rule.tags.includes("deprecated") && (experimental || !rule.tags.includes("experimental")));
    const values = rules.map((rule) => rule.ruleId);
    return {
      runOnly: { type: "rule", values },
      resultTypes: ["violations", "incomplete"],
      // Only one rule reads style sheets. Media that never arrives would otherwise hold the run for ten seconds.
      preload: { assets: values.includes("css-orientation-lock") ? ["cssom", "media"] : ["media"], timeout: 3000 },
    };
  };

  /** @param {unknown[]} target */
  const flatPath = (target) => target.flat(Infinity).map(String);

  /** @param {CheckResult} check */
  const toCheck = ({ id, impact, message, data, relatedNodes }) => ({
    id,
    impact,
    message: message ?? "",
    data: JSON.stringify(data ?? null),
    relatedNodes: (relatedNodes ?? []).slice(0, MAX_RELATED_NODES).map(({ html, target }) => ({ html: html ?? "", target: flatPath(target) })),
  });

  /** @param {NodeResult} node */
  const toNode = (node) => ({
    html: node.html ?? "",
    summary: node.failureSummary ?? "",
    target: flatPath(node.target),
    impact: node.impact,
    any: node.any.map(toCheck),
    all: node.all.map(toCheck),
    none: node.none.map(toCheck),
  });

  return {
    /** Whether this frame holds a document worth scanning, and where it is. */
    describe: () => ({ url: document.URL, isParsed: document.readyState !== "loading", isEmpty: !document.body?.hasChildNodes() }),

    customElement: () => find(document, (element) => element.localName.includes("-")),

    /**
     * @param {import("axe-core").ElementContext} context
     * @param {Choice} choice
     * @param {import("axe-core").Locale | null} locale Given in the top frame, where messages are made.
     * @param {unknown[] | null} internals What gather-internals.js saw.
     * @param {boolean} isTop
     */
    async run(context, choice, locale, internals, isTop) {
      // axe-core yields between rules through timers, which never fire where scripts are sandboxed away.
      globalThis.setTimeout = /** @type {typeof setTimeout} */ (
        (/** @type {Function} */ callback, /** @type {number} */ delay, /** @type {unknown[]} */ ...given) => {
          if (delay > 0) AbortSignal.timeout(delay).addEventListener("abort", () => cancelled.delete(id) || callback(...given));
          else Promise.resolve().then(() => cancelled.delete(id) || callback(...given));
          const id = ++timers;
          return id;
        }
      );
      let timers = 0;
      const cancelled = new Set();
      globalThis.clearTimeout = (id) => void cancelled.add(id);

      kept.context = context;
      kept.installRules?.(choice.own, choice);
      if (locale) axe.configure({ locale });
      if (internals) /** @type {any} */ (axe).externalAPIs({ getElementInternals: async () => internals });
      const options = (kept.options = runOptions(choice));

      // Listing the frames and starting the run happen in one task, so both see the same frames.
      const frames = find(document, (element) => element.matches("iframe, frame")) ? axe.utils.getFrameContexts(context, options) : [];
      kept.frameElements = frames.map(({ frameSelector }) => axe.utils.shadowSelect(frameSelector));
      // A partial run describes every node that passes too, which a lone frame can skip.
      kept.own = await (isTop && frames.length === 0 ? axe.run(context, { ...options, iframes: false }) : axe.runPartial(context, options));
      return {
        partial: isTop ? null : JSON.stringify(kept.own),
        frames: frames.map(({ frameContext }, at) => {
          const frame = /** @type {HTMLIFrameElement | null} */ (kept.frameElements[at]);
          const { selector } = /** @type {PartialResult} */ (kept.own).frames[at];
          return { context: frameContext, selector: flatPath(selector), source: frame && !frame.srcdoc ? frame.src : "" };
        }),
        hasEmbeddedPage: find(document, (element) => element instanceof HTMLObjectElement && element.contentWindow && element.checkVisibility()) !== null,
      };
    },

    /** Runs only these rules of ours, in this frame alone. @param {Choice} choice */
    async runOwn(choice) {
      kept.installRules?.(choice.own, choice);
      const values = choice.own.map(({ id }) => id);
      axe.teardown();
      if (!kept.mayFind?.(values)) {
        kept.own = /** @type {AxeResults} */ (/** @type {unknown} */ ({ violations: [], incomplete: [] }));
        return;
      }
      kept.own = await axe.run(kept.context, { runOnly: { type: "rule", values }, resultTypes: ["violations"], iframes: false, preload: false });
    },

    rules: () => axe.getRules(),

    /** @param {number} at */
    frame: (at) => kept.frameElements[at],

    /**
     * @param {(string | null)[]} partials Those of the frames below, depth first; null where one was not scanned.
     * @param {Choice} choice
     */
    async finish(partials, choice) {
      const { own, options } = kept;
      const results = "violations" in own ? own : await axe.finishRun([own, ...partials.map((text) => text && JSON.parse(text))], options);
      const actIds = new Map(axe.getRules().map((rule) => [rule.ruleId, rule.actIds]));
      let room = choice.maxFindings;
      /** @param {import("axe-core").Result} rule @param {boolean} needsReview */
      const toRule = ({ id, description, help, helpUrl, tags, impact, nodes }, needsReview) => {
        const fitting = nodes.slice(0, Math.max(room, 0));
        room -= nodes.length;
        return { id, description, help, helpUrl, tags, impact, needsReview, actIds: actIds.get(id) ?? [], nodes: fitting.map(toNode) };
      };
      const isOurs = (/** @type {{ id: string }} */ { id }) => id.startsWith("advanced/");
      const rules = [
        ...results.violations.filter((rule) => !isOurs(rule)).map((rule) => toRule(rule, false)),
        ...(choice.needsReview ? results.incomplete : []).filter((rule) => !isOurs(rule)).map((rule) => toRule(rule, true)),
      ];
      const omitted = Math.max(-room, 0);
      room = choice.maxFindings;
      const ours = results.violations.filter(isOurs).map((rule) => toRule(rule, false));
      const undecided = (results.incomplete.find(({ id }) => id === "color-contrast")?.nodes ?? [])
        .filter((node) => !NOT_PROSE.includes(node.any[0]?.data?.messageKey))
        .map(({ html, target }) => ({ html: html ?? "", target: flatPath(target) }));
      const crashedRules = results.incomplete.filter((rule) => rule.error).map((rule) => rule.id);
      // One string crosses to us several times faster than the same objects.
      return JSON.stringify({ rules, own: ours, undecided, omitted, crashedRules }, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
    },
  };
})();
