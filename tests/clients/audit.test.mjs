// A whole audit through the MCP SDK and the Ara stand-in: sample, pre-audit, answers, deliverables, publication, retest.
// Each test goes on from the one before.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, it } from "node:test";

import { EVERY_EVIDENCE, Rig } from "./ara/rig.mjs";
import { run } from "./harness.mjs";
import { PLANTED, readQuestions, serveTown } from "./town.mjs";

const patience = { timeout: 240_000 };
const FOOTER_FAULT = ["*", "</footer>", '<a href="/partage.html" style="padding: 1em"></a></footer>'];
const OWN_FAULT = [
  "/mentions-legales.html",
  "</main>",
  '<iframe srcdoc="<html lang=fr><title>Plan</title>"></iframe></main>',
];
const MAP = ["/", "</main>", '<div id="carte"><img src="/images/centre.svg"><input></div></main>'];
const NOTE = "=L’alternative décrit la mairie, <b>alors que</b> l’image montre un pont.";

const rig = new Rig();
let town, mcp, pages, made, uniqueId, questions;

/** Calls a tool that scans, until it has ended. */
async function awaited(name, args) {
  let answer = await mcp.json(name, args, patience);
  while (answer.pending) answer = await mcp.json(name, { ...args, jobId: answer.jobId }, patience);
  return answer;
}

function held(id, name, criterion) {
  const audit = rig.ara.call("GET", `/audits/${id}`);
  const pageId = name ? audit.pages.find((page) => page.name === name).id : audit.transverseElementsPage.id;
  const isIt = (result) => result.pageId === pageId && `${result.topic}.${result.criterium}` === criterion;
  return rig.ara.call("GET", `/audits/${id}/results`).find(isIt);
}

const saying = (words, theme) =>
  questions.find((it) => it.theme === theme && JSON.stringify(it.elements).includes(words));
const noFault = ({ id }) => ({ id, verdict: "COMPLIANT" });

before(async () => {
  await rig.open();
  town = await serveTown();
  rig.defer(town.close);
  town.edits.push(FOOTER_FAULT, OWN_FAULT, ["/index.html", ...MAP.slice(1)]);
  mcp = await rig.mcp();
});
after(() => rig.close());

it("proposes a sample with its reasons, and says what is absent", patience, async () => {
  const sample = await awaited("propose_sample", { url: town.origin });
  pages = sample.pages;
  const names = ["Accueil", "Contact", "Mentions légales", "Plan du site", "Piscine municipale"];
  assert.deepEqual(
    pages.map(({ name }) => name),
    names,
  );
  assert.match(pages[4].reason, /Tableau.*Document PDF/);
  assert.deepEqual(sample.absent, ["Accessibilité", "Aide", "Authentification"]);
  assert.equal(sample.documents.length, 2);
});

it("files a shared fault once, in words, and leaves exempt content out", patience, async () => {
  const create = { name: "Brévanches", auditorName: "Auditrice", auditorEmail: "audit@example.org" };
  const exempt = [{ name: "Carte", selector: "#carte", reason: "service tiers" }];
  made = await awaited("pre_audit", { pages, create, exempt, explore: true });
  uniqueId = made.editUniqueId;
  const [item, ...others] = held(uniqueId, null, "6.2").notCompliantItems;
  assert.deepEqual([others, item.quickWin], [[], true]);
  assert.match(item.comment, /Dans le pied de page, le lien/);
  assert.match(item.comment, /sr-only/);
  assert.doesNotMatch(item.comment, /aria-label/);
  const { status, notCompliantItems } = held(uniqueId, "Contact", "6.2");
  assert.deepEqual([status, notCompliantItems], ["NOT_COMPLIANT", []]);
  assert.deepEqual(
    ["1.1", "11.1"].map((id) => held(uniqueId, "Accueil", id).status),
    ["NOT_TESTED", "COMPLIANT"],
  );
  assert.ok(rig.ara.call("GET", `/audits/${uniqueId}`).transverseElements.includes("Pied de page"));
});

