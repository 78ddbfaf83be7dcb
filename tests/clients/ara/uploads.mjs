// The three upload routes. A form maps each part's name to a string, or to `{name, type, bytes}`.
import { criterionId } from "./catalogue.mjs";
import { Refusal } from "./replies.mjs";
import { randomId } from "./store.mjs";

const SIZE_LIMIT = 2_000_000;

function takeFile(form, part, { imageOnly }) {
  const isFile = (value) => typeof value === "object";
  if (Object.entries(form).some(([name, value]) => isFile(value) && name !== part)) throw new Refusal(400, "Unexpected field");
  if (!isFile(form[part])) throw new Refusal(422, "File is required");
  const { name, type, bytes } = form[part];
  if (imageOnly && !type.startsWith("image")) {
    throw new Refusal(422, `Validation failed (current file type is ${type}, expected type is image)`);
  }
  if (bytes.length >= SIZE_LIMIT) {
    throw new Refusal(422, `Validation failed (current file size is ${bytes.length}, expected size is less than ${SIZE_LIMIT})`);
  }
  try {
    return { name: decodeURI(name), type, bytes };
  } catch {
    throw new Refusal(500, "the file name cannot be percent-decoded");
  }
}

/** The keys hold the audit's edit id, which the public report then gives away. */
function attach(store, audit, { name, type, bytes }) {
  const folder = `audits/${audit.editUniqueId}/${randomId()}`;
  const key = `${folder}/${name}`;
  const thumbnailKey = type.startsWith("image") ? `${folder}/thumbnail_${name}` : null;
  store.files.set(key, { type, bytes });
  if (thumbnailKey) store.files.set(thumbnailKey, { type, bytes });
  return { id: store.nextId("file"), originalFilename: name, mimetype: type, size: bytes.length, key, thumbnailKey };
}

export const copyUpload = (store, audit, entry) => attach(store, audit, { name: entry.originalFilename, ...store.files.get(entry.key) });

export function addEditorImage(store, form) {
  const { name, type, bytes } = takeFile(form, "file", { imageOnly: true });
  const key = `editor/${randomId()}/${name}`;
  store.files.set(key, { type, bytes });
  return key;
}

export function addExampleImage(store, audit, form) {
  const image = takeFile(form, "image", { imageOnly: true });
  const result = store.page(Number(form.pageId))?.results.get(criterionId(form));
  if (!result) throw new Refusal(500, "the result is not stored");
  const entry = { ...attach(store, audit, image), criterionResultId: result.id };
  result.exampleImages.push(entry);
  return entry;
}

export function addNotesFile(store, audit, form) {
  const entry = attach(store, audit, takeFile(form, "file", { imageOnly: false }));
  audit.notesFiles.push(entry);
  return { ...entry, auditUniqueId: audit.editUniqueId };
}
