// Behaviour that Ara is known to have, and that no recorded exchange shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture } from "./fixture.mjs";
import { BODY_LIMIT, CRITERIA } from "./index.mjs";

const report = (ara, audit) => ara.call("GET", `/reports/${audit.consultUniqueId}`);

test("COMPLEMENTARY is FAST followed by 25 more", () => {
  assert.deepEqual([CRITERIA.FAST.length, CRITERIA.COMPLEMENTARY.length, CRITERIA.FULL.length], [25, 50, 106]);
  assert.deepEqual(CRITERIA.COMPLEMENTARY.slice(0, 26), [...CRITERIA.FAST, { topic: 1, criterium: 3 }]);
});

test("a refreshed token lasts a day, and a token that Ara cannot verify gives 404", async (t) => {
  const { ara, send } = await fixture(t);
  ara.addAccount("kim@example.org", "secret");
  const token = ara.issueToken("kim@example.org", { expiresInSeconds: 600 });
  const { text } = await send("POST", "/auth/refresh", { token });
  const { email, iat, exp } = JSON.parse(Buffer.from(text.split(".")[1], "base64url"));
  assert.deepEqual([email, Math.round((exp - iat) / 3600)], ["kim@example.org", 24]);
  assert.deepEqual(await send("GET", "/audits", { token }), { status: 200, text: "[]" });
  ara.revokeTokens();
  for (const bad of [token, "nonsense"]) assert.equal((await send("GET", "/healthcheck", { token: bad })).status, 404);
});

test("sign-in needs a verified account and the address's exact case", async (t) => {
  const { ara, send } = await fixture(t);
  ara.addAccount("kim@example.org", "secret");
  ara.addAccount("new@example.org", "secret", { verified: false });
  for (const username of ["Kim@example.org", "new@example.org"]) {
    assert.equal((await send("POST", "/auth/signin", { body: { username, password: "secret" } })).status, 401);
  }
});

test("a body is read up to the limit, and only if it is JSON", async (t) => {
  const { path, send } = await fixture(t);
  const patch = async (body) => (await send("PATCH", path, { body })).status;
  assert.equal(await patch("{}".padEnd(BODY_LIMIT)), 200);
  assert.equal(await patch("{}".padEnd(BODY_LIMIT + 1)), 404);
  assert.equal(await patch("{"), 404);
});

test("a batch is all or nothing, and omitted comments survive", async (t) => {
  const { entries, write, stored } = await fixture(t);
  await write(entries(0, 1, { compliantComment: "vu", notCompliantItems: [{ title: "a" }] }));
  const before = stored();
  assert.equal(await write([...entries(0, 2), ...entries(2, 3, { notCompliantItems: [{ quickWin: null }] })]), 500);
  assert.deepEqual(stored(), before);
  await write([...entries(0, 1), ...entries(0, 1, { status: "NOT_APPLICABLE" })]);
  assert.deepEqual(stored(), [{ ...before[0], status: "NOT_APPLICABLE", notCompliantItems: [] }]);
});

test("a source's page id sent to its copy changes the source", async (t) => {
  const { ara, path, entries, write, stored } = await fixture(t);
  await write(entries(0, 1, { notCompliantItems: [{ title: "a" }] }));
  const copy = `/audits/${ara.call("POST", `${path}/duplicate`, { body: { procedureName: "Copie" } }).editUniqueId}/results`;
  const copied = ara.call("GET", copy);
  assert.equal(copied.find(({ id }) => id).notCompliantItems[0].title, "a");
  ara.call("PATCH", copy, { body: { data: entries(0, 2) } });
  assert.equal(stored().length, 2);
  assert.deepEqual(ara.call("GET", copy), copied);
  assert.equal(ara.mails.length, 2);
});

test("a narrower type hides results, and a page resent without its id loses them", async (t) => {
  const { ara, audit, path, entries, write, stored } = await fixture(t);
  const update = (fields) => ara.call("PUT", path, { body: { ...audit, ...fields } });
  await write(entries(0, 3));
  update({ auditType: "FAST" });
  assert.equal(stored().length, 1);
  update({});
  assert.equal(stored().length, 3);
  update({ pages: audit.pages.map(({ name, url }) => ({ name, url })) });
  assert.equal(stored().length, 0);
});

test("an unlisted environment survives if each of its values is listed", async (t) => {
  const { ara, path } = await fixture(t);
  const on = (operatingSystem, browser) => ({ platform: "Ordinateur", assistiveTechnology: "Aucune", operatingSystem, browser });
  const set = (...environments) => ara.call("PUT", `${path}/statement`, { body: { environments } }).environments.length;
  assert.equal(set(on("Linux", "Firefox")), 1);
  assert.equal(set(on("Linux", "Chrome"), on("macOS", "Firefox")), 3);
  assert.equal(set(), 0);
});

test("the rate divides first, and misleads on an incomplete audit", async (t) => {
  const { ara, audit, entries, write } = await fixture(t);
  const rate = () => report(ara, audit).accessibilityRate;
  assert.equal(rate(), 0);
  await write([...entries(0, 1), ...entries(0, 1, { pageId: audit.transverseElementsPageId, status: "NOT_TESTED" })]);
  assert.equal(rate(), 100);
  await write(entries(1, 8, { status: "NOT_COMPLIANT" }));
  assert.equal(rate(), 13);
  await write([...entries(0, 23), ...entries(23, 40, { status: "NOT_COMPLIANT" })]);
  assert.equal(rate(), 57);
  await write(entries(0, 23, { pageId: audit.pages[1].id, status: "NOT_TESTED" }));
  assert.equal(rate(), 0);
});

test("publishing is dated once, and a new page withdraws it", async (t) => {
  const { ara, audit, path } = await fixture(t, { pages: [] });
  const { publicationDate } = ara.call("PUT", `${path}/publish`);
  assert.equal(ara.call("PUT", `${path}/publish`).publicationDate, publicationDate);
  assert.ok(ara.call("PUT", path, { body: audit }).editionDate > publicationDate);
  assert.equal(ara.call("PUT", path, { body: { ...audit, pages: [{ name: "Aide", url: "" }] } }).publicationDate, null);
});

test("a deleted audit keeps its report, and its statement can still change", async (t) => {
  const { ara, audit, path, send } = await fixture(t);
  ara.call("DELETE", path);
  assert.equal((await send("DELETE", path)).status, 410);
  assert.equal((await send("PUT", `${path}/statement`, { body: { environments: [], planActionUrl: "" } })).status, 400);
  assert.equal((await send("PUT", `${path}/statement`, { body: { environments: [], initiator: "Ville" } })).status, 200);
  assert.equal(report(ara, audit).procedureInitiator, "Ville");
  assert.equal((await send("GET", `/reports/${audit.consultUniqueId}/exports/csv`)).status, 200);
  assert.equal((await send("GET", "/reports/unknown/exports/csv")).status, 500);
});

test("an editor image is served outside /api", async (t) => {
  const { ara } = await fixture(t);
  const body = new FormData();
  body.append("file", new Blob(["pixels"], { type: "image/png" }), "focus.png");
  const key = await (await fetch(`${ara.url}/audits/editor/images`, { method: "POST", body })).text();
  assert.equal(await (await fetch(`${ara.origin}/uploads/${key}`)).text(), "pixels");
});
