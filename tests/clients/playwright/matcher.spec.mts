// Reports that are written here, so that a new rule changes nothing. As a module, this file also tries `import`.
import { expect as plain, mergeExpects, test } from "@playwright/test";
import { expect, matchers, type Finding, type GuidedFinding, type Report } from "a11yfarm/playwright";

const finding = (fields: Partial<Finding & GuidedFinding>) =>
  ({
    rule: "label",
    impact: "serious",
    helpText: "Fields need labels",
    helpUrl: "https://rules.test/label",
    selector: ["#city"],
    source: "<input>",
    summary: "Fix any of the following:\n  It has no label",
    isNeedsReview: false,
    ...fields,
  }) as Finding & GuidedFinding;

const reportOf = (data: Report["data"], fields?: Partial<Report>) => ({ pageUrl: "https://shop.test/", data, ...fields }) as Report;

test("a failure tells where and what to mend, the worst first", async () => {
  const location = { file: "src/Row.tsx", line: 12, column: 5, component: "Row" };
  const gap = { kind: "unread_frame", message: "A frame did not load." };
  const findings = [
    ...[1, 2, 3].map((row) => finding({ selector: [`#row-${row}`], location, context: { landmark: "main", heading: "Cart" } })),
    finding({ selector: ["#pay", "#card"], source: '<input name="\u001b[2J\u202e">' }),
    finding({ rule: "image-alt", impact: "critical", helpText: "Images need texts", source: "<img>", summary: "It has no alt." }),
    finding({ impact: "minor" }),
    finding({ waiver: "A supplier's" }),
    finding({ impact: null, isNeedsReview: true }),
  ];
  const report = reportOf(findings, { gaps: [gap], messages: [gap.message] });
  await expect(expect(report).toHaveNoFindings({ failOn: "serious" })).rejects.toThrow(`
5 accessibility findings at or above "serious" on https://shop.test/

critical image-alt: Images need texts (1 element)
  #city
    <img>
  It has no alt.
  https://rules.test/label

serious label: Fields need labels (4 elements)
  src/Row.tsx:12:5 in Row: #row-1 (and 2 like it)
    <input>
    in main, under "Cart"
  #pay >>> #card
    <input name=" [2J ">
  Fix any of the following:
  - It has no label
  https://rules.test/label

Not counted: 1 milder, 1 to review, 1 waived.

Not measured:
  unread_frame: A frame did not load.`);
});

test("a fault that a rule and a guided test both find counts once", async () => {
  const issues = [finding({ rule: "aria-name-missing-incorrect" }), finding({ rule: "keyboard-trap" })];
  const report = reportOf({ axe: [finding({})], igt: { keyboard: { status: "complete", issues }, modal: { status: "error" } } });
  await expect(expect(report).toHaveNoFindings()).rejects.toThrow("2 accessibility findings");
});

test("the matcher joins other expects", async () => {
  const report = reportOf([finding({})]);
  await plain.extend(matchers)(report).not.toHaveNoFindings();
  await mergeExpects(plain, expect)(report).toHaveNoFindings({ failOn: "critical" });
  await expect.soft(reportOf([finding({ waiver: "" }), finding({ isNeedsReview: true })])).toHaveNoFindings();
});

test("wrong use never passes", async () => {
  const report = reportOf([finding({})]);
  // @ts-expect-error: there is no such impact.
  await expect(expect(report).not.toHaveNoFindings({ failOn: "grave" })).rejects.toThrow("must be one of");
  await expect(expect(report).not.toHaveNoFindings({ selector: "main" })).rejects.toThrow("Give selector to scan");
  // @ts-expect-error: a promise is no report.
  await expect(expect(Promise.resolve(report)).not.toHaveNoFindings()).rejects.toThrow("await scan(page)");
});
