// Baselines and waivers wherever a scan is asked for: MCP on stdio, MCP and gRPC on a gateway, and a11yfarm.toml.
import assert from "node:assert/strict";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { answerOf, AXE_ONLY, binary, Harness, listen, named, patience, REVISIONS, run } from "./harness.mjs";

const page = (body) => `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;
const image = (id) => `<img id="${id}" src="data:,">`;
const shadow = (id) => `<div id="${id}-host"><template shadowrootmode="open">${image(id)}</template></div>`;
const frame = (id) => `<iframe id="${id}-frame" title="${id}" src="/frame/${id}"></iframe>`;

const EARLIER = page(`${image("logo")}<p><input id="city"></p>`);
const NOW = page(`${image("logo")}<p><button id="go"></button></p><p class="chat"><select id="topic"></select></p>`);
const WIDGETS = page(`<img id="itself" class="vendor" src="data:,">
  <div class="vendor"><p>${image("child")}</p>${shadow("shadowed")}${frame("framed")}</div>
  <div class="vendor-like">${image("own")}${shadow("own-shadowed")}${frame("own-framed")}</div>
  <button id="around"><span class="vendor"></span></button>`);

const waivers = [{ component: ".chat", reason: "The vendor's" }];
const [NEW, KNOWN, WAIVED, FIXED] = ["button-name #go", "image-alt #logo", "select-name #topic", "label #city"];
const CHANGES = { new: 1, known: 1, fixed: 1 };

const harness = new Harness(AXE_ONLY);
let origin, url, content, project, env;
before(async () => {
  let shop = EARLIER;
  const site = await listen((request, response) => {
    const [, id] = /^\/frame\/(.*)/.exec(request.url) ?? [];
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.end(id ? page(image(id)) : request.url === "/widgets" ? WIDGETS : shop);
  });
  harness.defer(site.close);
  [origin, url] = [site.origin, `${site.origin}/shop`];
  ({ stdout: content } = await harness.command(["scan", url, "--format", "json"]));
  shop = NOW;

  const top = await harness.surroundings({ LOG_LEVEL: "warn" });
  [project, env] = [join(top.cwd, "project"), top.env];
  await mkdir(join(project, "ci"), { recursive: true });
  await writeFile(join(project, "ci/baseline.json"), content);
  await writeFile(join(top.cwd, "outside.json"), content);
  await symlink("../outside.json", join(project, "link-out.json"));
}, patience);
after(() => harness.close());

const counts = (changes) => ({ new: changes.new, known: changes.known, fixed: changes.fixed });
const verdicts = (issues) => Object.fromEntries(issues.map((it) => [named([it])[0], it.waiver ?? it.baseline]));
const VERDICTS = { [NEW]: "new", [KNOWN]: "known", [WAIVED]: "The vendor's" };

function assertAnalysis({ changes, data, issues = data, fixed }) {
  assert.deepEqual(counts(changes), CHANGES);
  assert.deepEqual(named(issues.filter(({ waiver }) => !waiver)), [NEW]);
  assert.deepEqual(named(fixed), [FIXED]);
}

function assertReport({ summary, pages }) {
  assert.deepEqual([counts(summary.baseline), summary.waived], [CHANGES, 1]);
  assert.deepEqual(verdicts(pages[0].data), VERDICTS);
}

const listed = (findings) => verdicts(findings.map(({ issue, baseline }) => ({ ...issue, baseline })));
const assertListed = ({ findings }) => assert.deepEqual(listed(findings), VERDICTS);

async function refusal(client, tool, args) {
  const result = await client.call(tool, { ...(tool === "analyze" ? { url } : { urls: [url] }), ...args });
  assert.ok(result.isError, result.content[0].text);
  return result.content[0].text;
}

/** `baselines` gives one for analyze and one for scan_site. `download` reads what export_scan answers with. */
function judgesOverMcp(connected, baselines, download) {
  const call = async (tool, args) => answerOf(await connected().call(tool, args));

  it("has analyze answer with what is new and what is fixed", patience, async () => {
    assertAnalysis(await call("analyze", { url, baseline: baselines()[0], waivers }));
  });

  it("has scan_site count the changes, which list_findings and export_scan remember", patience, async () => {
    const { jobId, summary } = await call("scan_site", { urls: [url], baseline: baselines()[1], waivers });
    assert.deepEqual([counts(summary.baseline), summary.waived], [CHANGES, 1]);
    assertListed(await call("list_findings", { jobId }));
    assertReport(await download(await call("export_scan", { jobId, format: "json" })));

    for (const tool of ["analyze", "scan_site"]) {
      const said = await refusal(connected(), tool, { baseline: baselines()[0], since: jobId });
      assert.match(said, /baseline.*since|since.*baseline/);
    }
  });
}

describe("MCP on stdio, with a baseline's file and waivers", () => {
  let client;
  before(async () => {
    client = await harness.connect(REVISIONS[0], { cwd: project, env: { ...env, TMPDIR: await harness.folder() } });
  }, patience);

  judgesOverMcp(
    () => client,
    () => ["ci/baseline.json", join(project, "ci/baseline.json")],
    async ({ path }) => JSON.parse(await readFile(path, "utf8")),
  );

  it("refuses a file outside the source root, however it is named", patience, async () => {
    for (const baseline of ["../outside.json", join(project, "../outside.json"), "link-out.json"]) {
      for (const tool of ["analyze", "scan_site"]) {
        assert.match(await refusal(client, tool, { baseline }), /baseline.*under the source root/);
      }
    }
  });

  it("refuses a waiver without a reason", patience, async () => {
    for (const tool of ["analyze", "scan_site"]) {
      assert.match(await refusal(client, tool, { waivers: [{ component: ".chat" }] }), /reason/);
    }
  });
});

describe("a gateway, with a baseline's content and waivers", () => {
  const NO_FILES = /baseline: a gateway has no files: give the report's content/;
  let gateway, client;
  before(async () => {
    gateway = await harness.gateway();
    client = await harness.connect(REVISIONS[1], gateway);
  }, patience);

  const grpcurl = (method, request) =>
    run("grpcurl", ["-plaintext", "-d", JSON.stringify(request), gateway.address, `a11yfarm.v1.Scanner/${method}`]);

  /** Each message of the answer. grpcurl indents them, so only a message starts a line with a brace. */
  async function call(method, request) {
    const { code, stdout, stderr } = await grpcurl(method, request);
    assert.equal(code, 0, stderr);
    return stdout.split(/^(?=\{)/m).map((message) => JSON.parse(message));
  }

  judgesOverMcp(
    () => client,
    () => [content, JSON.parse(content)],
    async (exported) => (await fetch(exported.url)).json(),
  );

  it("has Analyze answer with what is new and what is fixed", patience, async () => {
    assertAnalysis((await call("Analyze", { url, baseline: content, waivers }))[0]);
  });

  it("has ListFindings and ExportScan remember what SubmitJob was given", patience, async () => {
    const scan = { pages: [{ url }], options: { baseline: content, waivers } };
    const [{ jobId }] = await call("SubmitJob", { scan });
    await call("WatchJob", { jobId });
    assertListed((await call("ListFindings", { jobId }))[0]);
    const chunks = await call("ExportScan", { jobId, format: "json" });
    assertReport(JSON.parse(Buffer.concat(chunks.map(({ data }) => Buffer.from(data, "base64")))));
  });

  it("applies the waivers of a job that has no baseline", patience, async () => {
    const { jobId } = answerOf(await client.call("scan_site", { urls: [url], waivers }));
    const { findings } = answerOf(await client.call("list_findings", { jobId }));
    assert.deepEqual(listed(findings), { ...VERDICTS, [NEW]: undefined, [KNOWN]: undefined });
  });

  it("refuses the path of a file that it could read, in the tools and in Analyze", patience, async () => {
    const baseline = join(project, "ci/baseline.json");
    for (const tool of ["analyze", "scan_site"]) assert.match(await refusal(client, tool, { baseline }), NO_FILES);
    assert.match((await grpcurl("Analyze", { url, baseline })).stderr, NO_FILES);
  });

  it("refuses a path in SubmitJob, before any page is scanned", patience, async () => {
    const baseline = join(project, "ci/baseline.json");
    for (const work of [{ scan: { pages: [{ url }], options: { baseline } } }, { analyze: { url, baseline } }]) {
      const { stdout, stderr } = await grpcurl("SubmitJob", work);
      assert.match(stderr, NO_FILES, `It was accepted: ${stdout}`);
    }
  });

  it("refuses a waiver without a reason over gRPC", patience, async () => {
    const { stderr } = await grpcurl("Analyze", { url, waivers: [{ rule: "label" }] });
    assert.match(stderr, /InvalidArgument.*reason/s);
  });
});

describe("a waiver's component", () => {
  const ids = (issues) => issues.map(({ source }) => /id="([^"]+)"/.exec(source)[1]).sort();
  const COVERED = ["child", "framed", "itself", "shadowed"];
  const OTHERS = ["around", "own", "own-framed", "own-shadowed"];

  async function scanWith(settings) {
    const surroundings = await harness.surroundings();
    await writeFile(join(surroundings.cwd, "a11yfarm.toml"), settings);
    return run(binary, ["scan", `${origin}/widgets`, "--format", "json"], surroundings);
  }

  const BOTH = [
    { component: ".vendor", reason: "Theirs" },
    { component: "div[[", reason: "Mistyped" },
  ];
  const namesInvalidCss = (messages) => messages.some((it) => it.includes("div[[") && /CSS|selector/.test(it));

  it("covers the element and all inside it in a call, where invalid CSS gets a message", patience, async () => {
    const client = await harness.connect(REVISIONS[0]);
    const { data, messages } = answerOf(await client.call("analyze", { url: `${origin}/widgets`, waivers: BOTH }));
    assert.deepEqual(ids(data), OTHERS);
    assert.ok(messages.includes(`Waived, and left out: ${COVERED.length} findings.`), messages.join("\n"));
    assert.ok(namesInvalidCss(messages), messages.join("\n"));
  });

  it("does the same in a11yfarm.toml", patience, async () => {
    const tables = BOTH.map((it) => `[[waivers]]\ncomponent = "${it.component}"\nreason = "${it.reason}"\n`);
    const { code, stdout, stderr } = await scanWith(tables.join(""));
    assert.equal(code, 1, stderr);
    const { pages, messages } = JSON.parse(stdout);
    assert.deepEqual(ids(pages[0].data.filter(({ waiver }) => waiver)), COVERED);
    assert.deepEqual(ids(pages[0].data.filter(({ waiver }) => !waiver)), OTHERS);
    assert.ok(namesInvalidCss([...messages, ...pages[0].messages]), stdout);
  });

  it("is refused in a11yfarm.toml without a reason", patience, async () => {
    const { code, stderr } = await scanWith('[[waivers]]\ncomponent = ".vendor"\n');
    assert.equal(code, 2, stderr);
    assert.match(stderr, /a waiver needs a `reason`/);
  });
});
