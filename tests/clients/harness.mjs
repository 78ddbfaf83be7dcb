// Starts the built binary, its services and small pages to scan. A11YFARM_BIN names the binary.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const root = resolve(import.meta.dirname, "../..");
export const binary = resolve(process.env.A11YFARM_BIN || join(root, "target/debug/a11yfarm"));

/** Ends a test whose event never comes, and does so before the binary would give up on a held page by itself. */
export const patience = { timeout: 120_000 };
const BROWSER_TIMEOUT_MS = "100000";

/** The official TypeScript SDKs, by the revision that each speaks here. */
const SDKS = {
  "2025-11-25": {
    Client: ClientV1,
    Stdio: StdioV1,
    Http: HttpV1,
    callTool: (client, params, options) => client.callTool(params, undefined, options),
  },
  "2026-07-28": {
    Client: v2.Client,
    Stdio: StdioV2,
    Http: v2.StreamableHTTPClientTransport,
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    callTool: (client, params, options) => client.callTool(params, options),
  },
};
export const REVISIONS = Object.keys(SDKS);

/** Runs a program to its end. Any exit code is an answer; a program that could not run, or was killed, is not. */
export function run(program, args, options = {}) {
  const env = { ...process.env, PATH: join(root, ".tools/bin") + delimiter + process.env.PATH };
  return new Promise((done, fail) => {
    execFile(program, args, { env, maxBuffer: Infinity, ...options }, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") fail(error);
      else done({ code: error?.code ?? 0, stdout, stderr });
    });
  });
}

/** Serves on a free loopback port. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close: () => new Promise((done) => server.close(done).closeAllConnections()),
  };
}

const page = (body) =>
  `<!doctype html><html lang="en"><title>Fixture</title><main><h1>Fixture</h1>${body}</main></html>`;
const CLEAN = page("<p>Nothing is wrong here.</p>");
const FAULTY = page(
  `<img id="logo" src="data:,"><p><button id="go" style="padding: 1em"></button><p><input id="city">`,
);

/** Settings for tests that count findings, so that a new rule of ours does not change what they expect. */
export const AXE_ONLY = { AXE_ADVANCED_RULES: "disabled" };

/** What axe-core finds on the faulty page, as `named` gives it. */
export const FAULTS = ["button-name #go", "image-alt #logo", "label #city"];

/** Issues as sorted lines of rule and element. */
export const named = (issues) => issues.map(({ rule, selector }) => `${rule} ${selector.join(" >>> ")}`).sort();

/** The JSON of a tool's result, which must be no error. */
export function answerOf(result) {
  assert.ok(!result.isError, result.content[0].text);
  return JSON.parse(result.content[0].text);
}

/** Owns what tests start. `close` ends it all, the newest first. */
export class Harness {
  #endings = [];
  #settings;

  /** `settings` apply to every run of the binary. */
  constructor(settings = {}) {
    this.#settings = settings;
  }

  defer(ending) {
    this.#endings.push(ending);
  }

  async close() {
    const errors = [];
    for (const ending of this.#endings.splice(0).reverse()) {
      await Promise.resolve()
        .then(ending)
        .catch((error) => errors.push(error));
    }
    if (errors.length > 0) throw new AggregateError(errors);
  }

  async folder() {
    const folder = await mkdtemp(join(tmpdir(), "a11yfarm-clients-"));
    this.defer(() => rm(folder, { recursive: true, force: true }));
    return folder;
  }

  /** Where and with what the binary runs: none of the developer's own settings, proxies or state. */
  async surroundings(settings = {}) {
    const cwd = await this.folder();
    const inherited = ["PATH", "HOME", "TMPDIR", "AXE_CHROME_PATH", "A11YFARM_NO_SANDBOX"].filter(
      (name) => process.env[name],
    );
    const env = {
      ...Object.fromEntries(inherited.map((name) => [name, process.env[name]])),
      A11YFARM_STATE_DIR: cwd,
      A11YFARM_EGRESS_ALLOW: "127.0.0.1",
      ARA_BASE_URL: "http://127.0.0.1:9",
      BROWSER_TIMEOUT_MS,
      ...this.#settings,
      ...settings,
    };
    return { cwd, env };
  }

