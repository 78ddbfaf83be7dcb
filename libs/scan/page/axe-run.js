// Runs axe-core in one frame, and in the top frame turns all the partial results into findings.

import { pause } from "./act/time.js";
import { dropTree, utils } from "./dom/axe.js";
import { all } from "./dom/tree.js";
import { hideFrame, isRendered, isSeen } from "./dom/visibility.js";
import { describe, inScope, scope, select } from "./elements.js";

/**
 * @import { CheckResult, NodeResult, PartialResult, RunOptions } from "axe-core"
 * @typedef {{ named: string[], only: string[], without: string[] }} Narrowing Rules by id. `only` is empty for all.
 * @typedef {{ tags: string[], experimental: boolean, needsReview: boolean, maxFindings: number } & Narrowing} Choice
 * @typedef {"none" | "seen" | "all"} HiddenFrames Which to enter, of those that axe-core leaves out.
 */

const MAX_RELATED_NODES = 50;

/** @type {RunOptions} */
let options;
/** @type {PartialResult | import("axe-core").AxeResults} */
let ownResults;

/** axe-core yields between rules through timers, which never fire where scripts are sandboxed away. */
function replaceTimers() {
  let timers = 0;
  const cancelled = new Set();
  globalThis.clearTimeout = (id) => void cancelled.add(id);
  globalThis.setTimeout = /** @type {typeof setTimeout} */ (
    (/** @type {Function} */ callback, /** @type {number} */ delay, /** @type {unknown[]} */ ...given) => {
      const id = ++timers;
      (delay > 0 ? pause(delay) : Promise.resolve()).then(() => cancelled.delete(id) || callback(...given));
      return id;
    }
  );
}

/** @param {string} id */
const isKnown = (id) => axe.getRules().some((rule) => rule.ruleId === id);

/** @param {Choice} choice @returns {RunOptions} */
const runOptions = ({ tags, experimental, named, only, without }) => {
  const rules = axe
    .getRules(tags)
    .filter((rule) => !rule.tags.includes("deprecated") && (experimental || !rule.tags.includes("experimental")));
  const asked = new Set([...rules.map((rule) => rule.ruleId), ...named.filter(isKnown)]);
  const values = [...asked].filter((id) => (only.length === 0 || only.includes(id)) && !without.includes(id));
  // axe-core refuses to run no rule, and frames are found by its run. Findings that nobody asked for are dropped later.
  if (values.length === 0) values.push("document-title");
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
  relatedNodes: (relatedNodes ?? [])
    .slice(0, MAX_RELATED_NODES)
    .map(({ html, target }) => ({ html: html ?? "", target: flatPath(target) })),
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

/** @param {Element | null} frame */
const sourceOf = (frame) =>
  frame instanceof HTMLIFrameElement && frame.srcdoc ? "" : (/** @type {HTMLIFrameElement} */ (frame)?.src ?? "");

/** Adds to the frames of the scan those that assistive technology is not told of. @param {HiddenFrames} wanted */
function takeHiddenFrames(wanted) {
  if (wanted === "none") return [];
  const isWanted = (/** @type {Element} */ frame) => wanted === "all" || isSeen(frame);
  const hidden = all("iframe, frame").filter((one) => !scope.frames.includes(one) && inScope(one) && isWanted(one));
  scope.frames.push(...hidden);
  return hidden.map((frame) => ({ context: null, selector: describe(frame).selector, source: sourceOf(frame) }));
}

/** In place of `runAxe`, in such a frame. @param {HiddenFrames} wanted */
export function enterHiddenFrame(wanted) {
  hideFrame();
  return { partial: null, frames: takeHiddenFrames(wanted), embeddedPages: [] };
}

export const axeRules = () => axe.getRules();

/**
 * @param {{ include?: any[], exclude?: any[] }} context
 * @param {Choice} choice
 * @param {import("axe-core").Locale | null} locale Given in the top frame, where messages are made.
 * @param {unknown[] | null} internals What gather-internals.js saw.
 * @param {HiddenFrames} hiddenFrames
 */
export async function runAxe(context, choice, locale, internals, hiddenFrames) {
  replaceTimers();
  dropTree();
  if (locale) axe.configure({ locale });
  if (internals) /** @type {any} */ (axe).externalAPIs({ getElementInternals: async () => internals });
  options = runOptions(choice);

  // Listing the frames and starting the run happen in one task, so both see the same frames.
  const frames = all("iframe, frame").length > 0 ? utils.getFrameContexts(context, options) : [];
  const elements = frames.map((/** @type {any} */ { frameSelector }) => select(frameSelector));
  Object.assign(scope, { include: context.include ?? [], exclude: context.exclude ?? [], frames: [...elements] });
  // A partial run describes every node that passes too, which a lone frame can skip.
  const [isTop, part] = [window === window.top, /** @type {import("axe-core").ElementContext} */ (context)];
  ownResults = await (isTop && frames.length === 0
    ? axe.run(part, { ...options, iframes: false })
    : axe.runPartial(part, options));
  const isPage = (/** @type {Element} */ one) =>
    one instanceof HTMLObjectElement && one.contentWindow && isRendered(one);
  const entered = elements.map((/** @type {Element | null} */ frame, /** @type {number} */ at) => ({
    context: frames[at].frameContext,
    selector: flatPath(/** @type {PartialResult} */ (ownResults).frames[at].selector),
    source: sourceOf(frame),
  }));
  return {
    partial: isTop ? null : JSON.stringify(ownResults),
    frames: [...entered, ...takeHiddenFrames(hiddenFrames)],
    // axe-core does not enter these.
    embeddedPages: all("object").filter(isPage).filter(inScope).map(describe),
  };
}

/** @param {(string | null)[]} partials Those of the frames below, depth first; null where one was not scanned. @param {Choice} choice */
export async function finishAxe(partials, choice) {
  const results =
    "violations" in ownResults
      ? ownResults
      : await axe.finishRun([ownResults, ...partials.map((text) => text && JSON.parse(text))], options);
  const actIds = new Map(axe.getRules().map((rule) => [rule.ruleId, rule.actIds]));
  let room = choice.maxFindings;
  /** @param {import("axe-core").Result} rule @param {boolean} needsReview */
  const toRule = ({ id, description, help, helpUrl, tags, impact, nodes }, needsReview) => {
    const fitting = nodes.slice(0, Math.max(room, 0));
    room -= nodes.length;
    const omitted = nodes.length - fitting.length;
    return {
      id,
      description,
      help,
      helpUrl,
      tags,
      impact,
      needsReview,
      actIds: actIds.get(id) ?? [],
      nodes: fitting.map(toNode),
      omitted,
    };
  };
  const rules = [
    ...results.violations.map((rule) => toRule(rule, false)),
    ...(choice.needsReview ? results.incomplete : []).map((rule) => toRule(rule, true)),
  ];
  /** @param {import("axe-core").Result[]} among @param {string} rule */
  const pathsIn = (among, rule) =>
    among.find(({ id }) => id === rule)?.nodes.map(({ target }) => flatPath(target)) ?? [];
  const contrast = {
    weak: pathsIn(results.violations, "color-contrast"),
    weakEnhanced: pathsIn(results.violations, "color-contrast-enhanced"),
    undecided: pathsIn(results.incomplete, "color-contrast"),
  };
  const crashedRules = results.incomplete.filter((rule) => rule.error).map((rule) => rule.id);
  const unknownRules = choice.named.filter((id) => !isKnown(id));
  // One string crosses to us several times faster than the same objects.
  return JSON.stringify({ rules, contrast, crashedRules, unknownRules }, (_, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}
