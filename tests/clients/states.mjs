// A site whose pages a test writes, and the ways to scan it.
import assert from "node:assert/strict";

import { Harness, listen } from "./harness.mjs";

export const patience = { timeout: 200_000 };

export const page = (main, { head = "", header = "" } = {}) => `<!doctype html><html lang="en"><title>Shop</title>
  <style>button, input, a { padding: 8px; display: inline-block }</style>${head}
  ${header && `<header>${header}</header>`}<main><h1>Shop</h1>${main}</main></html>`;

/** Its content is not in the document until it is opened. */
export const disclosure = (name, content) => `<div><button aria-expanded="false"
  onclick="nextElementSibling.innerHTML = (ariaExpanded = String(ariaExpanded === 'false')) === 'true' ? parentNode.lastChild.innerHTML : ''"
  >${name}</button><div></div><template>${content}</template></div>`;

/** `pages` gives, by path, a page or a function of the request. */
export async function open(test, pages, settings) {
  const harness = new Harness(settings);
  test.after(() => harness.close());
  const requests = [];
  const { origin, close } = await listen((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const found = pages[request.url];
    response.writeHead(found ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(typeof found === "function" ? found(request) : found);
  });
  harness.defer(close);
  /** An argument that starts with a slash and is one of the pages stands for its address. */
  const run = (args, more) =>
    harness.command(
      args.map((one) => (one in pages ? origin + one : one)),
      more,
    );
  async function json(...args) {
    const { stdout, stderr } = await run([...args, "--format", "json"]);
    assert.ok(stdout, stderr);
    return JSON.parse(stdout);
  }
  return { harness, origin, requests, run, json };
}

/** A line for each finding, with its state if it has one. */
export const told = (issues) =>
  issues
    .map(({ rule, selector, state }) => [`${rule} ${selector.join(" >> ")}`, state?.name].filter(Boolean).join(": "))
    .sort();
