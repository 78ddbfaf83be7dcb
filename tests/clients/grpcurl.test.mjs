// grpcurl, which is given no .proto file and learns everything through reflection.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { AXE_ONLY, FAULTS, Harness, named, patience, run } from "./harness.mjs";

const SCANNER = "a11yfarm.v1.Scanner";

describe("grpcurl", () => {
  const harness = new Harness(AXE_ONLY);
  let site, gateway;
  before(async () => {
    [site, gateway] = [await harness.site(), await harness.gateway()];
  }, patience);
  after(() => harness.close());

  const grpcurl = (flags, words, options) =>
    run("grpcurl", ["-plaintext", ...flags, gateway.address, ...words], options);

  async function output(flags, words) {
    const { code, stdout, stderr } = await grpcurl(flags, words);
    assert.equal(code, 0, stderr);
    return stdout;
  }

  /** Each message of the answer. grpcurl indents them, so only a message starts a line with a brace. */
  async function call(method, request) {
    const text = await output(["-d", JSON.stringify(request)], [method]);
    return text.split(/^(?=\{)/m).map((message) => JSON.parse(message));
  }

  it("lists the services", patience, async () => {
    const services = (await output([], ["list"])).split("\n");
    for (const name of [SCANNER, "grpc.health.v1.Health"]) assert.ok(services.includes(name), name);
  });

  it("describes a service and a message, with their comments", patience, async () => {
    const service = await output([], ["describe", SCANNER]);
    assert.match(service, /rpc Analyze \( \.a11yfarm\.v1\.AnalyzeRequest \)/);
    assert.match(service, /rpc WatchJob .* returns \( stream \.a11yfarm\.v1\.JobEvent \)/);
    assert.match(await output([], ["describe", "a11yfarm.v1.AnalyzeRequest"]), /\/\/ .+\n\s*string url = 1;/);
  });

  it("finds the gateway healthy", patience, async () => {
    for (const service of ["", SCANNER]) {
      assert.deepEqual(await call("grpc.health.v1.Health/Check", { service }), [{ status: "SERVING" }]);
    }
  });

  it("analyzes a page", patience, async () => {
    const [{ issues, pageUrl, httpStatus, screenshot }] = await call(`${SCANNER}/Analyze`, {
      url: site.faulty,
      screenshot: {},
    });
    assert.deepEqual(named(issues), FAULTS);
    assert.deepEqual([pageUrl, httpStatus], [site.faulty, 200]);
    assert.equal(Buffer.from(screenshot.data, "base64").toString("latin1", 1, 4), "PNG");
  });

  it("is told which argument is invalid", patience, async () => {
    const request = JSON.stringify({ url: site.clean, viewportWidth: -1 });
    const { stderr } = await grpcurl(["-format-error", "-d", request], [`${SCANNER}/Analyze`]);
    const status = JSON.parse(stderr);
    assert.equal(status.code, 3, "INVALID_ARGUMENT");
    assert.match(status.message, /viewportWidth/);
  });

  it("cancels Analyze by hanging up", patience, async () => {
    const [page, abort] = [site.hold(), new AbortController()];
    const request = JSON.stringify({ url: page.url });
    const killed = assert.rejects(grpcurl(["-d", request], [`${SCANNER}/Analyze`], { signal: abort.signal }));
    await page.asked;
    abort.abort();
    await Promise.all([killed, page.dropped]);
  });

  it("submits a scan once, watches it to its end, and resumes from a cursor", patience, async () => {
    const held = site.hold();
    const request = { idempotencyKey: "once", scan: { pages: [{ url: site.clean }, { url: held.url }] } };
    const [{ jobId }] = await call(`${SCANNER}/SubmitJob`, request);
    assert.equal((await call(`${SCANNER}/SubmitJob`, request))[0].jobId, jobId);

    const [events] = await Promise.all([call(`${SCANNER}/WatchJob`, { jobId, includeFindings: true }), held.release()]);
    const ended = events.filter(({ page }) => page);
    const found = Object.fromEntries(ended.map(({ page }) => [page.url, named(page.analysis.issues ?? [])]));
    assert.deepEqual(found, { [site.clean]: [], [held.url]: FAULTS });
    const { state, scannedPages, findings } = events.at(-1).job;
    assert.deepEqual([state, scannedPages, findings], ["JOB_STATE_SUCCEEDED", 2, FAULTS.length]);

    const resumed = await call(`${SCANNER}/WatchJob`, { jobId, cursor: ended[0].cursor });
    assert.deepEqual(
      resumed.flatMap(({ page }) => page?.url ?? []),
      [ended[1].page.url],
    );
  });
});
