// Scans many pages on two gateways and three workers while the farm is being broken, then checks that nothing was
// lost, doubled or left behind. Run it through scripts/soak.

import { createHash, randomInt } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { main, relay, until, usage } from "./lib/farm.mjs";
import { wholeNumbers } from "./lib/options.mjs";
import { findingsOf, serveSmallPages, summarise } from "./lib/site.mjs";

/** @typedef {import("./lib/farm.mjs").Farm} Farm */
/** @typedef {import("./lib/farm.mjs").Program} Program */
/** @typedef {Awaited<ReturnType<typeof serveSmallPages>>} Site */

const [GATEWAYS, WORKERS, SLOTS] = [2, 3, 2];
const LEASE_SECONDS = 10;
const TAKEOVER_SECONDS = 15;
const PAGES_PER_FAULT = 45;
/** No fault is planned in the last part of the scan, so that one which waits its turn still finds work to disturb. */
const DISTURBED_SHARE = 0.85;
/** A farm that ends no page for this long is stuck. */
const STALL_SECONDS = 180;

/** What can happen to whom. `stop` is SIGTERM, `kill` is SIGKILL, and `wipe` is `kill` with the data deleted. */
const KINDS = [
  ...["kill", "freeze", "stop"].map((action) => ({ action, target: "worker" })),
  ...["kill", "freeze", "stop"].map((action) => ({ action, target: "gateway" })),
  ...["kill", "freeze", "wipe"].map((action) => ({ action, target: "rabbitmq" })),
  ...["kill", "freeze"].map((action) => ({ action, target: "redis" })),
];

/**
 * @typedef {object} Fault
 * @property {string} action
 * @property {string} target
 * @property {number} worker Which one, if the target is a worker.
 * @property {number} after It is due once this many pages have ended, however fast the machine.
 * @property {number} seconds How long the target stays frozen or down.
 */

/**
 * Every kind of fault comes once, in a shuffled order, before any comes again.
 * @param {number} seed
 * @param {number} pages
 * @returns {Fault[]}
 */
function plan(seed, pages) {
  let draws = 0;
  const below = (/** @type {number} */ limit) =>
    createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  const length = Math.max(1, Math.floor(pages / PAGES_PER_FAULT));
  const spacing = (pages * DISTURBED_SHARE) / length;
  /** @type {typeof KINDS} */
  const deck = [];
  return Array.from({ length }, (_, at) => {
    if (deck.length === 0) deck.push(...KINDS);
    const [kind] = deck.splice(below(deck.length), 1);
    const seconds = kind.action === "freeze" ? LEASE_SECONDS + 2 + below(7) : below(LEASE_SECONDS + 4);
    return {
      ...kind,
      worker: below(WORKERS),
      after: 1 + Math.floor(at * spacing) + below(Math.ceil(spacing)),
      seconds,
    };
  });
}

/** @param {Program} client */
const reported = (client) => client.lines.flatMap((line) => /^\[\d+\/\d+\] (\S+): /.exec(line)?.[1] ?? []);

class Soak {
  /** @type {Program[]} */ gateways = [];
  /** @type {Program[]} */ workers = [];
  /** The gateway that the client last connected to. */
  watched = 0;
  hasPassed = true;

  /**
   * @param {Farm} farm
   * @param {Site} site
   */
  constructor(farm, site) {
    this.farm = farm;
    this.site = site;
  }

  /** @param {string} text */
  note(text) {
    console.log(`${process.uptime().toFixed(0).padStart(4)} s  ${text}`);
    appendFileSync(join(this.farm.logs, "soak.log"), `${new Date().toISOString()} ${text}\n`);
  }

  /**
   * @param {string} claim
   * @param {string[]} problems
   */
  check(claim, problems) {
    this.hasPassed &&= problems.length === 0;
    this.note(`${problems.length === 0 ? "ok" : "FAILED"}: ${claim}`);
    for (const problem of problems.slice(0, 10)) this.note(`    ${problem}`);
    if (problems.length > 10) this.note(`    and ${problems.length - 10} more`);
  }

  /**
   * What the workers have logged about a job.
   * @param {string} jobId
   * @param {string} message
   */
  logged(jobId, message) {
    return this.farm.programs.flatMap((worker) =>
      worker.events
        .filter((event) => event.span?.job_id === jobId && event.message.startsWith(message))
        .map((event) => ({ ...event, worker })),
    );
  }

  async start() {
    await this.farm.startServices();
    while (this.gateways.length < GATEWAYS) this.gateways.push(await this.farm.startGateway());
    while (this.workers.length < WORKERS) this.workers.push(await this.farm.startWorker(SLOTS));
    this.note(`${GATEWAYS} gateways and ${WORKERS} workers of ${SLOTS} slots are up`);
  }

