// The life of an audit. Each function refuses before it changes anything.
import { CRITERIA, criterionId } from "./catalogue.mjs";
import { merge, pick } from "./objects.mjs";
import { Refusal } from "./replies.mjs";
import { allPages, isComplete, randomId } from "./store.mjs";
import { copyUpload } from "./uploads.mjs";
import { ENVIRONMENT_FIELDS, PLAN_URLS, SHEET_LISTS, SHEET_TEXTS } from "./validation.mjs";

const TOPIC_OF_ELEMENT = { frame: 2, multimedia: 4, table: 5, form: 11 };
const LATER_DATES = ["publicationDate", "editionDate", "statementPublicationDate", "statementEditionDate"];

/** Fields that pass Ara's validation when missing, then crash it. */
function requireFields(body, names) {
  const missing = names.find((name) => body[name] === undefined || body[name] === null);
  if (missing) throw new Refusal(500, `${missing} is missing`);
}

function refuseNullLists(body, names) {
  const cleared = names.find((name) => body[name] === null);
  if (cleared) throw new Refusal(500, `${cleared} is null`);
}

function insert(store, source, caller) {
  const audit = {
    id: store.nextId("audit"),
    editUniqueId: randomId(),
    consultUniqueId: randomId(),
    ...pick(source, ["auditType", "procedureName", "auditorName"]),
    auditorEmail: source.auditorEmail.toLowerCase(),
    ...Object.fromEntries([...SHEET_TEXTS, "notes", ...PLAN_URLS, ...LATER_DATES].map((name) => [name, null])),
    creationDate: store.now(),
    technologies: [],
    tools: [],
    transverseElements: [],
    environments: [],
    notesFiles: [],
    transversePage: store.newPage({ name: "Éléments transverses", url: "" }, -1),
    pages: source.pages.map((page, order) => store.newPage(page, order)),
    isPublic: !caller,
    deleted: false,
  };
  store.audits.push(audit);
  if (!caller) store.mails.push({ to: audit.auditorEmail, editUniqueId: audit.editUniqueId });
  return audit;
}

export function create(store, body, caller) {
  requireFields(body, ["auditorEmail"]);
  if (body.pages.some((page) => page.id !== undefined)) throw new Refusal(500, "a new page has an id");
  const audit = insert(store, body, caller);
  const absent = Object.entries(TOPIC_OF_ELEMENT).flatMap(([element, topic]) => (body.pageElements[element] ? [] : topic));
  for (const page of allPages(audit)) {
    for (const criterion of CRITERIA.FULL.filter(({ topic }) => absent.includes(topic))) {
      page.results.set(criterionId(criterion), { ...store.newResult(page, criterion), status: "NOT_APPLICABLE" });
    }
  }
  return audit;
}

/** Ara compares field by field, so an unlisted environment made of listed values survives. */
function setEnvironments(store, audit, listed) {
  audit.environments = audit.environments.filter((stored) =>
    ENVIRONMENT_FIELDS.every((name) => listed.some((entry) => entry[name] === stored[name])),
  );
  for (const entry of listed) {
    if (audit.environments.some((stored) => ENVIRONMENT_FIELDS.every((name) => entry[name] === stored[name]))) continue;
    audit.environments.push({ id: store.nextId("environment"), ...pick(entry, ENVIRONMENT_FIELDS) });
  }
}

/** Each page's slug, by id. Pages whose names differ only in case or punctuation are told apart by a number. */
function slugs(pages) {
  const seen = [];
  return new Map(
    pages.map(({ id, name }) => {
      const slug = name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
      seen.push(slug);
      return [id, `${slug} ${seen.filter((other) => other === slug).length}`];
    }),
  );
}

