// The tasks extension through the official SDK. What one gateway of a farm began, another answers for.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";

import { AXE_ONLY, FAULTS, Harness, named, patience } from "./harness.mjs";

for (const place of ["two gateways of a farm", "stdio"]) {
  describe(`tasks on ${place}`, () => {
    const harness = new Harness(AXE_ONLY);
    // The clients that begin tasks and that follow them, and one that does not declare the extension.
    let site, begins, follows, plain;

    async function connect(gateway) {
      const tasks = new TasksClientExtension();
      return { tasks, ...(await harness.connect("2026-07-28", gateway, { extensions: [tasks] })) };
    }

    before(async () => {
      site = await harness.site();
      if (place === "stdio") {
        begins = follows = await connect();
        plain = await harness.connect("2026-07-28");
      } else {
        const services = await harness.services();
        const [one, other] = [await harness.gateway(services), await harness.gateway(services)];
        await harness.worker(services);
        [begins, follows, plain] = [await connect(one), await connect(other), await harness.connect("2026-07-28", one)];
      }
    });
    after(() => harness.close());

    async function beginTask(args) {
      const page = site.hold();
      const outcome = await begins.tasks.callTool({ name: "analyze", arguments: { url: page.url, ...args } });
      assert.equal(outcome.kind, "task");
      assert.equal(outcome.task.status, "working");
      await page.asked;
      return { page, id: outcome.task.taskId };
    }

    it("answers at once when it can", patience, async () => {
      const { kind, result } = await begins.tasks.callTool({ name: "analyze", arguments: {} });
      assert.deepEqual([kind, result.isError], ["result", true]);
    });

    it("makes a slow call a task, for a client that declares the extension only", patience, async () => {
      // It waits longer than the call that becomes a task, since it is under way before that one begins.
      const plainPage = site.hold();
      const plainCall = plain.call("analyze", { url: plainPage.url });
      await plainPage.asked;

      const { page, id } = await beginTask({ screenshot: {} });
      assert.equal((await follows.tasks.get(id)).status, "working");
      await Promise.all([page.release(), plainPage.release()]);

      const { status, result } = await follows.tasks.waitFor(id);
      assert.equal(status, "completed");
      assert.deepEqual(named(JSON.parse(result.content[0].text).data), FAULTS);
      assert.deepEqual(
        result.content.map(({ type }) => type),
        ["text", "image"],
      );
      assert.deepEqual((await begins.tasks.get(id)).result, result);
      assert.deepEqual(named((await plainCall).structuredContent.data), FAULTS);
    });

    it("completes with a tool error when the page cannot be scanned", patience, async () => {
      const { page, id } = await beginTask({ selector: "#absent" });
      await page.release();
      const { status, result } = await follows.tasks.waitFor(id);
      assert.deepEqual([status, result.isError], ["completed", true]);
    });

    it("drops the page on tasks/cancel", patience, async () => {
      const { page, id } = await beginTask();
      await follows.tasks.cancel(id);
      await page.dropped;
      assert.equal((await begins.tasks.waitFor(id)).status, "cancelled");
    });

    it("takes a task's id as a job's, and drops the page on cancel_job", patience, async () => {
      const { page, id } = await beginTask();
      assert.equal((await follows.call("get_job", { jobId: id })).structuredContent.state, "running");
      assert.equal((await follows.call("cancel_job", { jobId: id })).structuredContent.state, "cancelled");
      await page.dropped;
      assert.equal((await begins.tasks.get(id)).status, "cancelled");
    });

    it("refuses an unknown task", patience, async () => {
      await assert.rejects(follows.tasks.get("unknown"), { code: -32602 });
      await assert.rejects(follows.tasks.cancel("unknown"), { code: -32602 });
    });
  });
}
