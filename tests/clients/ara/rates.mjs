// How Ara counts criteria and derives the compliance rate.
import { CRITERIA, criterionId } from "./catalogue.mjs";
import { allPages } from "./store.mjs";

/** One verdict for each criterion of the type that has a stored result. The others count nowhere. */
export function verdicts(audit) {
  return CRITERIA[audit.auditType].flatMap((criterion) => {
    const stored = allPages(audit).flatMap((page) => page.results.get(criterionId(criterion)) ?? []);
    if (stored.length === 0) return [];
    const kept = stored.filter(({ pageId, status }) => pageId !== audit.transversePage.id || status !== "NOT_TESTED");
    const some = (status) => kept.some((result) => result.status === status);
    return {
      topic: criterion.topic,
      applicable: some("COMPLIANT") || some("NOT_COMPLIANT"),
      notCompliant: some("NOT_COMPLIANT"),
      compliant: some("COMPLIANT") && !some("NOT_COMPLIANT") && !some("NOT_TESTED"),
      notApplicable: kept.every(({ status }) => status === "NOT_APPLICABLE"),
      blocking: kept.some(
        ({ status, notCompliantItems }) =>
          status === "NOT_COMPLIANT" && notCompliantItems.some(({ userImpact }) => userImpact === "BLOCKING"),
      ),
    };
  });
}

export function tally(list) {
  const names = ["compliant", "notCompliant", "blocking", "applicable", "notApplicable"];
  return Object.fromEntries(names.map((name) => [name, list.filter((verdict) => verdict[name]).length]));
}

/** Divides first, as Ara does: 23 of 40 is 57. */
export function accessibilityRate(audit) {
  const { compliant, applicable } = tally(verdicts(audit));
  return applicable === 0 ? 0 : Math.round((compliant / applicable) * 100);
}
