// A scan sees the page as a visitor meets it, and the browser has the last word on what axe-core finds.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { answerOf, Harness, listen, named, patience, REVISIONS } from "./harness.mjs";

const page = (body) => `<!doctype html><html lang="en"><title>Opening hours</title><main><h1>Hours</h1>${body}</main></html>`;
const SPACE = `<div style="height: 3000px"></div>`;
const onceSeen = (id, then) =>
  `new IntersectionObserver(([one], watch) => one.isIntersecting && (watch.disconnect(), ${then})).observe(${id});`;
const component = (name, body) => `customElements.define("${name}", class extends HTMLElement { constructor() { super(); ${body} } });`;

const PAGES = {
  "/lazy": page(`<div id="pane" tabindex="0" role="region" aria-label="News" style="height: 200px; overflow: auto">${SPACE}<p id="low">News</p></div>
    ${SPACE}<p id="fetched">Map</p>${SPACE}<p id="debounced">Prices</p>${SPACE}<iframe id="inner" title="Events" src="/framed"></iframe><script>
    ${onceSeen("low", `low.innerHTML = "<input id='in-pane'>"`)}
    ${onceSeen("fetched", `fetch("/part").then((it) => it.text()).then((html) => (fetched.innerHTML = html))`)}
    let timer;
    onscroll = () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        const { top } = debounced.getBoundingClientRect();
        if (top > 0 && top < innerHeight) debounced.innerHTML = "<input id='after-timer'>";
      }, 120);
    };</script>`),
  "/part": "<input id='after-fetch'>",
  "/framed": page(`${SPACE}<p id="low">Events</p><script>${onceSeen("low", `low.innerHTML = "<input id='in-frame'>"`)}</script>`),
  "/closed": page(`<div id="outer"><b>Slotted</b></div><script>
    const root = outer.attachShadow({ mode: "closed" });
    root.innerHTML = "<input id='first'><p id='inner'></p><button id='named'><slot></slot></button><iframe id='frame' title='Form' src='/field'></iframe>";
    root.getElementById("inner").attachShadow({ mode: "closed" }).innerHTML = "<input id='second'>";</script>`),
  "/field": page("<input id='third'>"),
  "/hidden-frame": page(`<iframe id="ad" aria-hidden="true" tabindex="-1" src="/pale"></iframe><iframe hidden src="/pale"></iframe>`),
  "/pale": page(`<p id="pale" style="color: #ccc">Closed on Mondays.</p><input>`),
  "/debounced": page(`<p id="wide" style="width: 800px">${"Open from six until noon. ".repeat(9)}</p><script>
    let timer;
    onresize = () => (clearTimeout(timer), (timer = setTimeout(() => (wide.style.width = "auto"), 400)));</script>`),
  "/loading": page(`<p><a id="bare" href="/map" style="outline: none">Map of the town</a><div id="veil" style="position: fixed; inset: 0; background: white"></div>
    <script>setTimeout(() => veil.remove(), 900)</script>`),
  "/refuted": page(`<style>#generated::before { content: "Search" } #glyph::before { content: "\\e001" } button { padding: 12px }</style>
    <p id="filtered" style="color: #999; filter: brightness(.2)">Closed on Mondays.</p><p id="pale" style="color: #999; opacity: .9">Open on Sundays.</p>
    <p><button id="generated"></button> <button id="glyph"></button> <x-check id="internal" aria-label="Sliced" tabindex="0">x</x-check>
    <x-list id="list"><x-item id="item">Rye</x-item></x-list><ul id="wrong"><p>Spelt</p></ul><script>
    ${component("x-check", `Object.assign(this.attachInternals(), { role: "checkbox", ariaChecked: "false" })`)}
    ${component("x-list", `this.attachShadow({ mode: "open" }).innerHTML = "<ul><slot></slot></ul>"`)}
    ${component("x-item", `this.attachShadow({ mode: "open" }).innerHTML = "<li><slot></slot></li>"`)}</script>`),
};

describe("a scan", { concurrency: 2 }, () => {
  const harness = new Harness();
  let site, mcp;
  before(async () => {
    site = await listen(({ url }, response) => response.writeHead(200, { "content-type": "text/html" }).end(PAGES[url] ?? ""));
    harness.defer(site.close);
    mcp = await harness.connect(REVISIONS[0]);
  });
  after(() => harness.close());

  async function analyze(path, settings) {
    const result = await mcp.call("analyze", { url: site.origin + path, detail: "full", ...settings });
    const { data, gaps } = answerOf(result);
    assert.deepEqual(gaps, []);
    return data;
  }

  it("finds what scrolling brings into the window, a pane and a frame", patience, async () => {
    const fields = ["#after-fetch", "#after-timer", "#in-pane", "#inner >>> #in-frame"];
    assert.deepEqual(named(await analyze("/lazy")), fields.map((path) => `label ${path}`));
    assert.deepEqual(await analyze("/lazy", { advancedRules: "disabled" }), []);
  });

  it("reads closed shadow roots, with their slots and frames", patience, async () => {
    const fields = ["#first", "#frame >>> #third", "#inner >>> #second"];
    assert.deepEqual(named(await analyze("/closed")), fields.map((path) => `label #outer >>> ${path}`));
    assert.deepEqual(named(await analyze("/closed", { selector: ["#outer", "#first"] })), ["label #outer >>> #first"]);
  });

  it("measures what is seen of a frame that is hidden from assistive technology", patience, async () => {
    assert.deepEqual(named(await analyze("/hidden-frame")), ["advanced/text-contrast #ad >>> #pale"]);
  });

  it("waits for a debounced layout, and for a loading screen to go", patience, async () => {
    assert.deepEqual(await analyze("/debounced"), []);
    assert.deepEqual(named(await analyze("/loading")), ["advanced/css-focus-visible #bare"]);
  });

  it("leaves for review what the browser refutes, and says why", patience, async () => {
    const definite = (issues) => named(issues.filter(({ isNeedsReview, isAdvanced }) => !isNeedsReview && !isAdvanced));
    const [plain, all] = [await analyze("/refuted", { advancedRules: "disabled" }), await analyze("/refuted", { needsReview: true })];
    assert.deepEqual(definite(all), ["button-name #glyph", "color-contrast #pale", "list #wrong"]);
    const refuted = all.filter((issue) => issue.isNeedsReview && definite(plain).includes(named([issue])[0]));
    assert.deepEqual(refuted.map(({ rule, summary }) => `${rule}: ${summary.split("\n")[0]}`).sort(), [
      `button-name: The browser's accessibility tree names it "Search".`,
      "color-contrast: Measured on the rendered page, the contrast is 16.48:1.",
      "list: The browser's accessibility tree has the expected structure, through the components.",
      "listitem: The browser's accessibility tree has the expected structure, through the components.",
    ]);
    assert.ok(refuted.every(({ impact, potentialImpact }) => !impact && potentialImpact));
    assert.deepEqual(definite(await analyze("/refuted")), definite(all));
  });
});
