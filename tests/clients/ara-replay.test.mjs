// Checks the stand-in for Ara against exchanges recorded on Ara's real backend.
// The recordings overlap in time and leave some calls out, so this file gives their order and fills the gaps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CRITERIA, startAra } from "./ara/index.mjs";
import { Player } from "./ara/replay/player.mjs";

const RECORDINGS = process.env.A11YFARM_ARA_RECORDINGS_DIR;
const skip = !RECORDINGS && "A11YFARM_ARA_RECORDINGS_DIR does not name Ara's recordings";

const auditIn = ({ request }) => request.path.split("/")[3];
const compliant = ({ pageId, topic, criterium }) => ({ pageId, topic, criterium, status: "COMPLIANT", notCompliantItems: [] });

/** A `COMPLIANT` entry for each untested result of the audit's ordinary pages. */
function remaining(ara, path) {
  const { transverseElementsPageId } = ara.call("GET", path);
  const results = ara.call("GET", `${path}/results`);
  return results.filter(({ pageId, status }) => pageId !== transverseElementsPageId && status === "NOT_TESTED").map(compliant);
}

/** The stand-in's path, below /api, for the audit that an exchange is about. */
const pathOf = (player, title) => player.mapping.translate(`/audits/${auditIn(player.recorded(title))}`);

/** Creates an audit whose creation was not recorded. */
function createFor(ara, player, title, auditType, pageNames) {
  const exchange = player.recorded(title);
  const audit = ara.createAudit({ auditType, pages: pageNames.map((name) => ({ name, url: "https://example.org/" })) });
  player.mapping.bind("random id", auditIn(exchange), audit.editUniqueId);
  return { audit, exchange };
}

async function authentication(player) {
  await player.playWith("auth: signin, wrong password", (body) => ({ ...body, password: "another" }));
  await player.play(
    "auth: signin",
    "auth: signin, empty body",
    "auth: refresh",
    "auth: refresh without token",
    "auth: signin with an expired token attached",
    "auth: refresh with an expired token",
    "auth: list audits without token",
  );
}

async function fullAudit(player, ara) {
  await player.play(
    "errors: create without auditorEmail",
    "errors: create, invalid body",
    "errors: unknown audit",
    "errors: unknown report",
    "errors: statement on an unknown audit",
    "workflow: create",
    "workflow: get audit, no token",
    "auth: get audit with an expired token",
    "workflow: results of a fresh audit",
    "errors: publish, incomplete",
    "uploads: editor image, no token",
    "workflow: write two results",
    "uploads: example image (deprecated route)",
    "uploads: example image, result never written",
    "uploads: example image, not an image",
    "uploads: notes file",
    "uploads: editor image of 2 000 000 bytes",
  );
  const title = "workflow: write all remaining results, transverse page left untested";
  await player.playWith(title, (body, length) => {
    const data = remaining(ara, pathOf(player, title));
    assert.equal(data.length, length);
    assert.deepEqual(data.slice(0, body.data.length), body.data);
    return { data };
  });
  await player.play(
    "workflow: results after writing",
    "workflow: replace notes",
    "errors: statement without environments",
    "workflow: statement",
    "errors: update audit without environments",
    "workflow: update audit, omitted fields are kept",
    "workflow: publish",
    "workflow: report",
    "workflow: public statement",
    "workflow: csv export",
    "workflow: list audits",
    "workflow: duplicate",
    "workflow: delete, no token",
    "workflow: get audit after delete",
    "workflow: public statement after delete",
  );
}

async function fastAudit(player, ara) {
  await player.play(
    "semantics: create a FAST audit",
    "semantics: two items and a comment",
    "semantics: read back",
    "semantics: keep one item by id, drop one, add one, omit the comment",
    "errors: results, unknown item id",
    "errors: results without notCompliantItems",
    "errors: results, criterion that does not exist",
    "errors: results, empty array",
    "errors: results, unknown pageId",
    "errors: results, NUL character in a comment",
  );
  await player.playWith("errors: results, body over the size limit", ({ data: [entry] }, length) => ({
    data: [{ ...entry, compliantComment: "a".repeat(length) }],
  }));
  await player.play(
    "semantics: read back",
    "semantics: reverse the pages",
    "errors: update audit, unknown page id",
    "semantics: same pages resent without ids",
  );

  const path = pathOf(player, "semantics: publicationDate is cleared");
  ara.call("PATCH", `${path}/results`, { body: { data: remaining(ara, path) } });
  assert.ok(ara.call("PUT", `${path}/publish`).publicationDate);
  await player.play("semantics: set one result of a published audit back to NOT_TESTED", "semantics: publicationDate is cleared");

  ara.call("PUT", `${path}/statement`, { body: player.recorded("workflow: statement").request.body });
  await player.play("semantics: second statement call with environments only, on an incomplete audit");
}

async function untouchedAudits(player, ara) {
  for (const auditType of ["FAST", "COMPLEMENTARY"]) {
    const title = `semantics: results of a fresh ${auditType} audit, one page`;
    const { audit, exchange } = createFor(ara, player, title, auditType, ["Plan du site"]);
    player.mapping.bind("page", exchange.response.body[0].pageId, audit.transverseElementsPageId);
    await player.play(title);
  }
  const title = "semantics: csv of an untouched FAST audit with awkward page names";
  createFor(ara, player, title, "FAST", ['A, "b"', "=1+1"]);
  await player.play(title);
}

/** The stand-in has no slow database: its limit on the size of a batch gives the same answer. */
async function expiredTransaction(player, ara) {
  const title = "errors: results, 36 valid results with 30 ms added to each database round trip (transaction timeout)";
  const { audit, exchange } = createFor(ara, player, title, "FULL", ["Plan du site"]);
  const pageId = audit.pages[0].id;
  player.mapping.bind("page", exchange.request.body.data[0].pageId, pageId);
  ara.switches.refuseBatchesOver(20);
  await player.playWith(title, ({ data }, length) => ({
    data: [...data, ...CRITERIA.FULL.slice(data.length, length).map((criterion) => compliant({ pageId, ...criterion }))],
  }));
  assert.match(ara.requests.at(-1).reason, /more than 20 results/);
}

test("the stand-in answers as Ara was recorded to", { skip }, async (t) => {
  const ara = await startAra();
  t.after(() => ara.close());
  const player = new Player(ara, t, RECORDINGS);
  for (const part of [authentication, fullAudit, fastAudit, untouchedAudits, expiredTransaction]) await part(player, ara);
  assert.deepEqual(player.unplayed, [], "every recorded exchange is replayed");
});