  /**
   * Kills a worker that has only just taken a page, so that nearly its whole lease has to run out.
   * @param {"analyze" | "scan"} kind
   * @param {number} page
   */
  async checkTakeover(kind, page) {
    const url = this.site.url(page);
    this.site.stalled.add(page);
    const work = { analyze: { url }, scan: { pages: [{ url }] } };
    const [{ jobId }] = await this.farm.call(this.gateways[0], "SubmitJob", { [kind]: work[kind] });
    const { worker } = await until("the job to start", 60, () => this.logged(jobId, "started")[0]);
    await until("its page to be requested", 60, () => !this.site.stalled.has(page));
    const killedAt = Date.now();
    await worker.end("SIGKILL");
    const again = () => this.logged(jobId, "started").find((event) => event.worker !== worker);
    const seconds = (Date.parse((await until("the job to restart", 60, again)).timestamp) - killedAt) / 1000;
    const { job } = (await this.farm.call(this.gateways[0], "WatchJob", { jobId })).at(-1);
    this.check(`a killed worker's ${kind} job restarts within ${TAKEOVER_SECONDS} s (${seconds.toFixed(1)} s)`, [
      ...(seconds <= TAKEOVER_SECONDS ? [] : ["it took too long"]),
      ...differences(job, { scannedPages: 1, retries: 1, findings: findingsOf(page).length }),
    ]);
    this.workers[this.workers.indexOf(worker)] = await this.farm.startWorker(SLOTS);
  }

  /**
   * Breaks something, and returns once it is back.
   * @param {Fault} fault
   * @param {number} ended
   */
  async strike({ action, target, worker, seconds }, ended) {
    const { farm } = this;
    const [peers, place] = target === "worker" ? [this.workers, worker] : [this.gateways, this.watched];
    const program = ["worker", "gateway"].includes(target) ? peers[place] : undefined;
    this.note(`after ${ended} pages: ${action} ${program?.name ?? target} for ${seconds} s`);
    if (action === "freeze") return farm.freeze(program?.pid ?? farm.pidOf(target), seconds);
    await (program ? program.end(action === "stop" ? "SIGTERM" : "SIGKILL") : farm.killService(target));
    if (action === "wipe") rmSync(join(farm.services, target), { recursive: true });
    await sleep(seconds * 1000);
    if (program) {
      peers[place] = await (target === "worker" ? farm.startWorker(SLOTS) : farm.startGateway());
    } else {
      await farm.startServices();
      // RabbitMQ 3.10 does not survive a kill just after its queues were declared: see scripts/services.
      if (action === "wipe") await sleep(8000);
    }
  }

  /**
   * Faults overlap, except on one worker, on the gateways, and on the services, which scripts/services starts together.
   * @param {Fault[]} faults
   * @param {Program} client
   * @returns {Promise<Fault[]>} Those that struck before the scan ended.
   */
  async disturb(faults, client) {
    const laneOf = (/** @type {Fault} */ fault) => ({ worker: fault.worker, gateway: "gateways" })[fault.target];
    /** @type {Fault[]} */
    const struck = [];
    const runLane = async (/** @type {ReturnType<typeof laneOf>} */ lane) => {
      for (const fault of faults.filter((fault) => laneOf(fault) === lane)) {
        await until("the fault's turn", Infinity, () => !client.isRunning || reported(client).length >= fault.after);
        if (!client.isRunning) return;
        struck.push(fault);
        await this.strike(fault, reported(client).length);
      }
    };
    await Promise.all([...new Set(faults.map(laneOf))].map(runLane));
    return struck;
  }

