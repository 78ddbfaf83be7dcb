// Scans a page, and attaches the report to the running test.
const { analyze } = require("./analyze.cjs");
const { scanError } = require("./error.cjs");
const { runningTest } = require("./runner.cjs");
const { wholeReport } = require("./text.cjs");
const { Tunnel } = require("./tunnel.cjs");

/** @import { TestInfo } from "@playwright/test" */
/** @import { Page } from "playwright-core" */
/** @import { Report, ScanOptions } from "./index.js" */

/** @type {WeakMap<Page, Promise<unknown>>} */
const latestScans = new WeakMap();
/** @type {WeakMap<TestInfo, number>} */
const reportCounts = new WeakMap();

/** @type {typeof import("./index.js").scan} */
async function scan(page, options = {}) {
  if (!isPage(page)) throw new TypeError("scan takes a Playwright page. To scan a part of it, give the option `selector`.");
  const test = runningTest();
  if (!test) return scanInTurn(page, options);
  // As a step, the scan and its time show in the runner's report.
  const report = await test.step("a11yfarm scan", () => scanInTurn(page, options));
  await attach(test.info, report);
  return report;
}

/**
 * @param {any} value
 * @returns {value is Page}
 */
function isPage(value) {
  return typeof value?.context === "function" && typeof value.mainFrame === "function";
}

/**
 * A scan restyles texts to measure them, which another scan of that page must not see.
 * @param {Page} page
 * @param {ScanOptions} options
 */
function scanInTurn(page, options) {
  const start = () => scanNow(page, options);
  const report = Promise.resolve(latestScans.get(page)).then(start, start);
  latestScans.set(page, report);
  return report;
}

/**
 * @param {Page} page
 * @param {ScanOptions} options
 */
async function scanNow(page, options) {
  if (page.isClosed()) throw scanError("it is closed. Is an `await` missing?");
  const browser = page.context().browser()?.browserType().name() ?? "chromium";
  if (browser !== "chromium") {
    throw scanError(`it is open in ${browser}, and only Chromium can be scanned. Use test.skip(browserName !== "chromium").`);
  }
  const tunnel = await Tunnel.open(page).catch((error) => Promise.reject(scanError(error.message)));
  try {
    return await analyze(tunnel, options);
  } finally {
    await tunnel.close();
  }
}

/**
 * @param {TestInfo} info
 * @param {Report} report
 */
async function attach(info, report) {
  const count = (reportCounts.get(info) ?? 0) + 1;
  reportCounts.set(info, count);
  const name = count === 1 ? "a11yfarm" : `a11yfarm-${count}`;
  await info.attach(`${name}.txt`, { body: wholeReport(report), contentType: "text/plain" });
  await info.attach(`${name}.json`, { body: JSON.stringify(report, null, 2), contentType: "application/json" });
}

module.exports = { isPage, scan };
