// The scenarios of @modelcontextprotocol/conformance that any server with only tools can pass. The others call the
// suite's own tools, or need prompts, resources, completion, logging or sessions.
import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { Harness, patience, run } from "./harness.mjs";

const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "caching",
    "http-header-validation",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
    "input-required-result-unsupported-methods",
  ],
};

/** Checks within those scenarios that do not apply, and that the suite counts as failures all the same. */
const INAPPLICABLE = new Set([
  // They call the suite's own tools.
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
  // They list prompts and resources, which the server does not declare.
  "sep-2549-prompts-list-caching-hints",
  "sep-2549-resources-list-caching-hints",
  "sep-2549-resources-templates-list-caching-hints",
]);

describe("MCP conformance", () => {
  const harness = new Harness();
  let gateway;
  before(async () => {
    gateway = await harness.gateway();
  }, patience);
  after(() => harness.close());

  for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios) {
      it(`${scenario} (${revision})`, patience, async () => {
        const folder = await harness.folder();
        const flags = [
          "--url",
          gateway.mcp,
          "--scenario",
          scenario,
          "--spec-version",
          revision,
          "--output-dir",
          folder,
        ];
        const { stdout, stderr } = await run(process.execPath, [
          join(import.meta.dirname, "conformance-cli.mjs"),
          "server",
          ...flags,
        ]);
        const [results] = await readdir(folder);
        assert.ok(results, stdout + stderr);

        const checks = JSON.parse(await readFile(join(folder, results, "checks.json"), "utf8"));
        const faults = checks.filter(
          ({ id, status }) => ["FAILURE", "WARNING"].includes(status) && !INAPPLICABLE.has(id),
        );
        assert.deepEqual(faults, []);
        assert.ok(
          checks.some(({ status }) => status === "SUCCESS"),
          "the scenario checked nothing",
        );
      });
    }
  }
});