  async command(args, settings) {
    return run(binary, args, await this.surroundings(settings));
  }

  /** Resolves with the log entry that says the process is ready. */
  async #daemon(args, settings, readyMessage) {
    const surroundings = await this.surroundings({ A11YFARM_LOG_FORMAT: "json", ...settings });
    const child = spawn(binary, args, { ...surroundings, stdio: ["ignore", "ignore", "pipe"] });
    const ended = new Promise((done) => child.on("close", done));
    this.defer(() => {
      child.kill();
      return ended;
    });
    const log = [];
    return new Promise((ready, fail) => {
      child.on("error", fail);
      ended.then(() => fail(new Error(`${args[0]} ended before it was ready:\n${log.join("\n")}`)));
      createInterface(child.stderr).on("line", (line) => {
        log.push(line);
        const entry = line.startsWith("{") && JSON.parse(line);
        if (entry.message === readyMessage) ready(entry);
      });
    });
  }

  /** Without the settings of `services`, it runs a worker of its own. */
  async gateway(settings) {
    const { address } = await this.#daemon(["gateway", "--listen", "127.0.0.1:0", "--allow-anonymous"], settings, "listening");
    return { address, url: `http://${address}`, mcp: `http://${address}/mcp` };
  }

  async worker(settings) {
    await this.#daemon(["worker"], settings, "working");
  }

  /** A private RabbitMQ, Redis and S3 server. Resolves with the settings that name them. */
  async services() {
    const [script, folder] = [join(root, "scripts/services"), await this.folder()];
    this.defer(() => run(script, ["down", folder]));
    const { code, stdout, stderr } = await run(script, ["up", folder]);
    if (code !== 0) throw new Error(stderr);
    return Object.fromEntries([...stdout.matchAll(/^export (\w+)='(.*)'$/gm)].map(([, name, value]) => [name, value]));
  }

  /** An MCP client of a gateway, or of a new server on stdio: the binary, unless `server` has another command. */
  async connect(revision, server, options = {}) {
    const sdk = SDKS[revision];
    const client = new sdk.Client({ name: "a11yfarm-tests", version: "0" }, { ...sdk.options, ...options });
    const transport = server?.mcp
      ? new sdk.Http(new URL(server.mcp))
      : new sdk.Stdio({ command: binary, args: ["mcp"], ...(await this.surroundings({ LOG_LEVEL: "warn" })), ...server });
    // The first SDK tells the agreed revision to its transport only.
    let agreed;
    const setProtocolVersion = transport.setProtocolVersion?.bind(transport);
    transport.setProtocolVersion = (version) => {
      agreed = version;
      setProtocolVersion?.(version);
    };
    this.defer(() => client.close());
    await client.connect(transport);
    // Once it has listed the tools, an SDK checks each result against its tool's output schema.
    const { tools } = await client.listTools();
    return {
      client,
      tools,
      revision: client.getNegotiatedProtocolVersion?.() ?? agreed,
      // A test's own timeout bounds a call, and not the client's minute.
      call: (name, args, options) => sdk.callTool(client, { name, arguments: args }, { timeout: 600_000, ...options }),
    };
  }

  /** Pages to scan. One from `hold()` is answered only once released, and tells when it is asked for and dropped. */
  async site() {
    const routes = new Map([
      ["/clean", (response) => response.end(CLEAN)],
      ["/faulty", (response) => response.end(FAULTY)],
    ]);
    const { origin, close } = await listen((request, response) => {
      response.setHeader("content-type", "text/html; charset=utf-8");
      if (routes.has(request.url)) routes.get(request.url)(response);
      else response.writeHead(404).end();
    });
    this.defer(close);

    const hold = () => {
      const path = `/held/${routes.size}`;
      const asked = new Promise((done) => routes.set(path, done));
      return {
        url: origin + path,
        asked,
        dropped: asked.then((response) => once(response, "close")),
        release: async () => void (await asked).end(FAULTY),
      };
    };
    return { clean: `${origin}/clean`, faulty: `${origin}/faulty`, hold };
  }
}
