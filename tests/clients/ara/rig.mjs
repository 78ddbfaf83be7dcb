// The binary beside the stand-in, for tests through an MCP client.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { Harness, binary } from "../harness.mjs";
import { CRITERIA, WRITE_RESULTS, startAra } from "./index.mjs";

export const EVERY_EVIDENCE = ["clavier", "rendu", "restitution", "humain"];

/** A result for each criterion of the type on each page: `COMPLIANT`, unless `fields(criterion, pageId)` says otherwise. */
export const resultsFor = (auditType, pageIds, fields = () => {}) =>
  pageIds.flatMap((pageId) =>
    CRITERIA[auditType].map((criterion) => ({
      pageId,
      ...criterion,
      status: "COMPLIANT",
      evidence: EVERY_EVIDENCE,
      ...fields(criterion, pageId),
    })),
  );

/** Adds to a connection `text`, `json` and `refusal`, which call a tool and check how it ended. */
export function withAnswers(connection) {
  async function answer(isError, name, args = {}, options) {
    const result = await connection.call(name, args, options);
    assert.equal(Boolean(result.isError), isError, `${name}: ${result.content[0].text}`);
    assert.equal(result.content.length, 1);
    return result.content[0].text;
  }
  return {
    ...connection,
    text: (...call) => answer(false, ...call),
    json: async (...call) => JSON.parse(await answer(false, ...call)),
    refusal: (...call) => answer(true, ...call),
  };
}

/** A harness in which every run of the binary has the same new home folder, and the stand-in for its Ara. */
export class Rig extends Harness {
  async open() {
    this.home = await this.folder();
    this.ara = await startAra();
    this.defer(() => this.ara.close());
    return this;
  }

  /** A rig that closes with the test. */
  static for(test) {
    const rig = new Rig();
    test.after(() => rig.close());
    return rig.open();
  }

  surroundings(settings) {
    const ours = { HOME: this.home, A11YFARM_STATE_DIR: join(this.home, "state"), ARA_BASE_URL: this.ara.url };
    return super.surroundings({ ...ours, ...settings });
  }

  /** A client of `gateway` that sends `headers`, or of a new server on stdio with `flags` and `settings`. */
  async mcp({ gateway, headers, flags = [], settings } = {}) {
    const client = new Client({ name: "a11yfarm-tests", version: "0" });
    const transport = gateway
      ? new StreamableHTTPClientTransport(new URL(gateway.mcp), { requestInit: { headers } })
      : new StdioClientTransport({ command: binary, args: ["mcp", ...flags], ...(await this.surroundings(settings)) });
    this.defer(() => client.close());
    await client.connect(transport);
    const { tools } = await client.listTools();
    const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
    return withAnswers({ client, tools, call });
  }

  /** Starts the binary, and resolves once a line that it prints matches `ready`. */
  async start(args, ready, settings) {
    const child = spawn(binary, args, { ...(await this.surroundings(settings)), stdio: ["ignore", "pipe", "pipe"] });
    const ended = once(child, "close").then(([code]) => code);
    const kill = () => {
      child.kill("SIGKILL");
      return ended;
    };
    this.defer(kill);
    const lines = [];
    const match = await new Promise((found, fail) => {
      ended.then(() => fail(new Error(`${args[0]} ended before it was ready:\n${lines.join("\n")}`)), fail);
      for (const stream of [child.stdout, child.stderr]) {
        createInterface(stream).on("line", (line) => {
          lines.push(line);
          if (ready.test(line)) found(ready.exec(line));
        });
      }
    });
    return { match, lines, ended, kill };
  }

  /** Starts `login`, and gives the address that it prints. */
  async loginPage() {
    const { match, ...login } = await this.start(["login", "--no-browser"], /http:\/\/127\.0\.0\.1:\d+\/[\w-]{20,}/);
    return { url: match[0], ...login };
  }

  async login(username, password) {
    const { url, ended } = await this.loginPage();
    const response = await fetch(url, { method: "POST", body: new URLSearchParams({ username, password }) });
    await response.text();
    assert.deepEqual([response.status, await ended], [200, 0]);
  }

  /** The writes of results that Ara has received. */
  get writes() {
    return this.ara.requests.filter(({ route }) => route === WRITE_RESULTS);
  }

  /** The results that Ara has stored for an audit. */
  stored({ editUniqueId }) {
    return this.ara.call("GET", `/audits/${editUniqueId}/results`).filter((result) => "id" in result);
  }
}
