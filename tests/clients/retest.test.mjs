// What the client reads in Ara, the record that stays with us, and the retest that rests on it.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";

import { Rig } from "./ara/rig.mjs";
import { listen } from "./harness.mjs";
import { STORED_ORIGIN, loadAraAudit, readStored, serveAuditedSite } from "./stored-site.mjs";

const patience = { timeout: 240_000 };
const OPEN = [{ action: "click", selector: "#open" }];

/** One address with two states: its form exists only after a click. */
async function open(test) {
  const rig = await Rig.for(test);
  const site = { isMended: false };
  const { origin, close } = await listen((_, response) => {
    const form = `${site.isMended ? "<label for=nom>Nom</label>" : ""}<input id=nom data-client=Lovelace>`;
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html><html lang="fr"><title>Piscine</title><main><h1>Piscine</h1>
      <button id="open" onclick="box.innerHTML = '${form}'">Réserver</button><div id="box"></div></main>`);
  });
  rig.defer(close);
  async function file(name, content) {
    await writeFile(join(rig.home, name), JSON.stringify(content));
    return join(rig.home, name);
  }
  async function create(pages, ...flags) {
    const made = await rig.command(["audit", "--urls", await file("pages.json", pages), ...flags, ...["--create", "Piscine", "--auditor-email", "audit@example.org"]]);
    assert.equal(made.code, 1, made.stderr);
    return made.stderr.match(/secret: (\S+)/)[1];
  }
  return { rig, site, origin, file, create };
}

const resultsOf = (rig, id) => rig.ara.call("GET", `/audits/${id}/results`);

function held(rig, id, name, criterion) {
  const pageId = rig.ara.call("GET", `/audits/${id}`).pages.find((page) => page.name === name).id;
  return resultsOf(rig, id).find((result) => result.pageId === pageId && `${result.topic}.${result.criterium}` === criterion);
}

const statuses = (rig, id) => resultsOf(rig, id).map(({ status }) => status);
const duplicateInAra = (rig, id) => rig.ara.call("POST", `/audits/${id}/duplicate`, { body: { procedureName: "Copie" } }).editUniqueId;

function assertOnlyForTheClient(rig, id) {
  const results = resultsOf(rig, id);
  assert.deepEqual(results.filter((result) => result.compliantComment || result.notApplicableComment), []);
  assert.doesNotMatch(JSON.stringify([results, rig.ara.call("GET", `/audits/${id}`).notes]), /a11yfarm|à la main/);
}

it("a retest of a duplicate replays each page's steps, and lifts a failure once it is mended", patience, async (test) => {
  const { rig, site, origin, create } = await open(test);
  const id = await create([{ name: "Accueil", url: origin }, { name: "Réserver", url: origin, before: OPEN }]);
  assertOnlyForTheClient(rig, id);
  assert.equal(rig.ara.call("GET", `/audits/${id}`).procedureUrl, origin);

  const mcp = await rig.mcp();
  const copy = (await mcp.json("duplicate_audit", { uniqueId: id, procedureName: "Contre-audit" })).newEditUniqueId;
  const writes = rig.writes.length;
  assert.equal((await rig.command(["audit", "--ara", copy])).code, 1);
  assert.deepEqual([rig.writes.length, held(rig, copy, "Réserver", "11.1").status], [writes, "NOT_COMPLIANT"]);

  site.isMended = true;
  for (const retested of [copy, duplicateInAra(rig, id)]) {
    assert.equal((await rig.command(["audit", "--ara", retested])).code, 0);
    const { status, notCompliantItems } = held(rig, retested, "Réserver", "11.1");
    assert.ok(["COMPLIANT", "NOT_TESTED"].includes(status) && notCompliantItems.length === 0, status);
  }
  assert.equal(held(rig, id, "Réserver", "11.1").status, "NOT_COMPLIANT");
});

it("lifts nothing where the steps or the login cannot be replayed, or lead elsewhere", patience, async (test) => {
  const { rig, origin, file, create } = await open(test);
  const typed = [...OPEN, { action: "fill", selector: "#nom", value: "Ada-typed-this" }];
  const cookies = ["--args", await file("args.json", { cookies: [{ name: "sid", value: "a-session", domain: "127.0.0.1" }] })];
  const id = await create([{ name: "Réserver", url: origin, before: typed }], ...cookies);
  const before = resultsOf(rig, id);
  assert.doesNotMatch((await rig.command(["record", "export", id])).stdout, new RegExp(`Ada-typed-this|a-session|${id}`));

  const elsewhere = await file("other.json", [{ name: "Réserver", url: origin, before: [{ action: "click", selector: "h1" }] }]);
  for (const [flags, wayOut] of [
    [[], /--login/],
    [cookies, /`before` steps/],
    [[...cookies, origin], /`before` steps/],
    [[...cookies, "--urls", elsewhere], /non revues, maintenues.*11\.1/s],
  ]) {
    const { code, stderr } = await rig.command(["audit", "--ara", id, ...flags]);
    assert.match(stderr, wayOut);
    assert.deepEqual([code, resultsOf(rig, id)], [3, before]);
  }
});

it("without its record every result is a person's, and an import brings it back", patience, async (test) => {
  const { rig, site, origin, create } = await open(test);
  const id = await create([{ name: "Réserver", url: origin, before: OPEN }]);
  const [before, path] = [statuses(rig, id), join(rig.home, "record.json")];
  assert.equal((await rig.command(["record", "export", id, "--output", path])).code, 0);

  site.isMended = true;
  const elsewhere = { A11YFARM_STATE_DIR: await rig.folder() };
  assert.match((await rig.command(["record", "export", id], elsewhere)).stderr, /no record/);
  await rig.command(["audit", "--ara", id], elsewhere);
  assert.deepEqual(statuses(rig, id), before);

  const record = await readFile(path, "utf8");
  const imported = (...flags) => rig.command(["record", "import", id, path, ...flags], elsewhere);
  await writeFile(path, record.replace('"formatVersion": 1', '"formatVersion": 2'));
  assert.match((await imported()).stderr, /format version 2/);
  await writeFile(path, `\ufeff${record.replaceAll("\n", "\r\n")}`);
  assert.match((await imported()).stderr, /--replace/);
  assert.equal((await imported("--replace")).code, 0);
  await rig.command(["audit", "--ara", id], elsewhere);
  assert.notEqual(held(rig, id, "Réserver", "11.1").status, "NOT_COMPLIANT");
});

it("a stored record opens whole, and its steps are replayed", patience, async (test) => {
  const { rig, origin, file } = await open(test);
  const record = JSON.parse(JSON.stringify(readStored("v2/record.json")).replaceAll(STORED_ORIGIN, origin));
  const { editUniqueId: id } = rig.ara.createAudit({ auditType: "FAST", pages: [{ name: "Réserver", url: origin }] });
  assert.equal((await rig.command(["record", "import", id, await file("record.json", record)])).code, 0);
  const contentOf = ({ pages }) => pages.map(({ route, results }) => ({ route, results }));
  const exported = async () => JSON.parse((await rig.command(["record", "export", id])).stdout);
  assert.deepEqual(contentOf(await exported()), contentOf(record));

  await rig.command(["audit", "--ara", id]);
  const routesOf = ({ pages }) => Object.values(pages[1].results["11.1"].items).map(({ routes }) => routes);
  assert.deepEqual(routesOf(await exported()), routesOf(record), "the same steps keep their digest, or no failure could be lifted");
});

it("a run that Ara stops half-way still owns what it wrote, and a caller's verdict is theirs", patience, async (test) => {
  const rig = await Rig.for(test);
  const { faults, pages } = await serveAuditedSite(rig, ["frame"]);
  const { editUniqueId: id } = rig.ara.createAudit({ pages });
  rig.ara.switches.refuseAfterSaved(20);
  assert.equal((await rig.command(["audit", "--ara", id])).code, 3);
  rig.ara.switches.reset();
  const { pageId, status } = held(rig, id, "Accueil", "1.1");
  assert.deepEqual([status, held(rig, id, "Accueil", "2.1").status], ["COMPLIANT", "NOT_COMPLIANT"]);
  await (await rig.mcp()).text("update_audit_results", { uniqueId: id, results: [{ pageId, topic: 1, criterium: 1, status }] });

  faults.delete("frame");
  faults.add("photo");
  await rig.command(["audit", "--ara", id]);
  assert.deepEqual([held(rig, id, "Accueil", "1.1").status, held(rig, id, "Accueil", "2.1").status], ["COMPLIANT", "COMPLIANT"]);
});

it("adopts and cleans an audit that has version 1 marks", patience, async (test) => {
  const rig = await Rig.for(test);
  const { faults, origin } = await serveAuditedSite(rig);
  const { editUniqueId: id } = loadAraAudit(rig.ara, origin);
  const edit = (result, change) => rig.ara.call("PATCH", `/audits/${id}/results`, { body: { data: [{ ...result, ...change }] } });
  const [field] = held(rig, id, "Contact", "11.1").notCompliantItems;
  edit(held(rig, id, "Contact", "11.1"), { notCompliantItems: [{ ...field, comment: field.comment.replace("Correction", "Vu avec l’équipe") }] });
  edit(held(rig, id, "Accueil", "5.4"), { status: "NOT_TESTED" });
  const failures = () => statuses(rig, id).map((status) => status === "NOT_COMPLIANT");
  const before = failures();
  const isFault = ({ title }) => title !== "Voir les éléments transverses";
  const itemCounts = () => resultsOf(rig, id).map(({ notCompliantItems }) => notCompliantItems.filter(isFault).length);
  const itemsBefore = itemCounts();

  faults.delete("frame");
  assert.match((await rig.command(["audit", "--ara", id, "--preview"])).stderr, /marques à effacer\s: 126/);
  // Version 1 did not record how a page was reached, so a failure that is not seen again stays.
  assert.equal((await rig.command(["audit", "--ara", id])).code, 3);
  assertOnlyForTheClient(rig, id);
  assert.deepEqual(failures(), before);
  assert.deepEqual(itemCounts(), itemsBefore, "a fault that version 1 wrote gets no second item");
  assert.deepEqual(held(rig, id, "Contact", "1.1").notCompliantItems, [], "an item that only pointed elsewhere is gone");
  assert.match(held(rig, id, "Contact", "11.1").notCompliantItems[0].comment, /Vu avec l’équipe/);

  faults.clear();
  await rig.command(["audit", "--ara", id, `${origin}/`, `${origin}/contact`]);
  const now = [["Accueil", "1.1"], ["Accueil", "2.1"], ["Contact", "11.1"], ["Accueil", "5.4"]].map((place) => held(rig, id, ...place).status);
  assert.deepEqual(now, ["COMPLIANT", "COMPLIANT", "NOT_COMPLIANT", "NOT_TESTED"]);
});

it("a cookie, a header, a credential or a fill step makes a page private, and a token stays out", patience, async (test) => {
  const { rig, origin, file, create } = await open(test);
  const page = { url: `${origin}/?lang=fr&token=Zx81kQp0Lm44vTq9Rb27`, before: OPEN };
  for (const [access, isQuoted] of [
    [{ cookies: [{ name: "sid", value: "1", domain: "127.0.0.1" }] }, false],
    [{ headers: { "x-user": "7" } }, false],
    [{ httpAuth: { username: "ada", password: "open-sesame" } }, false],
    [{ before: [{ action: "fill", selector: "#nom", value: "x" }] }, false],
    [{}, true],
  ]) {
    const id = await create([isQuoted ? { ...page, url: origin } : page], "--args", await file("args.json", access), "--audit-type", "FAST");
    assert.equal(JSON.stringify(resultsOf(rig, id)).includes("Lovelace"), isQuoted, JSON.stringify(access));
    assert.equal(rig.ara.call("GET", `/audits/${id}`).pages[0].url, isQuoted ? `${origin}/` : `${origin}/?lang=fr`);
  }
  assert.doesNotMatch(JSON.stringify(rig.ara.requests), /Zx81kQp0|REDACTED/);
});
