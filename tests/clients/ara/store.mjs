// What Ara keeps. A page holds its stored results in a map, by criterion id.
import { randomBytes } from "node:crypto";
import { CRITERIA, criterionId } from "./catalogue.mjs";
import { Refusal } from "./replies.mjs";

export const randomId = () => randomBytes(16).toString("base64url").slice(0, 21);

export class Store {
  audits = [];
  /** Uploaded files by key, as `{type, bytes}`. */
  files = new Map();
  /** The messages that Ara would have sent. */
  mails = [];
  // Far apart, so that a client which confuses two kinds of id, or an id and a position, fails.
  #counters = { audit: 10, page: 500, environment: 2000, file: 4000, result: 10_000, item: 500_000 };
  #lastInstant = 0;

  nextId(kind) {
    return ++this.#counters[kind];
  }

  /** Never the same date twice, so that a test can tell whether one was set again. */
  now() {
    this.#lastInstant = Math.max(Date.now(), this.#lastInstant + 1);
    return new Date(this.#lastInstant).toISOString();
  }

  /** Finds an audit by one of its two ids, even a deleted one. */
  find(field, id) {
    return this.audits.find((audit) => audit[field] === id);
  }

  live(editUniqueId) {
    const audit = this.find("editUniqueId", editUniqueId);
    if (!audit) throw new Refusal(404);
    if (audit.deleted) throw new Refusal(410);
    return audit;
  }

  /** Finds a page of any audit: Ara never checks whose it is. */
  page(id) {
    return this.audits.flatMap(allPages).find((page) => page.id === id);
  }

  newPage({ name, url }, order) {
    return { id: this.nextId("page"), order, name, url, results: new Map() };
  }

  newResult(page, criterion) {
    return { id: this.nextId("result"), ...untested(page, criterion) };
  }

  /** Dates an edit to a published audit, or withdraws its publication if it is no longer complete. */
  markEdited(audit) {
    if (!isComplete(audit)) audit.publicationDate = null;
    else if (audit.publicationDate) audit.editionDate = this.now();
  }
}

export const allPages = (audit) => [audit.transversePage, ...audit.pages];

/** The filler that stands for a result never stored. It has no `id`. */
export const untested = (page, { topic, criterium }) => ({
  status: "NOT_TESTED",
  compliantComment: null,
  notApplicableComment: null,
  topic,
  criterium,
  pageId: page.id,
  exampleImages: [],
  notCompliantItems: [],
});

export const resultOf = (page, criterion) => page.results.get(criterionId(criterion)) ?? untested(page, criterion);

/** The stored results of these pages, without those outside the audit's type. */
export const storedResults = (audit, pages) =>
  pages.flatMap((page) => CRITERIA[audit.auditType].flatMap((criterion) => page.results.get(criterionId(criterion)) ?? []));

/** The share of tested results, from 0 to 1. The transverse page is exempt. */
export function progress(audit) {
  const expected = audit.pages.length * CRITERIA[audit.auditType].length;
  const tested = storedResults(audit, audit.pages).filter(({ status }) => status !== "NOT_TESTED");
  return expected === 0 ? 1 : tested.length / expected;
}

export const isComplete = (audit) => progress(audit) === 1;
