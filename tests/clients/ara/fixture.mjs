// What the stand-in's own tests share.
import { CRITERIA, startAra } from "./index.mjs";

/** A stand-in that closes with the test, an audit in it, and short ways to talk to both over HTTP. */
export async function fixture(t, auditFields) {
  const ara = await startAra();
  t.after(() => ara.close());
  const audit = ara.createAudit(auditFields);
  const path = `/audits/${audit.editUniqueId}`;

  async function send(method, to, { body, token, signal } = {}) {
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(ara.url + to, { method, headers, signal, body: typeof body === "string" ? body : JSON.stringify(body) });
    return { status: response.status, text: await response.text() };
  }

  return {
    ara,
    audit,
    path,
    send,
    /** Entries for the first page, from one position in the type's criteria up to another. */
    entries: (from, to, fields) =>
      CRITERIA[audit.auditType]
        .slice(from, to)
        .map((criterion) => ({ pageId: audit.pages[0].id, ...criterion, status: "COMPLIANT", notCompliantItems: [], ...fields })),
    write: async (data, options) => (await send("PATCH", `${path}/results`, { body: { data }, ...options })).status,
    stored: () => ara.call("GET", `${path}/results`).filter((result) => "id" in result),
  };
}
