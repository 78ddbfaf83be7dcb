// A baseline fails a run only for a real new fault, on real pages under seeded edits.
// A11YFARM_BASELINE_SEEDS=N tries N seeds on every page, instead of one on every fourth.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, it } from "node:test";

import { edit } from "./edits.mjs";
import { AXE_ONLY, Harness, listen } from "./harness.mjs";
import { serveRealPages } from "./real-pages.mjs";

const SEEDS = Number(process.env.A11YFARM_BASELINE_SEEDS ?? 0);
const harness = new Harness(AXE_ONLY);
let real;
before(async () => {
  real = await serveRealPages();
  harness.defer(real.close);
});
after(() => harness.close());

/** Scans the real pages as `version` edits them. Each result has what the page says it added. */
async function scan(seed, version, flags = []) {
  const paths = real.urls.map((url) => new URL(url).pathname).filter((_, at) => SEEDS || at % 4 === 3);
  const added = new Map();
  const site = await listen(async (request, response) => {
    if (request.method === "POST") return response.end(void added.set(request.url, JSON.parse(await text(request))));
    const answer = await fetch(real.origin + request.url.replace(/\.[0-9a-f]{8}(?=\.\w+\?v=)/, ""));
    const body = Buffer.from(await answer.arrayBuffer());
    const choices = JSON.stringify({ ...version, seed: seed * 100 + paths.indexOf(request.url) });
    // After the page's own start-up, some of which jQuery runs later than the load event.
    const script = `<script>addEventListener("load", () => (window.jQuery ?? setTimeout)(() =>
      fetch("", { method: "POST", body: JSON.stringify((${edit})(${choices})) })))</script>`;
    const headers = ["content-type", "content-security-policy"].map((name) => [name, answer.headers.get(name) ?? ""]);
    response
      .writeHead(answer.status, Object.fromEntries(headers))
      .end(paths.includes(request.url) ? body + script : body);
  });
  harness.defer(site.close);
  const { code, stdout, stderr } = await harness.command([
    "scan",
    ...paths.map((path) => site.origin + path),
    "--format",
    "json",
    ...flags,
  ]);
  assert.ok(code < 2, stderr);
  const pages = JSON.parse(stdout).pages.map(({ url, data }) => ({ path: new URL(url).pathname, data }));
  assert.equal(added.size, paths.length);
  return { stdout, pages: pages.map((page) => ({ ...page, added: added.get(page.path) })) };
}

const line = (path, rule, ranks) => `${path} ${rule} ${ranks.slice(0, 16).join(".")}`;

for (let seed = 1; seed <= Math.max(SEEDS, 1); seed++) {
  it(
    `harmless edits make nothing new, and an added fault is the one named (seed ${seed})`,
    { timeout: 900_000 },
    async (test) => {
      const [baseline, first] = [join(await harness.folder(), "baseline.json"), await scan(seed, {})];
      await writeFile(baseline, first.stdout);
      const wrong = [];
      for (const version of [{ harmless: 1 }, { harmless: 2, adds: true }, { harmless: 3, adds: true, fixes: true }]) {
        const { pages, stdout } = await scan(seed, version, ["--baseline", baseline]);
        const isNew = ({ baseline }) => baseline === "new";
        const found = pages.flatMap(({ path, data }) =>
          data.filter(isNew).map((it) => line(path, it.rule, it.position.ranks)),
        );
        const expected = pages.flatMap(({ path, added }) => (added ? [line(path, added.rule, added.ranks)] : []));
        const about = JSON.stringify(version);
        wrong.push(...found.filter((it) => !expected.includes(it)).map((it) => `${about} wrongly new: ${it}`));
        wrong.push(...expected.filter((it) => !found.includes(it)).map((it) => `${about} not named: ${it}`));
        test.diagnostic(`${about}: ${JSON.stringify(JSON.parse(stdout).summary.baseline)}`);
      }
      assert.deepEqual(wrong, []);
    },
  );
}
