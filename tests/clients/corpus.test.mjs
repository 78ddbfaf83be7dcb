// Our definite findings on correct pages of eight component libraries, with every guided test and exploring.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { PAGES, serveCorpus } from "../corpus/server.mjs";
import { answerOf, Harness, REVISIONS, root } from "./harness.mjs";

/** By page: each finding, with why it is the library's own fault. */
const PINNED = JSON.parse(readFileSync(join(root, "tests/corpus/findings.json"), "utf8"));

describe("the corpus", () => {
  // What is pinned must not depend on the machine's speed.
  const harness = new Harness({ BROWSER_TIMEOUT_MS: "90000" });
  let corpus, mcp;
  before(async () => {
    corpus = await serveCorpus();
    harness.defer(corpus.close);
    mcp = await harness.connect(REVISIONS[0]);
  });
  after(() => harness.close());

  for (const { name, hasDialog } of PAGES) {
    it(`${name} has only the pinned findings, and no gap`, { timeout: 400_000 }, async () => {
      const { url } = corpus.pages.find((page) => page.name === name);
      const tests = ["keyboard", "interactive-elements"];
      const modal = hasDialog ? { igtTools: [...tests, "modal"], modalTriggerSelector: "#open-dialog" } : {};
      const result = await mcp.call("analyze", { url, detail: "full", igtTools: tests, explore: true, ...modal });
      const { data, gaps } = answerOf(result);
      const guided = Object.values(data.igt);
      assert.deepEqual([gaps, guided.filter(({ status }) => status !== "complete")], [[], []]);
      const ours = [...data.axe.filter(({ isAdvanced }) => isAdvanced), ...guided.flatMap(({ issues }) => issues)];
      const found = ours.map(({ rule, selector }) => `${rule} ${selector.join(" >> ")}`);
      assert.deepEqual(found.sort(), Object.keys(PINNED[name]).sort());
    });
  }
});
