// On real pages, both modes find exactly what plain axe-core finds in the same browser.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { Harness, named } from "./harness.mjs";
import { axeVersion, launch, violations } from "./plain-axe.mjs";
import { serveRealPages } from "./real-pages.mjs";

const patience = { timeout: 600_000 };

describe("parity with plain axe-core", () => {
  const harness = new Harness();
  const expected = new Map();
  let pages, browserVersion;

  before(async () => {
    pages = await serveRealPages();
    harness.defer(pages.close);
    const { stdout } = await harness.command(["doctor"]);
    const [, path] = /^ok +browser +(.+?) \(/m.exec(stdout) ?? assert.fail(stdout);
    const browser = await launch(path);
    try {
      browserVersion = browser.version();
      for (const url of pages.urls) expected.set(url, named(await violations(browser, url)));
    } finally {
      await browser.close();
    }
  }, patience);
  after(() => harness.close());

  async function compare(test, flags, settings) {
    // Advanced Rules are ours alone, so the reference has nothing to say about them.
    const rules = ["--best-practices", "--advanced-rules", "disabled"];
    const { code, stdout, stderr } = await harness.command(
      ["scan", ...pages.urls, "--format", "json", ...rules, ...flags],
      settings,
    );
    assert.equal(code, 1, stderr);
    const { summary, pages: scanned } = JSON.parse(stdout);
    assert.equal(summary.versions.axeCore, axeVersion);
    assert.ok(summary.versions.browser.endsWith(`/${browserVersion}`), summary.versions.browser);
    assert.deepEqual(scanned.map(({ url }) => url).sort(), pages.urls.toSorted());
    for (const { url, data, httpStatus } of scanned) {
      await test.test(new URL(url).pathname, () => {
        assert.equal(httpStatus, 200);
        assert.deepEqual(named(data), expected.get(url));
      });
    }
    test.diagnostic(`${summary.findings} findings on ${summary.scanned} pages`);
  }

  it("embedded", patience, (test) => compare(test, []));

  it("through a farm", patience, async (test) => {
    const services = await harness.services();
    const [gateway] = await Promise.all([harness.gateway(services), harness.worker(services)]);
    // With no browser of its own, the command can only have its findings from the farm.
    await compare(test, ["--no-local"], { AXE_SERVER_URL: gateway.url, AXE_CHROME_PATH: "no-such-browser" });
  });
});
