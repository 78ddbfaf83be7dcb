// Requests and replies as bytes.
import { buffer } from "node:stream/consumers";
import { JSON_TYPE } from "./replies.mjs";

export const BODY_LIMIT = 512_000;

function parseJson(bytes) {
  if (bytes.length > BODY_LIMIT) return { unreadable: "the body is too large" };
  try {
    const body = JSON.parse(bytes.toString());
    if (typeof body === "object" && body !== null) return { body };
  } catch {
    // Refused below, like a bare string or number.
  }
  return { unreadable: "the body is not a JSON object" };
}

async function parseForm(bytes, type) {
  try {
    const form = {};
    for (const [name, part] of await new Response(bytes, { headers: { "content-type": type } }).formData()) {
      form[name] = typeof part === "string" ? part : { name: part.name, type: part.type, bytes: Buffer.from(await part.arrayBuffer()) };
    }
    return { form };
  } catch {
    return { unreadable: "the form is malformed" };
  }
}

/** As in Ara, a body that is labelled as neither JSON nor a form is ignored. */
async function parseBody(bytes, type = "") {
  if (bytes.length > 0 && /^application\/json\b/i.test(type)) return parseJson(bytes);
  return /^multipart\/form-data\b/i.test(type) ? parseForm(bytes, type) : {};
}

/** Resolves to null if the client leaves before it has sent everything. */
export async function readRequest(incoming) {
  const bytes = await buffer(incoming).catch(() => null);
  if (!bytes) return null;
  const { method, url: path, headers } = incoming;
  const token = /^Bearer (.+)$/.exec(headers.authorization ?? "")?.[1] ?? null;
  return { method, path, headers, token, bytes: bytes.length, ...(await parseBody(bytes, headers["content-type"])) };
}

export function writeReply(outgoing, { status, type, body }) {
  const bytes = Buffer.from(type === JSON_TYPE ? JSON.stringify(body) : body);
  outgoing.writeHead(status, { "content-length": bytes.length, ...(type && { "content-type": type }) });
  outgoing.end(bytes);
}