it("shows each planted fault in a question on its page and criterion", patience, async () => {
  ({ questions } = await readQuestions(mcp, { uniqueId }));
  const isShown = ({ page, criterion, shows, byEye }) => {
    const number = pages.findIndex(({ url }) => url.replace(/\/$/, "/index.html").endsWith(page)) + 1;
    const bears = (it) => it.pages.includes(number) && [...it.criteria, ...(it.seldom ?? [])].includes(criterion);
    // The order of the Tab key is judged with the picture of the whole page, which another question has.
    const isPictured = (it) => !byEye || it.pictures.length > 0 || it.theme === "tab-order";
    return questions.some((it) => bears(it) && JSON.stringify(it.elements).includes(shows) && isPictured(it));
  };
  assert.deepEqual(
    PLANTED.filter((fault) => !isShown(fault)),
    [],
  );
  assert.equal(questions.filter((it) => it.theme === "links" && it.about.includes("Menu principal")).length, 1);
});

it("gives each page's dossier", patience, async () => {
  for (const view of ["desktop", "narrow", "zoomed", "spaced", "unstyled", "focus"]) {
    const { content } = await mcp.call("list_open_questions", { uniqueId, page: "Contact", view });
    assert.equal(content[1]?.type, "image", view);
  }
  assert.match(
    await mcp.text("list_open_questions", { uniqueId, page: 2, view: "reading" }),
    /button.*Envoyer le message/,
  );
});

it("does not ask for a result that is set in Ara", patience, async () => {
  const { pageId } = held(uniqueId, "Contact", "12.8");
  const notCompliantItems = [{ title: "Le focus saute au message", comment: "Vu au clavier.", userImpact: "MAJOR" }];
  const results = [
    { pageId, topic: 12, criterium: 8, status: "NOT_COMPLIANT", evidence: EVERY_EVIDENCE, notCompliantItems },
  ];
  await mcp.text("update_audit_results", { uniqueId, results });
  const { questions: left } = await readQuestions(mcp, { uniqueId });
  const gone = questions.filter(({ id }) => !left.some((it) => it.id === id));
  assert.deepEqual(
    gone.map(({ theme, pages }) => [theme, pages]),
    [["tab-order", [2]]],
  );
});

it("saves nothing of a call that has a wrong answer", patience, async () => {
  const answers = [
    noFault(questions[0]),
    { id: saying("La façade", "worded-images").id, verdict: "NOT_COMPLIANT", note: NOTE },
  ];
  assert.match(await mcp.refusal("answer_questions", { uniqueId, answers }), /answers\[1\].*1\.1, 1\.2, 1\.3/);
  assert.equal((await readQuestions(mcp, { uniqueId })).questions[0].id, questions[0].id);
});

it("leaves no result untested once all is answered, and replaces nothing of a person's", patience, async () => {
  const fault = {
    id: saying("La façade", "worded-images").id,
    verdict: "NOT_COMPLIANT",
    criteria: ["1.3"],
    note: NOTE,
  };
  const untagged = { id: saying("reglement.pdf", "suspicions").id, verdict: "AS_PROPOSED" };
  const answers = [fault, ...questions.filter(({ id }) => id !== untagged.id).map(noFault), untagged];
  const answered = await mcp.json("answer_questions", { uniqueId, answers }, patience);
  assert.deepEqual([answered.openQuestions, answered.counts.notTested], [0, 0]);
  const statuses = ["1.1", "1.3", "1.5", "6.1"].map((id) => held(uniqueId, "Accueil", id).status);
  assert.deepEqual(statuses, ["COMPLIANT", "NOT_COMPLIANT", "NOT_APPLICABLE", "COMPLIANT"]);
  assert.match(held(uniqueId, "Accueil", "1.3").notCompliantItems[0].comment, /montre un pont.*centre\.svg/);
  const [confirmed] = held(uniqueId, "Piscine municipale", "13.3").notCompliantItems;
  assert.equal(confirmed.title, "Document PDF non balisé");
  assert.match(confirmed.comment, /Correction/);
  assert.equal(held(uniqueId, "Contact", "12.8").notCompliantItems[0].title, "Le focus saute au message");
  const progress = await mcp.json("get_audit_progress", { uniqueId });
  assert.equal(progress.publiable, true);
});

