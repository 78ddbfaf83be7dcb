// Playwright's test runner, which is loaded only when needed: it may be absent, or clash with another runner.
const process = require("node:process");

/** @import { TestInfo } from "@playwright/test" */

/** @returns {typeof import("@playwright/test") | undefined} */
function loadRunner() {
  // The project's copy first, since only the copy that runs the tests knows which one is running.
  for (const from of [{ paths: [process.cwd()] }, {}]) {
    for (const name of ["@playwright/test", "playwright/test"]) {
      const path = resolve(name, from);
      if (path) return require(path);
    }
  }
}

/**
 * @param {string} name
 * @param {{ paths?: string[] }} from
 */
function resolve(name, from) {
  try {
    return require.resolve(name, from);
  } catch {
    return undefined;
  }
}

/** @returns {{ info: TestInfo, step: typeof import("@playwright/test").test.step } | undefined} */
function runningTest() {
  if (process.env.TEST_WORKER_INDEX === undefined) return undefined;
  const test = loadRunner()?.test;
  try {
    return test && { info: test.info(), step: test.step };
  } catch {
    // A worker between tests, or a process that one started.
    return undefined;
  }
}

module.exports = { loadRunner, runningTest };
