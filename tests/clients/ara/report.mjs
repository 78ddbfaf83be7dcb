// The public report and statement, readable from an audit's creation and after its deletion.
import { CRITERIA, TOPICS } from "./catalogue.mjs";
import { omit, pick } from "./objects.mjs";
import { accessibilityRate, tally, verdicts } from "./rates.mjs";
import { allPages, storedResults } from "./store.mjs";
import { CONTENTS, PLAN_URLS, SHEET_LISTS } from "./validation.mjs";
import { pageView } from "./views.mjs";

const shared = (audit) => ({
  ...pick(audit, ["consultUniqueId", "procedureName", "procedureUrl", "contactEmail", "contactFormUrl"]),
  ...pick(audit, ["creationDate", "statementPublicationDate", "statementEditionDate", ...CONTENTS, ...PLAN_URLS]),
  procedureInitiator: audit.initiator,
  accessibilityRate: accessibilityRate(audit),
});

function distribution(counts, base) {
  const share = (raw) => ({ raw, percentage: (raw / base) * 100 });
  return { compliant: share(counts.compliant), notApplicable: share(counts.notApplicable), notCompliant: share(counts.notCompliant) };
}

function pageDistribution(audit, page) {
  const results = storedResults(audit, [page]);
  const count = (wanted) => results.filter(({ status }) => status === wanted).length;
  const counts = { compliant: count("COMPLIANT"), notApplicable: count("NOT_APPLICABLE"), notCompliant: count("NOT_COMPLIANT") };
  return { name: page.name, ...distribution(counts, CRITERIA[audit.auditType].length) };
}

function topicDistributions(audit, all) {
  return TOPICS.flatMap(({ number, name }) => {
    const inTopic = ({ topic }) => topic === number;
    const counts = tally(all.filter(inTopic));
    if (counts.compliant + counts.notApplicable + counts.notCompliant === 0) return [];
    return { name, ...distribution(counts, CRITERIA[audit.auditType].filter(inTopic).length) };
  });
}

/** `number` follows the pages' creation, so it parts from `order` once they are rearranged. */
function samples(audit) {
  const byAge = allPages(audit).sort((a, b) => a.id - b.id);
  return allPages(audit).map((page) => ({ ...pageView(page), number: byAge.indexOf(page) + 1 }));
}

const publicResult = (result) => ({
  ...omit(result, ["id"]),
  exampleImages: result.exampleImages.map(({ originalFilename, key, thumbnailKey }) => ({ filename: originalFilename, key, thumbnailKey })),
});

export function reportView(audit) {
  const all = verdicts(audit);
  const counts = tally(all);
  const total = CRITERIA[audit.auditType].length;
  return {
    ...shared(audit),
    ...pick(audit, ["auditType", "notes", "transverseElements"]),
    publishDate: audit.publicationDate,
    updateDate: audit.editionDate,
    notesFiles: audit.notesFiles.map((entry) => omit(entry, ["id"])),
    criteriaCount: { total, ...counts },
    context: {
      ...pick(audit, ["auditorName", "auditorOrganisation", ...SHEET_LISTS]),
      auditorEmail: null,
      environments: audit.environments.map((entry) => omit(entry, ["id"])),
      samples: samples(audit),
    },
    pageDistributions: allPages(audit).map((page) => pageDistribution(audit, page)),
    resultDistribution: distribution(counts, total),
    topicDistributions: topicDistributions(audit, all),
    results: storedResults(audit, allPages(audit)).map(publicResult),
  };
}

export const statementView = (audit) => ({
  ...shared(audit),
  ...pick(audit, ["publicationDate", "editionDate", "auditorName", "auditorEmail", "auditorOrganisation"]),
  ...pick(audit, ["environments", ...SHEET_LISTS]),
  samples: audit.pages.map(pageView),
});
