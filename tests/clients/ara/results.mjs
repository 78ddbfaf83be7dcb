// Writing a batch of results.
import { criterionId } from "./catalogue.mjs";
import { merge } from "./objects.mjs";
import { Refusal } from "./replies.mjs";

/** A stored item that is not listed is dropped, one listed by `id` is merged, and the rest are new. */
function replaceItems(store, result, listed) {
  const items = listed.map((entry) => {
    if (entry.quickWin === null) throw new Refusal(500, "quickWin is null");
    const item = entry.id
      ? result.notCompliantItems.find(({ id }) => id === entry.id)
      : { id: store.nextId("item"), title: null, comment: null, userImpact: null, quickWin: false, criterionResultId: result.id };
    if (!item) throw new Refusal(500, `unknown item ${entry.id}`);
    return merge(item, entry, ["title", "comment", "userImpact", "quickWin"]);
  });
  result.notCompliantItems = [...new Set(items)].sort((a, b) => a.id - b.id);
}

/** All or nothing. The pages may be another audit's, which is then the one that changes. */
export function writeResults(store, audit, entries) {
  if (entries.length === 0) throw new Refusal(500, "data is empty");
  const drafts = new Map();
  for (const entry of entries) {
    const page = store.page(entry.pageId);
    if (!page) throw new Refusal(500, `unknown page ${entry.pageId}`);
    if (!drafts.has(page)) drafts.set(page, new Map(page.results));
    const draft = drafts.get(page);
    const result = structuredClone(draft.get(criterionId(entry))) ?? store.newResult(page, entry);
    merge(result, entry, ["status", "compliantComment", "notApplicableComment"]);
    replaceItems(store, result, entry.notCompliantItems);
    draft.set(criterionId(entry), result);
  }
  for (const [page, draft] of drafts) page.results = draft;
  store.markEdited(audit);
}
