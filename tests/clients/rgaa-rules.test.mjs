// An audit puts the elements marked in rules/<id>/cases*.html in the faults that they name, and no others.
// rule-fixtures.mjs lists the marks.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { Harness, root } from "./harness.mjs";
import { isAuditOnly, pages, placeOf, rules, servePages } from "./rule-fixtures.mjs";

const audited = pages.filter(({ auditMarks }) => auditMarks.length > 0);

const declarationOf = (rule) => readFileSync(join(root, "rules", rule, "rule.toml"), "utf8");

/** The names of the faults that a rule can give. */
function faultsOf(rule) {
  const links = declarationOf(rule).split("[[rgaa.").slice(1);
  return links
    .filter((link) => /^role = "fails"/m.test(link))
    .flatMap((link) => link.match(/^check = "(.*)"/m)?.[1] ?? JSON.parse(link.match(/^messages = (.*)/m)?.[1] ?? "[]"));
}

/** A question about suspects opens with it. */
const messageOf = (rule, key) =>
  JSON.parse(declarationOf(rule).match(new RegExp(`^${key} = .* en = (".*") }`, "m"))[1]);

test("every rgaa/ rule has cases, and each of its faults has one", () => {
  const lacking = rules.filter(isAuditOnly).flatMap((rule) => {
    const marks = audited.filter((page) => page.rule === rule).flatMap(({ auditMarks }) => auditMarks);
    const shown = marks.filter(({ verdict }) => verdict === "fault").map(({ check }) => check);
    return marks.length > 0 ? faultsOf(rule).filter((fault) => !shown.includes(fault)) : rule;
  });
  assert.deepEqual(lacking, []);
});

describe("a page's faults are those that it marks", () => {
  const harness = new Harness();
  let report;
  before(
    async () => {
      const site = await servePages();
      harness.defer(site.close);
      const urls = audited.map(({ path }) => `${site.origin}/${path}`);
      const { code, stdout, stderr } = await harness.command(["audit", "--format=json", "--locale=en", ...urls]);
      assert.equal(code, 1, stderr);
      report = JSON.parse(stdout);
    },
    { timeout: 300_000 },
  );
  after(() => harness.close());

  for (const page of audited) {
    test(page.path, () => {
      const { criteria } = report.pages.find(({ url }) => url.endsWith(`/${page.path}`));
      // What is found in the served markup is told by its offset.
      const placeOfItem = ({ html, facts }) =>
        placeOf(facts?.byte ? String(Buffer.from(page.html).subarray(facts.byte)) : html);
      const marked = (wanted) => page.auditMarks.filter(({ verdict }) => verdict === wanted);

      const faults = criteria
        .flatMap(({ faults }) => faults)
        .filter(({ check }) => faultsOf(page.rule).includes(check));
      const found = faults.flatMap(({ check, elements }) => elements.map((item) => `${check} at ${placeOfItem(item)}`));
      assert.deepEqual(new Set(found), new Set(marked("fault").map(({ check, place }) => `${check} at ${place}`)));

      const suspicions = criteria.flatMap(({ questions }) => questions).filter(({ suspected }) => suspected);
      const isAsked = ({ check, place }) =>
        suspicions.some(
          ({ question, material }) =>
            question.startsWith(messageOf(page.rule, check)) && material.map(placeOfItem).includes(place),
        );
      assert.deepEqual(
        marked("suspected").filter((mark) => !isAsked(mark)),
        [],
      );
    });
  }
});
