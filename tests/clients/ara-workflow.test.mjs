// An auditor's work from start to end, through the official SDKs.
import assert from "node:assert/strict";
import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { CRITERIA } from "./ara/index.mjs";
import { EVERY_EVIDENCE, Rig, resultsFor, withAnswers } from "./ara/rig.mjs";
import { REVISIONS, listen, patience } from "./harness.mjs";

const OFFICIAL = process.env.A11YFARM_RGAA_COPY_DIR;

const AUDIT = {
  auditType: "FULL",
  procedureName: "Piscine municipale",
  pages: [
    { name: "Accueil", url: "https://pool.example/" },
    { name: "Tarifs", url: "https://pool.example/tarifs" },
  ],
  auditorName: "Alex Martin",
  auditorEmail: "alex@example.org",
  pageElements: { multimedia: false, form: true, table: true, frame: true },
};
const STATEMENT = {
  initiator: "Mairie",
  auditorOrganisation: "Cabinet",
  procedureUrl: "https://pool.example",
  contactEmail: "aide@pool.example",
  technologies: ["HTML"],
  tools: ["NVDA"],
};
const NVDA = { platform: "Ordinateur", operatingSystem: "Windows", assistiveTechnology: "NVDA", browser: "Firefox" };
const FAULT = { title: "<img> sans alt", comment: 'Le logo : <img src="a.png?b&c">', userImpact: "BLOCKING" };

const READS = { readOnlyHint: true, openWorldHint: true };
const writes = (destructiveHint, idempotentHint) => ({ ...READS, readOnlyHint: false, destructiveHint, idempotentHint });
const HINTS = [
  [{ ...READS, openWorldHint: false }, "get_audit_method list_rgaa_criteria get_rgaa_criterion"],
  [READS, "get_audit get_audit_progress get_audit_results compare_audits get_report export_csv list_audits"],
  [writes(false, true), "auth_refresh"],
  [writes(false, false), "create_audit duplicate_audit"],
  [writes(true, true), "update_audit patch_audit_notes update_audit_results update_statement publish_audit delete_audit"],
].flatMap(([hints, names]) => names.split(" ").map((name) => [name, hints]));

