// Ara's answers, as `{status, type, body}`. Handlers return a success and throw a `Refusal`.
import { STATUS_CODES } from "node:http";

export const JSON_TYPE = "application/json; charset=utf-8";

export const json = (body, status = 200) => ({ status, type: JSON_TYPE, body });
export const text = (body, status = 200) => ({ status, type: "text/html; charset=utf-8", body });
export const file = (body, type = "application/octet-stream") => ({ status: 200, type, body });
export const empty = () => ({ status: 200, type: null, body: "" });

function errorBody(statusCode, message) {
  if (statusCode === 500) return { statusCode, message: "Internal server error" };
  const label = STATUS_CODES[statusCode];
  return message === undefined ? { message: label, statusCode } : { message, error: label, statusCode };
}

export class Refusal extends Error {
  /** A 500 is opaque on the wire: its message only reaches the `reason` of the request log. */
  constructor(status, message) {
    super(String(message ?? STATUS_CODES[status]));
    this.reply = { ...json(errorBody(status, message), status), reason: this.message };
  }
}

export const forbidden = () => new Refusal(403, "Forbidden resource");

/** What Ara says of an unknown route, but also of a bad token and of an oversized or invalid body. */
export function unroutable({ method, path }, reason) {
  const refusal = new Refusal(404, `Cannot ${method} ${path}`);
  refusal.reply.reason = reason;
  return refusal;
}
