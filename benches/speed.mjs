// Times a11yfarm beside its peers, and prints the table of docs/speed.md. See scripts/bench.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { ROUTES, serveApp } from "../tests/app/server.mjs";
import { Harness, REVISIONS, binary, listen } from "../tests/clients/harness.mjs";
import { serveRealPages } from "../tests/clients/real-pages.mjs";
import { FAULTS, WIDGETS_PAGE } from "../tests/clients/widgets.mjs";
import { ROOT, main, until, usage } from "./lib/farm.mjs";
import { Tools } from "./lib/tools.mjs";

/** @typedef {import("./lib/farm.mjs").Farm} Farm */
/** @typedef {import("./lib/tools.mjs").Run} Run */
/** @typedef {{farm: Farm, tools: Tools, real: string[], app: string[], urls: string[]}} Bench `urls` are both lists. */

const ROUNDS = 3;
/** An agent reads an answer before it calls again. */
const THINKING_MS = 300;
const AXE_ALONE = ["--advanced-rules", "disabled"];
const AUDITED_PAGES = 10;

const median = (/** @type {number[]} */ numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const round = (/** @type {number} */ value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const row = (/** @type {string[]} */ ...cells) => console.log(`| ${cells.join(" | ")} |`);

/**
 * The median run of each, taken in turn so that a slow spell of the machine weighs on all.
 * @param {(() => Promise<Run>)[]} runs
 */
async function interleaved(runs) {
  /** @type {Run[][]} */
  const results = runs.map(() => []);
  for (let done = 0; done < ROUNDS; done += 1) {
    for (const [at, run] of runs.entries()) results[at].push(await run());
  }
  return results.map((all) => all.toSorted((a, b) => a.seconds - b.seconds)[ROUNDS >> 1]);
}

/** @param {number} pid The peak of that process alone. */
const peakMegabytes = (pid) => Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1000;

/** @type {Record<string, (bench: Bench) => Promise<void>>} */
const PARTS = {
  async peers({ farm, tools, urls }) {
    const cache = ["--cache", join(farm.folder, "cache")];
    const filling = await tools.scan(urls, cache);
    const [pa11y, playwright, on, off, again] = await interleaved([
      () => tools.pa11y(urls),
      () => tools.playwright(urls),
      () => tools.scan(urls, []),
      () => tools.scan(urls, AXE_ALONE),
      () => tools.scan(urls, cache),
    ]);
    const figures = (/** @type {Run} */ run) => `${round(run.seconds)} s, ${run.findings} findings`;
    const speed = (/** @type {Run} */ run) =>
      `${round(pa11y.seconds / run.seconds)} times pa11y-ci, ${round(playwright.seconds / run.seconds)} times Playwright`;
    const unlike = (/** @type {Run} */ one, /** @type {Run} */ other) =>
      one.listed?.filter((finding) => !other.listed?.includes(finding)).length ?? NaN;
    row("pa11y-ci", figures(pa11y), "");
    row("@axe-core/playwright", figures(playwright), "");
    row("`scan`, default settings", figures(on), speed(on));
    row("`scan`, Advanced Rules off", figures(off), speed(off));
    row("`scan --cache`, the first time", figures(filling), speed(filling));
    const reuse = `${again.reused} of ${urls.length} pages reused, ${unlike(again, on) + unlike(on, again)} findings differ`;
    row("`scan --cache`, nothing changed", `${figures(again)}, ${reuse}`, speed(again));
  },

  async latency({ tools, app }) {
    const harness = new Harness({ AXE_CHROME_PATH: tools.browser });
    /** @type {number[][]} */
    const [ours, theirs] = [[], []];
    try {
      const mcp = await harness.connect(REVISIONS[0]);
      for (let done = 0; done < 2 * ROUNDS; done += 1) {
        for (const url of app) {
          await sleep(THINKING_MS);
          const started = performance.now();
          const result = await mcp.call("analyze", { url, bestPractices: true });
          if (result.isError) throw new Error(result.content[0].text);
          ours.push(performance.now() - started);
        }
        await sleep(THINKING_MS);
        theirs.push(...((await tools.playwright(app, 1)).pageMs ?? []));
      }
    } finally {
      await harness.close();
    }
    const share = `${round(median(ours) / median(theirs))} of Playwright's ${round(median(theirs))} ms`;
    row("One `analyze` of the test application on a running MCP server", `${round(median(ours))} ms`, share);
  },

  async audit({ tools, real }) {
    const spread = Array.from(
      { length: AUDITED_PAGES },
      (_, at) => real[Math.floor((at * real.length) / AUDITED_PAGES)],
    );
    const [pa11y, audit] = await interleaved([() => tools.pa11y(spread), () => tools.audit(spread)]);
    const ratio = `${round(audit.seconds / pa11y.seconds)} times pa11y-ci's ${round(pa11y.seconds)} s`;
    row(`\`audit\` of ${AUDITED_PAGES} real pages`, `${round(audit.seconds)} s`, ratio);
  },

  async explore({ tools }) {
    const site = await listen((_, response) => response.setHeader("content-type", "text/html").end(WIDGETS_PAGE));
    const harness = new Harness({ AXE_CHROME_PATH: tools.browser });
    const seconds = [];
    for (let done = 0; done < ROUNDS; done += 1) {
      const started = performance.now();
      const { stdout } = await harness.command(["analyze", site.origin, "--explore", "--format", "json"]);
      seconds.push((performance.now() - started) / 1000);
      const { data, gaps } = JSON.parse(stdout);
      if (data.length !== FAULTS.length || gaps.length > 0) throw new Error(stdout);
    }
    await Promise.all([harness.close(), site.close()]);
    row("`analyze --explore` on a page with 30 distinct widgets", `${round(median(seconds))} s, 30 findings`, "");
  },

  async farm({ farm, tools, urls }) {
    await farm.startServices();
    const [gateway, worker] = [await farm.startGateway(), await farm.startWorker()];
    const [embedded, through] = await interleaved([
      () => tools.scan(urls, AXE_ALONE),
      () => tools.scan(urls, AXE_ALONE, { gateway: gateway.port }),
    ]);
    const share = `${round(through.seconds / embedded.seconds)} times the embedded ${round(embedded.seconds)} s`;
    row("The scan through a farm with one worker", `${round(through.seconds)} s`, share);

    const pages = Array.from({ length: 50_000 }, (_, page) => ({ url: `${urls[page % urls.length]}?${page}` }));
    const [{ jobId }] = await farm.call(gateway, "SubmitJob", { scan: { pages } });
    const committed = () =>
      worker.events.filter(({ message, span }) => message === "committed" && span?.job_id === jobId);
    await until("the large scan to get going", 300, () => committed().length >= 100);
    await farm.call(gateway, "CancelJob", { jobId });
    row("A gateway holding a 50,000-page scan", `${round(peakMegabytes(gateway.pid))} MB at most`, "");
    row("Its worker, without the browser", `${round(peakMegabytes(worker.pid))} MB at most`, "");
    await Promise.all([gateway.end("SIGTERM"), worker.end("SIGTERM")]);
  },

  async queue({ farm }) {
    await farm.startServices();
    const options = { cwd: ROOT, env: { ...process.env, ...farm.env }, encoding: /** @type {const} */ ("utf8") };
    const rates = JSON.parse(execFileSync("cargo", ["bench", "--locked", "--quiet", "--bench", "no_work"], options));
    row("The farm with no work, one-page jobs", `${round(rates.jobs)} a second`, "");
    row("The farm with no work, pages of a scan", `${round(rates.pages)} a second`, "");
  },

  async scale({ tools, urls }) {
    const list = (/** @type {number} */ length) => Array.from({ length }, (_, at) => `${urls[at % urls.length]}?${at}`);
    const short = await tools.scan(list(240), AXE_ALONE, { weighs: true });
    const long = await tools.scan(list(2400), AXE_ALONE, { weighs: true });
    const figures = (/** @type {Run} */ run, /** @type {number} */ pages) =>
      `${round((1000 * run.seconds) / pages)} ms a page, ${round(run.peakBytes / 1e6)} MB at most`;
    const ratios = [long.seconds / 10 / short.seconds, long.peakBytes / short.peakBytes].map(round);
    row("240 pages", figures(short, 240), "");
    row("2,400 pages", figures(long, 2400), `${ratios[0]} times the time, ${ratios[1]} times the memory`);
  },
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!wanted.every((part) => part in PARTS)) usage(`usage: scripts/bench [${Object.keys(PARTS).join("|")}]...`);

await main(binary, 3 * 3600, async (farm) => {
  const doctor = spawnSync(binary, ["doctor"], { encoding: "utf8" }).stdout;
  const [, browser, versions] = /^ok +browser +(.+?) (\(.+), sandbox/m.exec(doctor) ?? [];
  if (!browser) throw new Error(doctor);
  console.log(`${cpus().length} x ${cpus()[0].model}, ${round(totalmem() / 2 ** 30)} GiB ${versions}\n`);
  row("Work", "Measured", "Ratio");
  row("---", "---", "---");
  const [{ urls: real }, { url }] = [await serveRealPages(), await serveApp({ build: "faulty", isOpen: true })];
  const app = ROUTES.map((route) => url + route);
  const bench = { farm, tools: new Tools(binary, browser, farm.folder), real, app, urls: [...real, ...app] };
  for (const part of wanted) await PARTS[part](bench);
  return true;
});