describe("an audit and its retest, on stdio", () => {
  const rig = new Rig();
  let mcp, audit, uniqueId, copy;
  before(async () => {
    const { ara } = await rig.open();
    ara.addAccount(AUDIT.auditorEmail, "sésame");
    ara.switches.unsorted = true;
    mcp = await rig.mcp({ settings: { ARA_USERNAME: AUDIT.auditorEmail, ARA_PASSWORD: "sésame" } });
  }, patience);
  after(() => rig.close());

  it("offers each tool with its hints, and none that takes credentials", () => {
    for (const [name, expected] of HINTS) {
      const { annotations, inputSchema } = mcp.tools.find((tool) => tool.name === name) ?? assert.fail(name);
      const hints = Object.entries(annotations).filter(([key]) => key.endsWith("Hint"));
      assert.deepEqual(Object.fromEntries(hints), expected, name);
      assert.doesNotMatch(Object.keys(inputSchema.properties).join(), /token|password/i);
    }
    for (const warning of [/cannot be undone/, /leaves the report/, /FULL/, /consent/, /Retest/, /not affiliated/]) {
      assert.match(mcp.client.getInstructions(), warning);
    }
  });

  it("gives the method", async () => {
    const text = await mcp.text("get_audit_method", { auditType: "FULL" });
    const { criteres, exigentDavantage } = JSON.parse(text);
    assert.equal(text, JSON.stringify(JSON.parse(text), null, 2));
    assert.equal(criteres, 106);
    for (const kind of ["clavier", "rendu"]) assert.ok(exigentDavantage[kind].criteres.includes("10.7"), kind);
  });

  it("creates the audit in the account", async () => {
    audit = await mcp.json("create_audit", AUDIT);
    uniqueId = audit.editUniqueId;
    assert.deepEqual(
      audit.pages.map(({ name, url }) => ({ name, url })),
      AUDIT.pages,
    );
    assert.deepEqual(rig.ara.mails, []);
    assert.equal((await mcp.json("list_audits")).audits[0].editUniqueId, uniqueId);
    assert.match(await mcp.refusal("publish_audit", { uniqueId }), /^Error: Ara API error: 409 PUT \/audits\//);
  });

  it("refuses a verdict without its evidence", async () => {
    const results = [{ pageId: audit.pages[0].id, topic: 10, criterium: 7, status: "COMPLIANT", evidence: ["rendu"] }];
    const refusal = await mcp.refusal("update_audit_results", { uniqueId, results });
    assert.match(refusal, /^Error: Verdict refusé sur 1 critère\(s\).*10\.7.*clavier/s);
    assert.deepEqual(rig.writes, []);
  });

  it("records 318 results", patience, async () => {
    const pageIds = (await mcp.json("get_audit_progress", { uniqueId })).pages.map(({ pageId }) => pageId);
    // 17 criteria fail on the first page and 23 pass, the case in which Ara's rounding shows.
    const results = resultsFor("FULL", pageIds, (criterion, pageId) => {
      const rank = CRITERIA.FULL.indexOf(criterion);
      if (rank >= 40) return { status: "NOT_APPLICABLE" };
      if (rank < 17 && pageId === pageIds[1]) return { status: "NOT_COMPLIANT", notCompliantItems: [FAULT] };
    });
    const answer = await mcp.json("update_audit_results", { uniqueId, results });
    assert.match(answer.message, /^Successfully updated 318 /);
    assert.deepEqual([answer.requetes, answer.scissions, answer.echecs], [16, 0, undefined]);
    assert.equal(rig.stored(audit).length, 318);

    const { total, restants, avancement, publiable } = await mcp.json("get_audit_progress", { uniqueId });
    assert.deepEqual([total, restants, avancement, publiable], [318, 0, "100 %", true]);
  });

  it("keeps quoted markup exact, and the results when the pages are sent again", async () => {
    await mcp.json("update_audit", { uniqueId, ...AUDIT });
    const pasted = `${rig.ara.origin}/audits/${uniqueId}/generation`;
    const { retournes, results } = await mcp.json("get_audit_results", { uniqueId: pasted, status: "NOT_COMPLIANT" });
    const [{ title, comment, commentText }] = results[0].notCompliantItems;
    assert.deepEqual([retournes, title, commentText], [17, FAULT.title, FAULT.comment]);
    assert.deepEqual(JSON.parse(comment).content[0].content, [{ type: "text", text: FAULT.comment }]);
  });

  it("publishes the statement and the audit", async () => {
    const sheet = { ...STATEMENT, environments: [NVDA], planActionUrl: "https://pool.example/plan" };
    assert.equal((await mcp.json("update_statement", { editUniqueId: uniqueId, ...sheet })).avertissement, undefined);
    await mcp.json("update_statement", { editUniqueId: uniqueId, tools: ["a11yfarm"] });
    const statement = rig.ara.call("GET", `/reports/${audit.consultUniqueId}/declaration`);
    assert.deepEqual([statement.planActionUrl, statement.environments.length], [sheet.planActionUrl, 1]);

    await mcp.json("patch_audit_notes", { uniqueId, notes: "<p>À revoir en juin</p>" });
    assert.ok(Date.parse((await mcp.json("publish_audit", { uniqueId })).publicationDate));
  });

  it("gives the report and the CSV", async () => {
    const report = await mcp.json("get_report", { consultUniqueId: audit.consultUniqueId });
    assert.deepEqual([report.accessibilityRate, report.notes], [57, "<p>À revoir en juin</p>"]);
    const rows = (await mcp.text("export_csv", { uniqueId })).split("\n");
    assert.deepEqual([rows.length, rows[0], rows[1]], [107, "Critères,Éléments transverses,Accueil,Tarifs", "1.1,C,NC,C"]);
  });

  it("duplicates it with its metadata", async () => {
    const answer = await mcp.json("duplicate_audit", { uniqueId, procedureName: "Contre-audit" });
    assert.deepEqual(answer.champsRepris, Object.keys(STATEMENT));
    copy = await mcp.json("get_audit", { uniqueId: answer.newEditUniqueId });
    assert.deepEqual([copy.initiator, copy.environments.length, rig.stored(copy).length], ["Mairie", 1, 318]);
  });

  it("retests the copy, and only with the copy's pages", patience, async () => {
    const retest = (pageId) => ({
      uniqueId: copy.editUniqueId,
      results: [
        { pageId, topic: 1, criterium: 1, status: "COMPLIANT" },
        { pageId, topic: 1, criterium: 2, status: "NOT_COMPLIANT" },
        { pageId, topic: 1, criterium: 3, status: "NOT_COMPLIANT", evidence: EVERY_EVIDENCE, notCompliantItems: [] },
      ],
    });
    assert.match(await mcp.refusal("update_audit_results", retest(audit.pages[0].id)), /does not belong to this audit/);
    const pageId = copy.pages.find(({ order }) => order === 0).id;
    await mcp.json("update_audit_results", retest(pageId));
    const { results } = await mcp.json("get_audit_results", { uniqueId: copy.editUniqueId, pageId, limit: 3 });
    assert.deepEqual(
      results.map(({ notCompliantItems }) => notCompliantItems.map(({ title }) => title)),
      [[FAULT.title], [FAULT.title], []],
    );
  });

  it("compares the two", async () => {
    const changes = await mcp.json("compare_audits", { uniqueIdBefore: uniqueId, uniqueIdAfter: copy.editUniqueId });
    assert.deepEqual([changes.avant.taux, changes.avant.tauxExact, changes.apres.taux], [57, 57.5, 60]);
    assert.deepEqual(changes.criteresChanges, [{ critere: "1.1", avant: "NC", apres: "C" }]);
    assert.deepEqual(changes.resultatsChanges.parTransition, { "NC→C": 1 });
  });

  it("deletes the audit, whose report stays", async () => {
    await mcp.json("delete_audit", { uniqueId });
    assert.match(await mcp.refusal("get_audit", { uniqueId }), /^Error: Ara API error: 410 GET /);
    const pasted = `${rig.ara.origin}/rapport/${audit.consultUniqueId}/`;
    assert.equal((await mcp.json("get_report", { consultUniqueId: pasted, limit: 0 })).accessibilityRate, 57);
  });
});

for (const revision of REVISIONS) {
  it(`a quick audit on HTTP, in MCP ${revision}`, patience, async (test) => {
    const rig = await Rig.for(test);
    const mcp = withAnswers(await rig.connect(revision, await rig.gateway()));
    const { editUniqueId: uniqueId, pages } = await mcp.json("create_audit", { ...AUDIT, auditType: "FAST" });
    const results = resultsFor("FAST", [pages[0].id, pages[1].id]);
    assert.equal((await mcp.json("update_audit_results", { uniqueId, results })).requetes, 3);

    const { restants, publiable } = await mcp.json("get_audit_progress", { uniqueId });
    assert.ok(restants > 0 && publiable, "the transverse page is optional");
    assert.match((await mcp.json("update_statement", { editUniqueId: uniqueId, ...STATEMENT, environments: [NVDA] })).avertissement, /partial/);
    await mcp.json("publish_audit", { uniqueId });
    assert.match(await mcp.refusal("get_audit", {}), /^Error: .*uniqueId/);
  });
}

it("--tools picks the tools, and Ara's need no browser", patience, async (test) => {
  const rig = await Rig.for(test);
  const ara = await rig.mcp({ flags: ["--tools", "ara"], settings: { AXE_CHROME_PATH: "no-such-browser" } });
  const scan = await rig.mcp({ flags: ["--tools", "scan"] });
  const offered = ({ tools }) => ["analyze", "get_audit"].filter((name) => tools.some((tool) => tool.name === name));
  assert.deepEqual([offered(ara), offered(scan)], [["get_audit"], ["analyze"]]);
  await assert.rejects(scan.call("get_audit_method", { auditType: "FULL" }), { code: -32602 });

  const audit = rig.ara.createAudit({ auditType: "FAST" });
  const results = resultsFor("FAST", [audit.pages[0].id]);
  await ara.json("update_audit_results", { uniqueId: audit.editUniqueId, results });
  assert.equal(rig.stored(audit).length, 25);
});

describe("setup", { skip: !OFFICIAL && "A11YFARM_RGAA_COPY_DIR does not name the RGAA's files" }, () => {
  const criterion = async (rig) => (await rig.mcp()).json("get_rgaa_criterion", { topic: 1, criterium: 3 });

  it("installs the official text from a folder", patience, async (test) => {
    const rig = await Rig.for(test);
    assert.equal((await criterion(rig)).text.source, "built-in");
    const { code, stderr } = await rig.command(["setup", "--rgaa-from", OFFICIAL]);
    assert.equal(code, 0, stderr);
    const { text, particularCases, technicalNotes, tests } = await criterion(rig);
    assert.equal(text.source, "official");
    assert.ok(particularCases.length > 0 && Array.isArray(technicalNotes) && tests.every(({ procedure }) => procedure));
    assert.deepEqual(rig.ara.requests, []);
  });

  it("installs nothing from a copy that was changed or an address that has no such files", patience, async (test) => {
    const rig = await Rig.for(test);
    const [changed, empty] = [await rig.folder(), await listen((_, response) => response.writeHead(404).end())];
    rig.defer(empty.close);
    await cp(join(OFFICIAL, "criteres.json"), join(changed, "criteres.json"));
    await cp(join(OFFICIAL, "methodologies.json"), join(changed, "methodologies.json"));
    await writeFile(join(changed, "glossaire.json"), "{}");
    for (const [from, cause] of [
      [changed, /glossaire\.json/],
      [empty.origin, /404/],
    ]) {
      const { code, stderr } = await rig.command(["setup", "--rgaa-from", from]);
      assert.notEqual(code, 0);
      assert.match(stderr, cause);
    }
    assert.equal((await criterion(rig)).text.source, "built-in");
  });
});
