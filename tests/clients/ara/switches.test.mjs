import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture } from "./fixture.mjs";
import { WRITE_RESULTS } from "./index.mjs";

test("a batch over the limit, or with a refused result, stores nothing", async (t) => {
  const { ara, audit, entries, write, stored } = await fixture(t);
  ara.switches.refuseBatchesOver(6);
  ara.switches.refuseResult({ pageId: audit.pages[0].id, topic: 1, criterium: 8 });
  assert.equal(await write(entries(0, 7)), 500);
  assert.equal(await write(entries(6, 9)), 500);
  assert.equal(stored().length, 0);
  assert.equal(await write(entries(0, 6)), 200);
  assert.equal(await write(entries(6, 9, { pageId: audit.pages[1].id })), 200);
  await ara.switches.reset();
  assert.equal(await write(entries(0, 20)), 200);
});

test("batches get a 4xx once enough results are saved", async (t) => {
  const { ara, entries, write, stored } = await fixture(t);
  ara.switches.refuseAfterSaved(5, { status: 403 });
  assert.equal(await write(entries(0, 4, { pageId: 1 })), 500);
  assert.deepEqual([await write(entries(0, 4)), await write(entries(4, 8)), await write(entries(8, 9))], [200, 200, 403]);
  assert.equal(stored().length, 8);
});

test("a held request waits for its release, while others pass", async (t) => {
  const { ara, entries, write, stored } = await fixture(t);
  const held = ara.switches.hold(WRITE_RESULTS, { skip: 1 });
  await write(entries(0, 1));
  const pending = write(entries(1, 3));
  assert.equal((await held.arrived).body.data.length, 2);
  await write(entries(3, 4));
  assert.equal(stored().length, 2);
  held.release();
  assert.equal(await pending, 200);
  assert.equal(stored().length, 4);
  const overlaps = ara.requests.map(({ otherWriters }) => otherWriters);
  assert.deepEqual(overlaps, [0, 0, 1]);
});

test("a held request is applied on release even if its client has left", async (t) => {
  const { ara, entries, write, stored } = await fixture(t);
  const held = ara.switches.hold(WRITE_RESULTS);
  const client = new AbortController();
  const pending = write(entries(0, 2), { signal: client.signal });
  await held.arrived;
  client.abort();
  await assert.rejects(pending);
  held.release();
  await write(entries(2, 3));
  assert.equal(stored().length, 3);
});

for (const [when, saved] of Object.entries({ before: 0, after: 2 })) {
  test(`a connection dropped ${when} the write leaves ${saved} results`, async (t) => {
    const { ara, entries, write, stored } = await fixture(t);
    ara.switches.drop(WRITE_RESULTS, { when });
    await assert.rejects(write(entries(0, 2)));
    assert.equal(stored().length, saved);
    assert.deepEqual([ara.requests[0].dropped, ara.requests[0].applied], [true, saved > 0]);
    assert.equal(await write(entries(0, 2)), 200);
  });

  test(`closing ends a request held ${when} the write`, async (t) => {
    const { ara, entries, write, stored } = await fixture(t);
    const held = ara.switches.hold(WRITE_RESULTS, { when });
    const failed = assert.rejects(write(entries(0, 2)));
    await held.arrived;
    await ara.close();
    await failed;
    assert.equal(stored().length, saved);
  });
}

test("a chosen request fails as many times as asked", async (t) => {
  const { ara, path, send } = await fixture(t);
  ara.switches.fail(({ method }) => method === "GET", { status: 502, times: 2 });
  for (const status of [502, 502, 200]) assert.equal((await send("GET", path)).status, status);
  assert.throws(() => ara.switches.fail("GET /nowhere"), /unknown route/);
});

test("each outage ends with the same address and content", async (t) => {
  const { ara, path, send } = await fixture(t);
  await ara.switches.down("refuse");
  await assert.rejects(send("GET", path), ({ cause }) => cause.code === "ECONNREFUSED");
  await ara.switches.down();
  await assert.rejects(send("GET", path));
  await ara.switches.down(503);
  assert.equal((await send("GET", path)).status, 503);
  await ara.switches.up();
  assert.equal((await send("GET", path)).status, 200);
});

test("simultaneous batches clash only on a shared result", async (t) => {
  const { ara, entries, write } = await fixture(t);
  ara.switches.latencyMs = 10;
  const holds = [0, 1, 2].map((skip) => ara.switches.hold(WRITE_RESULTS, { skip }));
  const statuses = Promise.all([write(entries(0, 2)), write(entries(1, 3)), write(entries(5, 6))]);
  await Promise.all(holds.map(({ arrived }) => arrived));
  for (const { release } of holds) release();
  assert.deepEqual((await statuses).sort(), [200, 200, 500]);
});

test("unsorted lists keep the transverse page first", async (t) => {
  const { ara, audit, path } = await fixture(t);
  ara.switches.unsorted = true;
  assert.deepEqual(ara.call("GET", path).pages, audit.pages.toReversed());
  const pageIds = new Set(ara.call("GET", `${path}/results`).map(({ pageId }) => pageId));
  assert.deepEqual([...pageIds], [audit.transverseElementsPageId, audit.pages[1].id, audit.pages[0].id]);
});

test("private audits answer only their auditor", async (t) => {
  const { ara, audit, path, send } = await fixture(t);
  ara.switches.privateAudits = true;
  ara.addAccount(audit.auditorEmail, "secret");
  const token = ara.issueToken(audit.auditorEmail);
  const own = `/audits/${ara.createAudit({}, { token }).editUniqueId}`;
  assert.equal((await send("GET", own)).status, 403);
  assert.equal((await send("GET", own, { token })).status, 200);
  assert.equal((await send("GET", path)).status, 200);
  assert.equal((await send("POST", `${path}/duplicate`, { body: { procedureName: "Copie" } })).status, 403);
});
