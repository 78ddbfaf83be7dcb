// Compares a recorded body with the stand-in's, pairing the ids and dates that each side generated.
import assert from "node:assert/strict";

const RANDOM_ID = /^[\w-]{21}$/;
const DATE = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;
const HOLDS_RANDOM_IDS = /(UniqueId|\.key|Key)$/;

const KIND_OF_FIELD = { pageId: "page", transverseElementsPageId: "page", criterionResultId: "result" };
const KIND_OF_PARENT = {
  pages: "page",
  samples: "page",
  transverseElementsPage: "page",
  environments: "environment",
  notCompliantItems: "item",
  exampleImages: "image",
  notesFiles: "notes file",
};

/** The counter that a field's number comes from, if any. `parent` is the field that holds `owner`. */
function kindOf(field, parent, owner) {
  if (field !== "id") return KIND_OF_FIELD[field];
  if (KIND_OF_PARENT[parent]) return KIND_OF_PARENT[parent];
  if ("editUniqueId" in owner) return "audit";
  if ("criterium" in owner) return "result";
  return "criterionResultId" in owner ? "image" : "notes file";
}

const isObject = (value) => typeof value === "object" && value !== null;

export class Mapping {
  #ours = new Map();
  #theirs = new Map();

  /** Pairs are one to one and for good: an id or date that Ara kept must be kept, and one it changed must change. */
  bind(kind, recorded, actual, path = kind) {
    assert.equal(typeof actual, typeof recorded, `${path}: wrong type`);
    assert.equal(actual, this.#ours.get(`${kind} ${recorded}`) ?? actual, `${path}: Ara kept this ${kind}`);
    assert.equal(recorded, this.#theirs.get(`${kind} ${actual}`) ?? recorded, `${path}: Ara has another ${kind} here`);
    this.#ours.set(`${kind} ${recorded}`, actual);
    this.#theirs.set(`${kind} ${actual}`, recorded);
  }

  /** A recorded value in the stand-in's terms. An id that was never paired stays, and is unknown to both. */
  translate(value, parent) {
    if (typeof value === "string") return value.replace(/(?<=\/)[\w-]{21}(?=\/|$)/g, (id) => this.#ours.get(`random id ${id}`) ?? id);
    if (Array.isArray(value)) return value.map((entry) => this.translate(entry, parent));
    if (!isObject(value)) return value;
    const fields = Object.entries(value).map(([field, inner]) => {
      const kind = kindOf(field, parent, value);
      return [field, kind ? (this.#ours.get(`${kind} ${inner}`) ?? inner) : this.translate(inner, field)];
    });
    return Object.fromEntries(fields);
  }

  /** Throws at the first difference. Fields may come in any order, list entries may not. */
  compare(recorded, actual, path = "body", parent = undefined) {
    if (typeof recorded === "string") return this.#compareText(recorded, actual, path);
    if (!isObject(recorded)) return assert.equal(actual, recorded, `${path}: ${actual}, where Ara has ${recorded}`);
    assert.ok(isObject(actual) && Array.isArray(actual) === Array.isArray(recorded), `${path}: wrong type`);
    assert.deepEqual(Object.keys(actual).sort(), Object.keys(recorded).sort(), `${path}: other fields or another length`);
    for (const [field, inner] of Object.entries(recorded)) {
      const kind = kindOf(field, parent, recorded);
      if (kind) this.bind(kind, inner, actual[field], `${path}.${field}`);
      else this.compare(inner, actual[field], `${path}.${field}`, Array.isArray(recorded) ? parent : field);
    }
  }

  #compareText(recorded, actual, path) {
    assert.equal(typeof actual, "string", `${path}: wrong type`);
    if (recorded === "<JWT>") return assert.match(actual, JWT);
    if (DATE.test(recorded)) {
      assert.match(actual, DATE);
      return this.bind("date", recorded, actual, path);
    }
    if (HOLDS_RANDOM_IDS.test(path) || recorded.startsWith("editor/")) {
      const segments = actual.split("/");
      for (const [index, segment] of recorded.split("/").entries()) {
        if (!RANDOM_ID.test(segment)) continue;
        assert.match(segments[index], RANDOM_ID);
        this.bind("random id", segment, segments[index], path);
      }
    }
    assert.equal(actual, this.translate(`/${recorded}`).slice(1));
  }
}
