// Each tool as a whole process on a list of pages. Every run is checked to have scanned them all.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

import { ROOT } from "./farm.mjs";
import { memoryBytes } from "./processes.mjs";

export const PEERS = join(ROOT, "benches/peers");

/**
 * @typedef {object} Run
 * @property {number} seconds
 * @property {number} findings
 * @property {number} peakBytes Of all its processes, if that was asked for.
 * @property {number[]} [pageMs]
 * @property {string[]} [listed] Each finding as its page, its rule and its element.
 * @property {number} [reused] Pages that the cache gave.
 */

/**
 * @typedef {object} Report What is read of a11yfarm's.
 * @property {{findings: number, reused?: number}} summary
 * @property {{url: string, error?: object, data: {rule: string, selector: string[]}[]}[]} pages
 */

export class Tools {
  /**
   * @param {string} binary
   * @param {string} browser
   * @param {string} folder For reports and state.
   */
  constructor(binary, browser, folder) {
    this.binary = binary;
    this.browser = browser;
    this.folder = folder;
    const { PATH, HOME, A11YFARM_NO_SANDBOX } = process.env;
    this.env = { PATH, HOME, A11YFARM_NO_SANDBOX, AXE_CHROME_PATH: browser, A11YFARM_STATE_DIR: join(folder, "state") };
  }

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {{env?: Record<string, string>, weighs?: boolean}} [options]
   */
  async #time(program, args, { env, weighs } = {}) {
    const started = performance.now();
    const child = spawn(program, args, { cwd: this.folder, env: { ...this.env, ...env } });
    let [stdout, stderr, peakBytes] = ["", "", 0];
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr = (stderr + text).slice(-2000)));
    const weigh = () => weighs && (peakBytes = Math.max(peakBytes, memoryBytes(child.pid ?? NaN)));
    const scales = setInterval(weigh, 1000);
    await once(child, "close");
    clearInterval(scales);
    return { seconds: (performance.now() - started) / 1000, stdout, stderr, peakBytes };
  }

  /**
   * @param {"scan" | "audit"} command
   * @param {string[]} urls
   * @param {string[]} flags
   * @param {{env?: Record<string, string>, weighs?: boolean}} [options]
   */
  async #report(command, urls, flags, options) {
    const [list, file] = [join(this.folder, "urls.txt"), join(this.folder, "report.json")];
    writeFileSync(list, urls.join("\n"));
    rmSync(file, { force: true });
    const args = [command, "--no-local", "--urls", list, "--format", "json", "--output", file, ...flags];
    const run = await this.#time(this.binary, args, options);
    /** @type {Report | undefined} */
    const report = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
    if (report?.pages.filter(({ error }) => !error).length !== urls.length) {
      throw new Error(`a11yfarm did not scan every page: ${run.stderr}`);
    }
    return { run, report };
  }

  /**
   * @param {string[]} urls
   * @param {string[]} flags
   * @param {{gateway?: number, weighs?: boolean}} [options] The port of a farm's gateway.
   * @returns {Promise<Run>}
   */
  async scan(urls, flags, { gateway, weighs } = {}) {
    const env = gateway ? { AXE_SERVER_URL: `http://127.0.0.1:${gateway}` } : undefined;
    const { run, report } = await this.#report("scan", urls, ["--best-practices", ...flags], { env, weighs });
    const listed = report.pages.flatMap(({ url, data }) =>
      data.map(({ rule, selector }) => `${url} ${rule} ${selector}`),
    );
    return { ...run, findings: report.summary.findings, reused: report.summary.reused, listed: listed.sort() };
  }

  /**
   * @param {string[]} urls
   * @returns {Promise<Run>}
   */
  async audit(urls) {
    return { ...(await this.#report("audit", urls, [])).run, findings: NaN };
  }

  /**
   * @param {string[]} urls
   * @returns {Promise<Run>}
   */
  async pa11y(urls) {
    const defaults = {
      runners: ["axe"],
      standard: "WCAG2AA",
      concurrency: availableParallelism(),
      viewport: { width: 1000, height: 1080 },
      timeout: 120_000,
      // With it, most pages fail at once in the headless shell.
      useIncognitoBrowserContext: false,
      chromeLaunchConfig: { executablePath: this.browser, args: ["--no-sandbox"] },
      reporters: [["json", { fileName: join(this.folder, "pa11y.json") }]],
    };
    writeFileSync(join(this.folder, ".pa11yci"), JSON.stringify({ defaults, urls }));
    writeFileSync(join(this.folder, "pa11y.json"), '{"results": {}}');
    const run = await this.#time(join(PEERS, "node_modules/.bin/pa11y-ci"), []);
    /** @type {{code?: string}[][]} */
    const pages = Object.values(JSON.parse(readFileSync(join(this.folder, "pa11y.json"), "utf8")).results);
    // A page that failed has its error in place of issues.
    if (pages.length !== urls.length || pages.flat().some(({ code }) => !code)) {
      throw new Error(`pa11y-ci did not scan every page: ${run.stderr}`);
    }
    return { ...run, findings: pages.flat().length };
  }

  /**
   * @param {string[]} urls
   * @param {number} [concurrency]
   * @returns {Promise<Run>}
   */
  async playwright(urls, concurrency = availableParallelism()) {
    const args = [join(PEERS, "playwright.mjs"), this.browser, String(concurrency), ...urls];
    const run = await this.#time(process.execPath, args);
    /** @type {{findings: number, ms: number}[]} */
    const pages = JSON.parse(run.stdout || "[]");
    if (pages.length !== urls.length) throw new Error(`Playwright did not scan every page: ${run.stderr}`);
    return { ...run, findings: pages.reduce((sum, page) => sum + page.findings, 0), pageMs: pages.map(({ ms }) => ms) };
  }
}
