// `toHaveNoFindings`. Whatever keeps it from judging is thrown, since `.not` would turn a failure into a pass.
const { LEVELS, sortOut } = require("./findings.cjs");
const { loadRunner } = require("./runner.cjs");
const { isPage, scan } = require("./scan.cjs");
const { verdict } = require("./text.cjs");

/** @import { Page } from "playwright-core" */
/** @import { Report, ScanOptions } from "./index.js" */

/** @type {typeof import("./index.js").matchers} */
const matchers = {
  async toHaveNoFindings(received, { failOn = "any", ...options } = {}) {
    if (!LEVELS.includes(failOn)) throw new TypeError(`failOn is "${failOn}", and must be one of ${LEVELS.join(", ")}.`);
    const report = await reportOf(received, options);
    const pass = sortOut(report, failOn).failing.length === 0;
    const call = `expect(${isPage(received) ? "page" : "report"})${pass ? ".not" : ""}.toHaveNoFindings()`;
    return { pass, message: () => `${call} failed\n\n${verdict(report, failOn)}` };
  },
};

/**
 * @param {Page | Report} received
 * @param {ScanOptions} options
 */
async function reportOf(received, options) {
  if (isPage(received)) return scan(received, options);
  if (!received?.data || typeof received.pageUrl !== "string") {
    throw new TypeError("toHaveNoFindings takes a Playwright page, or the report that `await scan(page)` gives.");
  }
  const unused = Object.keys(options);
  if (unused.length > 0) throw new TypeError(`With a report, only failOn applies. Give ${unused.join(", ")} to scan.`);
  return received;
}

/** @type {typeof import("./index.js").expect | undefined} */
let extended;

function extendedExpect() {
  extended ??= loadRunner()?.expect.extend(matchers);
  if (!extended) throw new Error("The `expect` of a11yfarm/playwright needs @playwright/test. Run: npm install -D @playwright/test");
  return extended;
}

/** Stands in for Playwright's, so that those who only call `scan` never load the runner. */
const expect = new Proxy(() => {}, {
  apply: (_, self, args) => Reflect.apply(extendedExpect(), self, args),
  get: (_, key) => Reflect.get(extendedExpect(), key),
});

module.exports = { expect, matchers };
