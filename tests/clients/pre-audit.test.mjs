// From pages to a half-finished audit in the Ara stand-in, and what a person's work there survives.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";

import { Rig } from "./ara/rig.mjs";
import { listen, run } from "./harness.mjs";

const patience = { timeout: 180_000 };
const PICTURE =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='90' height='90'%3E%3Ccircle r='80'/%3E%3C/svg%3E";

/** Two pages that share a header. Each fault is there for as long as `faults` has its name. */
async function serveSite(rig) {
  const faults = new Set(["logo", "frame", "field"]);
  const unless = (fault, text) => (faults.has(fault) ? "" : text);
  const { origin, close } = await listen((request, response) => {
    const own = {
      "/": `<iframe srcdoc="Plan" ${unless("frame", 'title="Plan"')}></iframe><img src="${PICTURE}" alt="Le grand bassin">`,
      "/contact": `${unless("field", '<label for="nom">Nom</label>')}<input id="nom" data-client="Ada Lovelace">`,
    }[request.url];
    response.writeHead(own ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html><html lang="fr"><title>Piscine ${request.url}</title>
      <header><img id="logo" src="${PICTURE}" ${unless("logo", 'alt="Piscine"')}></header><main><h1>Piscine</h1>${own}</main>`);
  });
  rig.defer(close);
  const pages = [
    { name: "Accueil", url: `${origin}/` },
    { name: "Contact", url: `${origin}/contact` },
  ];
  return { faults, origin, pages };
}

/** What Ara holds for a page, by its name, and a criterion. */
function reader(rig, { editUniqueId }) {
  const audit = rig.ara.call("GET", `/audits/${editUniqueId}`);
  return (name, criterion) => {
    const pageId = name ? audit.pages.find((page) => page.name === name).id : audit.transverseElementsPage.id;
    const results = rig.ara.call("GET", `/audits/${editUniqueId}/results`);
    return results.find((result) => result.pageId === pageId && `${result.topic}.${result.criterium}` === criterion);
  };
}

it("fills an audit, keeps a person's changes, follows the site, and then changes nothing", patience, async (test) => {
  const rig = await Rig.for(test);
  const { faults, pages } = await serveSite(rig);
  const audit = rig.ara.createAudit({ pages });
  const held = reader(rig, audit);
  const write = (...flags) => rig.command(["audit", "--ara", audit.editUniqueId, ...flags]);
  const edit = (result, change) =>
    rig.ara.call("PATCH", `/audits/${audit.editUniqueId}/results`, { body: { data: [{ ...result, ...change }] } });

  assert.equal((await write("--preview")).code, 1);
  assert.equal(rig.writes.length, 0);

  const first = await write();
  assert.equal(first.code, 1, first.stderr);
  assert.match(JSON.stringify(held(null, "1.1").notCompliantItems), /#logo/);
  assert.notEqual(held("Contact", "1.1").status, "COMPLIANT");
  assert.doesNotMatch(JSON.stringify(held("Contact", "1.1").notCompliantItems), /#logo/);
  const statuses = () => [held("Accueil", "2.1"), held("Contact", "11.1"), held("Accueil", "5.4")].map((it) => it.status);
  assert.deepEqual(statuses(), ["NOT_COMPLIANT", "NOT_COMPLIANT", "NOT_APPLICABLE"]);

  edit(held("Accueil", "5.4"), { status: "NOT_TESTED" });
  const [ours] = held("Contact", "11.1").notCompliantItems;
  edit(held("Contact", "11.1"), { notCompliantItems: [{ ...ours, title: "Champ à revoir avec l’équipe" }] });
  faults.clear();

  const mended = await write();
  assert.equal(mended.code, 0, "the exit code tells what was measured");
  assert.match(mended.stderr, /11\.1/);
  assert.deepEqual(statuses(), ["COMPLIANT", "NOT_COMPLIANT", "NOT_TESTED"]);
  assert.deepEqual(
    held("Contact", "11.1").notCompliantItems.map(({ title }) => title),
    ["Champ à revoir avec l’équipe"],
  );
  assert.deepEqual([held(null, "1.1").status, held("Contact", "1.1").status], ["NOT_TESTED", "COMPLIANT"]);

  const writes = rig.writes.length;
  await write();
  assert.equal(rig.writes.length, writes);
  assert.ok(rig.ara.requests.every(({ path }) => !/publish|statement|image/.test(path)));
});

it("gives an agent the open questions after a restart, by the audit's id", patience, async (test) => {
  const rig = await Rig.for(test);
  const { pages } = await serveSite(rig);
  const first = await rig.mcp();
  const create = { name: "Piscine", auditorName: "Auditrice", auditorEmail: "audit@example.org" };
  const made = await first.json("pre_audit", { pages, create, uploadScreenshots: true }, patience);
  assert.ok(made.ara.written.length > 0 && made.ara.screenshots > 0 && JSON.stringify(made).length < 12_000);
  assert.equal(made.complianceRate, undefined);
  await first.client.close();

  const mcp = await rig.mcp();
  const uniqueId = made.editUniqueId;
  assert.ok((await mcp.json("list_open_questions", { uniqueId })).pages[0].open.includes("1.3"));
  const { content } = await mcp.call("list_open_questions", { uniqueId, page: "Accueil", criterion: "1.3" });
  const picture = content.findLastIndex(({ type }) => type === "image");
  assert.match(content[picture - 1].text, /Le grand bassin/);

  const { pageId } = reader(rig, made)("Accueil", "1.3");
  const results = [{ pageId, topic: 1, criterium: 3, status: "COMPLIANT", evidence: ["rendu", "restitution", "humain"] }];
  await mcp.text("update_audit_results", { uniqueId, results });
  const again = await mcp.json("pre_audit", { jobId: made.jobId, uniqueId, write: true, uploadScreenshots: true });
  assert.deepEqual([again.ara.written, reader(rig, made)("Accueil", "1.3").status], [[], "COMPLIANT"]);

  const other = rig.ara.createAudit().editUniqueId;
  assert.match(await mcp.refusal("list_open_questions", { uniqueId: other }), /no pre-audit/);
});

it("sends Ara no text and no picture of a logged-in page unless asked", patience, async (test) => {
  const rig = await Rig.for(test);
  const { pages } = await serveSite(rig);
  const state = join(rig.home, "state.json");
  await writeFile(state, JSON.stringify({ cookies: [{ name: "session", value: "1", domain: "127.0.0.1" }] }));
  for (const [flags, isSent] of [
    [[], false],
    [["--keep-text"], true],
  ]) {
    const audit = rig.ara.createAudit({ pages });
    await rig.command(["audit", "--ara", audit.editUniqueId, "--storage-state", state, "--upload-screenshots", ...flags]);
    assert.equal(reader(rig, audit)("Contact", "11.1").status, "NOT_COMPLIANT");
    assert.equal(JSON.stringify(rig.stored(audit)).includes("Lovelace"), isSent);
    assert.equal(rig.ara.requests.some(({ form }) => form), isSent);
  }
});

it("reports without Ara, in HTML that has no fault, and over gRPC", patience, async (test) => {
  const rig = await Rig.for(test);
  const { origin, pages } = await serveSite(rig);
  const file = join(rig.home, "audit.html");
  const { code } = await rig.command(["audit", pages[0].url, `${origin}/gone`, "--format", "html", "--output", file]);
  assert.equal(code, 3);
  const html = await readFile(file);
  const report = await listen((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html));
  rig.defer(report.close);
  const scanned = await rig.command(["analyze", report.origin, "--advanced-rules", "thorough"]);
  assert.equal(scanned.code, 0, scanned.stdout);

  const { address } = await rig.gateway();
  const request = JSON.stringify({ pages: [pages[1]], auditType: "FAST" });
  const { stdout } = await run("grpcurl", ["-plaintext", "-d", request, address, "a11yfarm.v1.Scanner/PreAudit"]);
  assert.equal(JSON.parse(JSON.parse(stdout).report).pages[0].criteria.length, 25);
  assert.equal(rig.ara.requests.length, 0);
});
