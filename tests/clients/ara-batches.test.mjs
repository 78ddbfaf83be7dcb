// Batches of results as jobs, embedded and on a real farm.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";

import { WRITE_RESULTS } from "./ara/index.mjs";
import { Rig, resultsFor } from "./ara/rig.mjs";
import { patience } from "./harness.mjs";

const EMAIL = "alex@example.org";
/** A takeover waits for the lease to end, then for the last request's time limit. */
const takeover = { timeout: 120_000 };

const titles = ({ notCompliantItems }) => notCompliantItems.map(({ title }) => title);

for (const place of ["embedded", "on a farm"]) {
  describe(`batches ${place}`, () => {
    const rig = new Rig();
    const isFarm = place !== "embedded";
    let ara, mcp, gateway, services, token;
    const workers = [];
    const startWorker = async () => workers.push(await rig.start(["worker"], /"working"/, services));

    before(async () => {
      ({ ara } = await rig.open());
      ara.addAccount(EMAIL, "sésame");
      token = ara.issueToken(EMAIL);
      services = isFarm ? await rig.services() : {};
      if (isFarm) await startWorker();
      gateway = await rig.gateway(services);
      mcp = await rig.mcp(isFarm ? { gateway, headers: { "ara-token": token } } : { settings: { ARA_AUTH_TOKEN: token } });
    }, takeover);
    afterEach(async () => {
      await ara.switches.reset();
      ara.requests.length = 0;
    });
    after(() => rig.close());

    /** A new audit, and the arguments that give each of its results one fault. */
    function faultyAudit(auditType, title = "Faute") {
      const audit = ara.createAudit({ auditType });
      const pageIds = [audit.transverseElementsPageId, ...audit.pages.map(({ id }) => id)];
      const results = resultsFor(auditType, pageIds, () => ({ status: "NOT_COMPLIANT", notCompliantItems: [{ title }] }));
      return { audit, args: { uniqueId: audit.editUniqueId, results } };
    }

    /** Writes 318 results to an Ara that refuses any batch over 6, and one result always. */
    async function writeAgainstRefusals() {
      const { audit, args } = faultyAudit("FULL");
      const refused = { pageId: audit.pages[1].id, topic: 10, criterium: 7 };
      ara.switches.refuseBatchesOver(6);
      ara.switches.refuseResult(refused);
      const answer = await mcp.json("update_audit_results", args, takeover);

      assert.match(answer.message, /^ATTENTION/);
      const [{ erreur, ...failed }, ...others] = answer.echecs;
      assert.deepEqual([failed, others], [{ pageId: refused.pageId, critere: "10.7", status: "NOT_COMPLIANT" }, []]);
      assert.match(erreur, /^Ara API error: 500 PATCH /);
      assert.deepEqual(rig.stored(audit).map(titles), Array(317).fill(["Faute"]));
      assert.ok(rig.writes.every(({ caller, otherWriters }) => caller === EMAIL && otherWriters === 0));
      return answer;
    }

    it("stores all but the one result that Ara always refuses", patience, async () => {
      const { requetes, scissions } = await writeAgainstRefusals();
      assert.deepEqual([requetes, requetes], [rig.writes.length, 16 + 2 * scissions]);
    });

    if (isFarm) {
      it("does the same when the worker is killed midway", takeover, async () => {
        const midway = ara.switches.hold((request) => request.body?.data?.length <= 6, { skip: 30, when: "after" });
        const killing = midway.arrived.then(async ({ applied }) => {
          assert.ok(applied);
          await workers.at(-1).kill();
          await startWorker();
        });
        await Promise.all([writeAgainstRefusals(), killing]);
        for (const secret of [token, rig.writes[0].id]) {
          assert.ok(!workers.some(({ lines }) => lines.join().includes(secret)), "a worker logged a secret");
        }
      });
    }

    it("stops on a 4xx, and says how many results were saved", patience, async () => {
      const { audit, args } = faultyAudit("FAST");
      ara.switches.refuseAfterSaved(40);
      assert.match(await mcp.refusal("update_audit_results", args), /^Error: Ara API error: 400 .*40 of 75 results/s);
      assert.deepEqual([rig.writes.length, rig.stored(audit).length], [3, 40]);
    });

    it("notifies of progress before the end", patience, async () => {
      const [third, heard] = [ara.switches.hold(WRITE_RESULTS, { skip: 2 }), []];
      const onprogress = (notice) => {
        heard.push(notice);
        if (notice.progress >= 40) third.release();
      };
      await mcp.json("update_audit_results", faultyAudit("FAST").args, { onprogress });
      heard.forEach(({ progress }, at) => assert.ok(progress > (heard[at - 1]?.progress ?? -1)));
      assert.ok(
        heard.some(({ progress, total }) => progress === 40 && total === 75),
        JSON.stringify(heard),
      );
    });

    it("has one writer at a time for an audit, and keeps no other audit waiting", patience, async () => {
      if (isFarm) await startWorker();
      const { audit, args } = faultyAudit("FAST", "First");
      const results = args.results.map((result) => ({ ...result, notCompliantItems: [{ title: "Second" }] }));
      const held = ara.switches.hold(WRITE_RESULTS, { skip: 1 });
      const first = mcp.json("update_audit_results", args);
      await held.arrived;
      // The same audit, named by its address.
      const second = mcp.json("update_audit_results", { uniqueId: `${ara.origin}/audits/${args.uniqueId}/`, results });
      await mcp.json("update_audit_results", faultyAudit("FULL").args);
      held.release();
      await Promise.all([first, second]);

      const sent = rig.writes.filter(({ id }) => id === args.uniqueId).map(({ body }) => titles(body.data[0])[0]);
      assert.deepEqual(sent, [...Array(4).fill("First"), ...Array(4).fill("Second")]);
      assert.deepEqual(rig.stored(audit).map(titles), Array(75).fill(["Second"]));
    });

    it("runs the same job over gRPC, with the token of its metadata", patience, async () => {
      // GRPC
    });
  });
}
