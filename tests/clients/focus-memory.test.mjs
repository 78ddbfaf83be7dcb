// What pixels have said of a control's focus holds for the same control on the other pages of a scan, and for no other.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Harness, listen, named, patience } from "./harness.mjs";

const STYLES = "a { outline: none } a:focus ~ footer { background: gold }";
// An image may load while the page is held, and so tells of each real Tab without changing the page.
const page = (
  name,
  extra,
) => `<!doctype html><html lang="en"><title>${name}</title><link rel="stylesheet" href="/site.css">
  <main><h1>${name}</h1><a id="home" href="/">Home page</a><p style="margin: 60px">Welcome</p>${extra}</main>
  <script>home.addEventListener("keyup", () => (new Image().src = "/tabbed/${name}.png"))</script></html>`;
const EXTRAS = {
  first: "",
  twin: "",
  "with-footer": "<footer>Since 1920</footer>",
  "twin-again": "",
  restyled: "<style>html:has(a:focus) h1 { color: red }</style>",
};

test(
  "a control of a template is photographed once in a scan, unless its page styles it otherwise",
  patience,
  async (t) => {
    const harness = new Harness();
    t.after(() => harness.close());
    const tabbed = new Set();
    const site = await listen(({ url }, response) => {
      if (url.startsWith("/tabbed/")) tabbed.add(url.slice("/tabbed/".length, -".png".length));
      if (url === "/site.css") return response.setHeader("content-type", "text/css").end(STYLES);
      response.setHeader("content-type", "text/html").end(page(url.slice(1), EXTRAS[url.slice(1)]));
    });
    harness.defer(site.close);

    const urls = Object.keys(EXTRAS).map((name) => `${site.origin}/${name}`);
    const flags = ["--concurrency", "1", "--rules", "advanced/css-focus-visible", "--format", "json"];
    const { pages } = JSON.parse((await harness.command(["scan", ...urls, ...flags])).stdout);
    const unseen = ["advanced/css-focus-visible #home"];
    assert.deepEqual(
      pages.map(({ data }) => named(data)),
      [unseen, unseen, [], unseen, []],
    );
    assert.deepEqual([...tabbed], ["first", "with-footer", "restyled"]);
  },
);
