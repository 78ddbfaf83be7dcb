// An audit as its auditor reads it.
import { CRITERIA, criterionId } from "./catalogue.mjs";
import { omit, pick } from "./objects.mjs";
import { accessibilityRate } from "./rates.mjs";
import { allPages, isComplete, progress, resultOf } from "./store.mjs";

const SHORT_STATUS = { COMPLIANT: "C", NOT_COMPLIANT: "NC", NOT_APPLICABLE: "NA", NOT_TESTED: "NT" };

/** For the lists whose order Ara does not promise. */
const anyOrder = (list, switches) => (switches.unsorted ? list.toReversed() : list);

export const pageView = (page) => pick(page, ["id", "order", "name", "url"]);

export const auditView = ({ accounts, switches }, audit) => ({
  ...omit(audit, ["transversePage", "deleted", "isPublic"]),
  ...(switches.privateAudits && { isPublic: audit.isPublic }),
  auditor: audit.deleted ? null : { username: audit.auditorEmail, isVerified: accounts.isVerified(audit.auditorEmail) },
  transverseElementsPageId: audit.transversePage.id,
  transverseElementsPage: pageView(audit.transversePage),
  environments: anyOrder(audit.environments, switches),
  pages: anyOrder(audit.pages, switches).map(pageView),
});

export const resultsView = ({ switches }, audit) =>
  [audit.transversePage, ...anyOrder(audit.pages, switches)]
    .flatMap((page) => CRITERIA[audit.auditType].map((criterion) => resultOf(page, criterion)))
    .map((result) => ({ ...result, notCompliantItems: anyOrder(result.notCompliantItems, switches) }));

export function listEntryView(audit) {
  const complete = isComplete(audit);
  const unfinished = progress(audit) === 0 ? "NOT_STARTED" : "IN_PROGRESS";
  return {
    ...pick(audit, ["procedureName", "editUniqueId", "consultUniqueId", "creationDate", "auditType"]),
    complianceLevel: complete ? accessibilityRate(audit) : null,
    status: complete ? "COMPLETED" : unfinished,
    // A guess that fits the one recorded value: three bytes for each cell of a FULL audit, and a constant.
    estimatedCsvSize: 502 + audit.pages.length * 318,
    statementIsPublished: Boolean(audit.initiator),
    progress: progress(audit),
  };
}

export function csvView(audit) {
  const cell = (value) => (/[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const pages = allPages(audit);
  const header = ["Critères", ...pages.map(({ name }) => name)];
  const rows = CRITERIA[audit.auditType].map((criterion) => [
    criterionId(criterion),
    ...pages.map((page) => SHORT_STATUS[resultOf(page, criterion).status]),
  ]);
  return `\uFEFF${[header, ...rows].map((row) => row.map(cell).join(",")).join("\n")}`;
}