  /**
   * @param {number} pages
   * @param {Fault[]} faults
   */
  async checkScan(pages, faults) {
    const urls = Array.from({ length: pages }, (_, page) => this.site.url(page));
    const balancer = await relay(() => this.gateways[(this.watched = (this.watched + 1) % GATEWAYS)].port);
    const startedAt = performance.now();
    const { client, report } = this.farm.scan(balancer, urls);
    const jobId = await until("the scan to be accepted", 60, () => /^job (\w+):/m.exec(client.lines.join("\n"))?.[1]);
    const follow = async () => {
      while (client.isRunning) {
        const seen = client.lines.length;
        await until("a page to end", STALL_SECONDS, () => !client.isRunning || client.lines.length > seen);
      }
      return (performance.now() - startedAt) / 1000;
    };
    const [seconds, struck] = await Promise.all([follow(), this.disturb(faults, client)]);

    const [job] = await this.farm.call(this.gateways[0], "GetJob", { jobId });
    const replay = await this.farm.call(this.gateways[1], "WatchJob", { jobId });
    const refused = this.logged(jobId, "dropped").length + this.logged(jobId, "left for another").length;
    this.note(
      `${pages} pages took ${seconds.toFixed(0)} s under ${struck.length} of ${faults.length} faults: ` +
        `${this.logged(jobId, "started").length} runs, ${job.retries} counted retries, ` +
        `${refused} runs given up or refused`,
    );
    const kinds = (/** @type {Fault[]} */ some) => [
      ...new Set(some.map(({ action, target }) => `${action} ${target}`)),
    ];
    const missed = kinds(faults).filter((kind) => !kinds(struck).includes(kind));
    this.check("the scan met every kind of fault that was planned", missed);

    const judge = (/** @type {string} */ url, /** @type {number} */ page, /** @type {any} */ result) => {
      if (result?.status !== "scanned") return `${url}: ${JSON.stringify(result?.error ?? "not in the report")}`;
      const [found, expected] = [result.data, findingsOf(page)].map(summarise);
      return result.url === url && found === expected ? [] : `${url}: ${found} instead of ${expected}`;
    };
    const results = client.status === 0 || client.status === 3 ? report().pages : [];
    this.check("every page succeeded, with its own findings", [
      ...(client.status === 0 ? [] : [`the client ended with ${client.status}: ${client.lines.at(-1)}`]),
      ...urls.flatMap((url, page) => judge(url, page, results[page])),
    ]);

    const miscounted = (/** @type {string} */ where, /** @type {string[]} */ seen, fewest = 1) => {
      const counts = new Map(urls.map((url) => [url, 0]));
      for (const url of seen) counts.set(url, (counts.get(url) ?? 0) + 1);
      return [...counts].flatMap(([url, count]) =>
        count < fewest || count > 1 ? `${url}: ${count} times ${where}` : [],
      );
    };
    this.check("every page ended exactly once", [
      ...miscounted("in the client's watch", reported(client)),
      ...miscounted(
        "in the store",
        replay.flatMap((event) => event.page?.url ?? []),
      ),
      // A worker may die, or lose Redis's answer, between a commit and its log line.
      ...miscounted(
        "committed",
        this.logged(jobId, "committed").map(({ span }) => urls[span?.page ?? -1]),
        0,
      ),
    ]);

    const findings = urls.reduce((sum, _, page) => sum + findingsOf(page).length, 0);
    this.check(
      `the job counts ${pages} pages and ${findings} findings`,
      differences(job, {
        state: "JOB_STATE_SUCCEEDED",
        totalPages: pages,
        scannedPages: pages,
        failedPages: 0,
        findings,
      }),
    );
  }

  async checkEnd() {
    const { programs } = this.farm;
    await Promise.all([...this.workers, ...this.gateways].map((program) => program.end("SIGTERM")));
    const endedWell = (/** @type {Program} */ { name, status, wasToldToEnd }) =>
      name.startsWith("scan") || (wasToldToEnd && (status === 0 || status === "SIGKILL"));
    this.check(
      "no gateway or worker ended by itself, and each exited 0 on SIGTERM",
      programs.filter((program) => !endedWell(program)).map(({ name, status }) => `${name} ended with ${status}`),
    );
    const left = () => programs.flatMap((program) => program.leftovers().map((what) => `${program.name}: ${what}`));
    await until("the browsers to go", 5, () => left().length === 0).catch(() => {});
    this.check("no browser or temporary folder is left", left());
  }
}

/**
 * @param {Record<string, unknown>} actual
 * @param {Record<string, unknown>} expected
 */
function differences(actual, expected) {
  return Object.entries(expected).flatMap(([name, value]) =>
    actual[name] === value ? [] : `${name} is ${actual[name]} instead of ${value}`,
  );
}

const { seed, pages } = wholeNumbers("scripts/soak", {
  seed: { default: randomInt(1e6), min: 0, max: Number.MAX_SAFE_INTEGER },
  // They all go on one command line.
  pages: { default: 1000, min: 1, max: 20_000 },
});
const binary = process.env.A11YFARM_BIN || usage("set A11YFARM_BIN, or run scripts/soak");

await main(binary, 600 + 2 * pages, async (farm) => {
  const soak = new Soak(farm, await serveSmallPages());
  soak.note(`scripts/soak --seed ${seed} --pages ${pages}`);
  await soak.start();
  await soak.checkTakeover("analyze", pages);
  await soak.checkTakeover("scan", pages + 1);
  await soak.checkScan(pages, plan(seed, pages));
  await soak.checkEnd();
  soak.note(soak.hasPassed ? "passed" : "FAILED");
  return soak.hasPassed;
});