it("delivers the tickets, the grid and the report, with text as text", patience, async () => {
  const exported = async (format) =>
    (await mcp.json("export_audit", { uniqueId, format, saveTo: `${rig.home}/` }, patience)).path;
  const tickets = await readFile(await exported("csv"), "utf8");
  assert.equal(tickets.match(/^"?RGAA 6\.2/gm).length, 1);
  assert.match(tickets, /Le focus saute au message/);
  assert.match(tickets, /,"'=L’alternative/);
  const { stdout: cells } = await run("unzip", [
    "-p",
    await exported("xlsx"),
    "xl/worksheets/*",
    "xl/sharedStrings.xml",
  ]);
  assert.match(cells, /<t>NC<\/t>.*=L’alternative/s);
  assert.doesNotMatch(cells, /<f>/);
  const file = await exported("html");
  const report = await readFile(file, "utf8");
  assert.match(report, /&lt;b&gt;alors que/);
  assert.match(report, /selon un agent/);
  const scanned = await rig.command(["analyze", file]);
  assert.equal(scanned.code, 0, scanned.stdout);
  const other = join(rig.home, "notes.csv");
  await writeFile(other, "Mine");
  assert.match(await mcp.refusal("export_audit", { uniqueId, format: "csv", saveTo: other }), /was kept/);
});

it("drafts a statement that Ara takes, at Ara's own rate", patience, async () => {
  const { fields, complianceRate, notReady } = await mcp.json("export_audit", { uniqueId, format: "statement" });
  assert.equal(notReady, undefined);
  assert.match(fields.notCompliantContent, /critère 1\.3.*Lien sans intitulé.*Le focus saute/);
  assert.equal(fields.notInScopeContent, "<ul><li>Carte\u00a0: service tiers</li></ul>");
  const environments = [
    { platform: "Ordinateur", operatingSystem: "Windows", assistiveTechnology: "NVDA", browser: "Firefox" },
  ];
  const own = { initiator: "Ville", auditorOrganisation: "Cabinet", contactEmail: "ville@example.org", environments };
  const stated = await mcp.json("update_statement", { editUniqueId: uniqueId, ...fields, ...own });
  assert.equal(stated.avertissement, undefined);
  await mcp.text("publish_audit", { uniqueId });
  const { consultUniqueId } = rig.ara.call("GET", `/audits/${uniqueId}`);
  assert.equal(rig.ara.call("GET", `/reports/${consultUniqueId}`).accessibilityRate, complianceRate);
});

it("asks in a retest only about what changed, on another machine too", patience, async () => {
  town.edits.splice(town.edits.indexOf(OWN_FAULT), 1, [
    OWN_FAULT[0],
    OWN_FAULT[1],
    OWN_FAULT[2].replace("<iframe", '<iframe title="Plan"'),
  ]);
  town.edits.push(["/piscine.html", "</main>", '<p><a href="/contact.html">Réserver un couloir</a></p></main>']);
  const copy = (await mcp.json("duplicate_audit", { uniqueId, procedureName: "Contre-audit", copyMetadata: false }))
    .newEditUniqueId;
  const elsewhere = { A11YFARM_STATE_DIR: await rig.folder() };
  const record = join(rig.home, "record.json");
  await rig.command(["record", "export", copy, "--output", record]);
  assert.deepEqual(Object.entries(JSON.parse(await readFile(record, "utf8")).answers)[1], ["rgaa", "4.1.2"]);
  assert.equal((await rig.command(["record", "import", copy, record], elsewhere)).code, 0);
  mcp = await rig.mcp({ settings: elsewhere });
  await awaited("pre_audit", { uniqueId: copy, write: true, explore: true });

  ({ questions } = await readQuestions(mcp, { uniqueId: copy }));
  // The frame is on page 3, and the link, with its new paragraph and its look, on page 5.
  assert.deepEqual(
    questions.map(({ theme, pages }) => `${theme} ${pages}`),
    ["frames 3", "links 5", "texts 5", "look 5", "contrast 5", "tab-order 3", "tab-order 5", "captcha 3", "motion 5"],
  );
  assert.equal(saying("Réserver", "links").elements.length, 1);
  const statuses = [
    ["Piscine municipale", "6.1"],
    ["Accueil", "6.1"],
    ["Accueil", "1.3"],
    ["Mentions légales", "2.1"],
    ["Accueil", "11.1"],
  ];
  assert.deepEqual(
    statuses.map((key) => held(copy, ...key).status),
    ["NOT_TESTED", "COMPLIANT", "NOT_COMPLIANT", "COMPLIANT", "COMPLIANT"],
  );
  await mcp.json("answer_questions", { uniqueId: copy, answers: questions.map(noFault) }, patience);
  assert.equal((await mcp.json("get_audit_progress", { uniqueId: copy })).publiable, true);
});
