// The official TypeScript SDKs, on both transports.
import assert from "node:assert/strict";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { answerOf, AXE_ONLY, FAULTS, Harness, REVISIONS, named, patience } from "./harness.mjs";

function success(result) {
  assert.deepEqual(answerOf(result), result.structuredContent);
  return result.structuredContent;
}

function failure(result) {
  assert.equal(result.isError, true);
  assert.equal(result.structuredContent, undefined);
  return JSON.parse(result.content[0].text).error;
}

for (const revision of REVISIONS) {
  for (const transport of ["stdio", "HTTP"]) {
    describe(`MCP ${revision} on ${transport}`, () => {
      const harness = new Harness(AXE_ONLY);
      let site, gateway, mcp;
      before(async () => {
        site = await harness.site();
        gateway = transport === "HTTP" ? await harness.gateway() : undefined;
        mcp = await harness.connect(revision, gateway);
      }, patience);
      after(() => harness.close());

      it("agrees on the revision and introduces itself", () => {
        assert.equal(mcp.revision, revision);
        assert.equal(mcp.client.getServerVersion().name, "a11yfarm");
        assert.match(mcp.client.getInstructions(), /analyze/);
      });

      it("lists tools with annotations and schemas", () => {
        for (const { name, title, description, annotations, inputSchema, outputSchema } of mcp.tools) {
          assert.ok(title && description, name);
          assert.equal(typeof annotations?.readOnlyHint, "boolean", name);
          assert.equal(typeof annotations?.openWorldHint, "boolean", name);
          assert.equal(inputSchema.type, "object", name);
          // The Ara tools answer in text, as those of ara-rgaa-mcp do, and so does read_page. Two others may answer with pictures.
          assert.equal(outputSchema?.type, /audit|rgaa|statement|report|csv|auth|analyze|questions|read_page/.test(name) && !["pre_audit", "answer_questions"].includes(name) ? undefined : "object", name);
        }
        const tools = Object.fromEntries(mcp.tools.map((tool) => [tool.name, tool]));
        assert.deepEqual(tools.analyze.inputSchema.required, ["url"]);
        assert.equal(tools.analyze.annotations.openWorldHint, true);
        assert.equal(tools.get_job.annotations.readOnlyHint, true);
        assert.equal(tools.list_findings.annotations.readOnlyHint, true);
        assert.equal(tools.cancel_job.annotations.destructiveHint, true);
        // They may replace a file, or run a caller's steps on a site.
        for (const name of ["analyze", "scan_site", "pre_audit", "export_scan"]) {
          assert.deepEqual([tools[name].annotations.readOnlyHint, tools[name].annotations.destructiveHint], [false, true], name);
        }
      });

      it("returns the findings, then the screenshot", patience, async () => {
        const result = await mcp.call("analyze", {
          url: site.faulty,
          viewportWidth: 640,
          viewportHeight: 480,
          screenshot: {},
        });
        const { data, pageUrl } = answerOf(result);
        assert.equal(result.structuredContent, undefined, "some clients would show it in place of the picture");
        assert.deepEqual(named(data), FAULTS);
        assert.equal(pageUrl, site.faulty);
        assert.deepEqual(
          result.content.map(({ type }) => type),
          ["text", "image"],
        );
        assert.equal(result.content[1].mimeType, "image/png");
        const png = Buffer.from(result.content[1].data, "base64");
        assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)], ["PNG", 640, 480]);
      });

      it("returns an empty list and no image for a clean page", patience, async () => {
        const result = await mcp.call("analyze", { url: site.clean });
        assert.deepEqual(success(result).data, []);
        assert.equal(result.content.length, 1);
      });

      it("makes data an object when there are guided tests", patience, async () => {
        const { data } = success(await mcp.call("analyze", { url: site.faulty, igtTools: ["keyboard"] }));
        assert.deepEqual(named(data.axe), FAULTS);
        assert.deepEqual(Object.keys(data.igt), ["keyboard"]);
      });

      it("gives the same faults with every kind of rule on", patience, async () => {
        const rules = { advancedRules: "thorough", needsReview: true };
        const { data } = success(await mcp.call("analyze", { url: site.faulty, ...rules }));
        assert.deepEqual(named(data.filter(({ isAdvanced, isNeedsReview }) => !isAdvanced && !isNeedsReview)), FAULTS);
      });

      it("names the field of an invalid argument in a tool error", patience, async () => {
        const url = site.clean;
        for (const [field, args] of [
          ["url", {}],
          ["viewportWidth", { url, viewportWidth: "wide" }],
          ["viewportHeight", { url, viewportHeight: 600 }],
          ["before[0].ms", { url, before: [{ action: "wait", ms: 5001 }] }],
          ["screenshot.format", { url, screenshot: { format: "gif" } }],
        ]) {
          const error = failure(await mcp.call("analyze", args));
          assert.deepEqual([error.code, error.field], ["invalid_argument", field]);
          assert.ok(error.message.includes(field), error.message);
        }
      });

      it("reports a page that cannot be scanned as a tool error", patience, async () => {
        const error = failure(await mcp.call("analyze", { url: site.clean, selector: "#absent" }));
        assert.match(error.message, /Selector did not match any element on the page/);
      });

      it("reports an unknown tool as a protocol error", patience, async () => {
        await assert.rejects(mcp.call("no_such_tool", {}), { code: -32602 });
      });

      it("notifies of progress while the page loads", patience, async () => {
        const [page, heard] = [site.hold(), []];
        const onprogress = (notice) => {
          if (heard.push(notice) === 1) page.release();
        };
        assert.deepEqual(named(success(await mcp.call("analyze", { url: page.url }, { onprogress })).data), FAULTS);
        heard.forEach(({ progress, message }, at) => assert.ok(message && progress > (heard[at - 1]?.progress ?? 0)));
      });

      // Under 2025-11-25 an SDK's abort leaves the stream open and posts `notifications/cancelled`, whose request id
      // means nothing to a gateway without sessions. Under 2026-07-28 it hangs up.
      if (transport === "stdio" || revision !== "2025-11-25") {
        it("drops the page when the call is aborted, and serves the next", patience, async () => {
          const [page, abort] = [site.hold(), new AbortController()];
          const refused = assert.rejects(mcp.call("analyze", { url: page.url }, { signal: abort.signal }));
          await page.asked;
          abort.abort();
          await Promise.all([refused, page.dropped]);
          success(await mcp.call("analyze", { url: site.clean }));
        });
      }

      it("drops the page when the client leaves", patience, async () => {
        const [page, leaver] = [site.hold(), await harness.connect(revision, gateway)];
        const ended = Promise.allSettled([leaver.call("analyze", { url: page.url })]);
        await page.asked;
        await leaver.client.close();
        await Promise.all([ended, page.dropped]);
      });

      it("gives the job of a call, and its findings a few at a time", patience, async () => {
        const { jobId } = success(await mcp.call("analyze", { url: site.faulty }));
        const job = success(await mcp.call("get_job", { jobId }));
        assert.deepEqual([job.state, job.scannedPages, job.findings], ["succeeded", 1, FAULTS.length]);

        const first = success(await mcp.call("list_findings", { jobId, pageSize: 2 }));
        const last = success(await mcp.call("list_findings", { jobId, pageSize: 2, pageToken: first.nextPageToken }));
        assert.equal(first.findings.length, 2);
        assert.ok(!last.nextPageToken);
        assert.deepEqual(named([...first.findings, ...last.findings].map(({ issue }) => issue)), FAULTS);

        const { findings } = success(await mcp.call("list_findings", { jobId, rule: "label" }));
        assert.deepEqual(named(findings.map(({ issue }) => issue)), ["label #city"]);
        assert.equal(failure(await mcp.call("list_findings", { jobId, pageToken: "next" })).field, "pageToken");
        assert.deepEqual(
          success(await mcp.call("cancel_job", { jobId })),
          job,
          "cancelling an ended job changes nothing",
        );
      });

      it("says when a job is unknown", patience, async () => {
        for (const tool of ["get_job", "list_findings", "cancel_job"]) {
          assert.equal(failure(await mcp.call(tool, { jobId: "unknown" })).code, "job_not_found", tool);
        }
      });
    });
  }
}

it("a tool on stdio replaces an image or a report of ours, and no other file", patience, async (test) => {
  const own = new Harness();
  test.after(() => own.close());
  const [{ call }, { faulty }, folder] = await Promise.all([own.connect(REVISIONS[0]), own.site(), own.folder()]);
  const [notes, report, picture] = ["notes.md", "report.md", "page.png"].map((name) => join(folder, name));
  await writeFile(notes, "My notes");
  const { jobId } = JSON.parse((await call("scan_site", { urls: [faulty] })).content[0].text);
  const exported = async (saveTo) => !(await call("export_scan", { jobId, format: "markdown", saveTo })).isError;
  const shot = async (saveTo) => /saved to/.test((await call("analyze", { url: faulty, screenshot: { saveTo } })).content[0].text);
  assert.deepEqual([await exported(report), await exported(report), await exported(notes)], [true, true, false]);
  assert.deepEqual([await shot(picture), await shot(picture), await shot(notes)], [true, true, false]);
  assert.deepEqual([await readFile(notes, "utf8"), (await stat(report)).mode & 0o777], ["My notes", 0o600]);
});
