// Small pages that a test may edit, and a stdio server that scans them. Both start and end with the importing file.
import assert from "node:assert/strict";
import { after, before } from "node:test";

import { answerOf, AXE_ONLY, Harness, listen } from "./harness.mjs";

export const patience = { timeout: 200_000 };
const BUDGET = 24_000;

export const page = (body) => `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;
export const image = (id) => `<img id="${id}" src="data:,">`;
export const button = (id, kind = "star") => `<p><button id="${id}" class="${kind}" style="padding: 1em"></button></p>`;
export const field = (id) => `<p><input id="${id}"></p>`;

/** By path. */
export const pages = new Map([
  ["/small", page(image("logo") + button("go") + field("city"))],
  ["/other", page(image("logo"))],
]);

export const harness = new Harness(AXE_ONLY);
export let origin, mcp;
before(async () => {
  const site = await listen((request, response) => {
    response.writeHead(pages.has(request.url) ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(pages.get(request.url));
  });
  harness.defer(site.close);
  origin = site.origin;
  mcp = await harness.connect("2025-11-25");
}, patience);
after(() => harness.close());

/** Every default answer is held to the budget. */
export async function call(name, args, server = mcp) {
  const result = await server.call(name, args, patience);
  const characters = [...result.content[0].text].length;
  assert.ok(args.detail === "full" || characters <= BUDGET, `${name} answered with ${characters} characters`);
  return answerOf(result);
}

export const analyze = (path, more, server) => call("analyze", { url: origin + path, ...more }, server);

export async function refusal(name, args, server = mcp) {
  const result = await server.call(name, args, patience);
  assert.equal(result.isError, true, result.content[0].text);
  return JSON.parse(result.content[0].text).error;
}

export async function listAll(args, server) {
  const issues = [];
  let pageToken;
  do {
    const answer = await call("list_findings", { ...args, pageToken }, server);
    issues.push(...answer.findings.map(({ issue }) => issue));
    pageToken = answer.nextPageToken;
  } while (pageToken);
  return issues;
}

/** For what several tests read, and none changes. */
export function once(make) {
  let made;
  return () => (made ??= make());
}