/** Ara renames the kept pages one after another, under a unique index. It copes with a mere change of order. */
function refuseSlugClash(before, listed) {
  const kept = listed.filter(({ id }) => id);
  const names = (pages) => [...new Set(pages.map(({ name }) => name))];
  const [was, is] = [names(before), names(kept)];
  if (String(was.filter((name) => is.includes(name))) !== String(is.filter((name) => was.includes(name)))) return;
  const [held, wanted] = [slugs(before), slugs(listed)];
  for (const [index, { id }] of kept.entries()) {
    if (kept.slice(index + 1).some((later) => held.get(later.id) === wanted.get(id))) throw new Refusal(500, "two pages have one slug");
  }
}

/** Returns false, having changed nothing, if a page id is not one of the audit's ordinary pages. */
export function update(store, accounts, audit, body) {
  const lists = [...SHEET_LISTS, "transverseElements"];
  requireFields(body, ["auditorEmail", "environments"]);
  refuseNullLists(body, lists);
  const stored = new Map(audit.pages.map((page) => [page.id, page]));
  if (body.pages.some(({ id }) => id && !stored.has(id))) return false;
  refuseSlugClash(audit.pages, body.pages);

  const pages = body.pages.map(({ id, name, url }, order) =>
    id ? Object.assign(stored.get(id), { name, url, order }) : store.newPage({ name, url }, order),
  );
  audit.pages = [...new Set(pages)].sort((a, b) => a.order - b.order);
  merge(audit, body, ["auditType", "procedureName", "auditorName", "notes", ...SHEET_TEXTS, ...lists]);
  const email = body.auditorEmail.toLowerCase();
  if (!accounts.isVerified(audit.auditorEmail) && accounts.isVerified(email)) audit.auditorOrganisation = null;
  audit.auditorEmail = email;
  setEnvironments(store, audit, body.environments);
  if (audit.statementPublicationDate) audit.statementEditionDate = store.now();
  store.markEdited(audit);
  return true;
}

export function setNotes(store, audit, body) {
  merge(audit, body, ["notes"]);
  store.markEdited(audit);
}

/** The one route that gives 500 for an unknown audit, and that writes to a deleted one. */
export function setStatement(store, audit, body) {
  if (!audit) throw new Refusal(500, "unknown audit");
  requireFields(body, ["environments"]);
  refuseNullLists(body, SHEET_LISTS);
  merge(audit, body, [...SHEET_TEXTS, ...SHEET_LISTS]);
  for (const name of PLAN_URLS) audit[name] = body[name] ?? null;
  setEnvironments(store, audit, body.environments);
  audit[audit.statementPublicationDate ? "statementEditionDate" : "statementPublicationDate"] = store.now();
}

export function publish(store, audit) {
  if (!isComplete(audit)) throw new Refusal(409, "Cannot publish audit if it is not complete.");
  audit.publicationDate ??= store.now();
}

export function remove(audit) {
  Object.assign(audit, { deleted: true, auditorName: null, auditorEmail: null, auditorOrganisation: null });
}

function copyResult(store, audit, page, result) {
  const id = store.nextId("result");
  return {
    ...result,
    id,
    pageId: page.id,
    exampleImages: result.exampleImages.map((image) => ({ ...copyUpload(store, audit, image), criterionResultId: id })),
    notCompliantItems: result.notCompliantItems.map((item) => ({ ...item, id: store.nextId("item"), criterionResultId: id })),
  };
}

export function duplicate(store, source, { procedureName }, caller) {
  const copy = insert(store, { ...source, procedureName }, caller);
  merge(copy, source, ["transverseElements", "notes", ...PLAN_URLS]);
  if (source.publicationDate) copy.publicationDate = copy.creationDate;
  setEnvironments(store, copy, source.environments);
  copy.notesFiles = source.notesFiles.map((entry) => copyUpload(store, copy, entry));
  const originals = allPages(source);
  for (const [index, page] of allPages(copy).entries()) {
    for (const [id, result] of originals[index].results) page.results.set(id, copyResult(store, copy, page, result));
  }
  return copy;
}
