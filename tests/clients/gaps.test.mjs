// What a scan could not measure is named, with the rules and the part of the page that it touches.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { answerOf, Harness, listen, patience, REVISIONS } from "./harness.mjs";

const FOCUS = "advanced/css-focus-visible";
const page = (body) => `<!doctype html><html lang="en"><title>Opening hours</title><main><h1>Hours</h1>${body}</main></html>`;

const PAGES = {
  "/whole": page(`<p>Open daily. <iframe title="Map of the town" src="/map"></iframe>`),
  "/map": page("<p>The market is by the river."),
  "/unread": page(`<iframe id="lost" title="Map of the town" src="/broken"></iframe>`),
  "/erring": page(`<iframe id="down" title="Map of the town" src="/unavailable"></iframe>`),
  "/object": page(`<object id="inner" data="/map" aria-label="Map of the town"></object>`),
  "/sealed": page(`<x-card id="card"></x-card><x-open></x-open><script>
    document.querySelector("x-card").attachShadow({ mode: "closed" }).innerHTML = "<img src='data:,'>";
    document.querySelector("x-open").attachShadow({ mode: "open" }).innerHTML = "<p>Open daily.";</script>`),
  "/feed": page(`<div id="posts"></div><p id="end">Loading</p><script>
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && posts.insertAdjacentHTML("beforeend", "<p style='height: 1500px'>A post")).observe(end);</script>`),
  "/virtual": page(`<div id="list" tabindex="0" role="region" aria-label="Orders" style="height: 200px; overflow: auto"><div id="rows" style="height: 1000px"></div></div><script>
    const row = (at) => "<p style='margin: 0; height: 50px'>Order " + at + ".";
    (list.onscroll = () => {
      const first = Math.floor(list.scrollTop / 50);
      rows.style.cssText = "box-sizing: border-box; height: 1000px; padding-top: " + first * 50 + "px";
      rows.innerHTML = [0, 1, 2, 3].map((at) => row(first + at)).join("");
    })();</script>`),
  "/menu": page(`<button id="open" onclick="list.hidden = false">Account</button><div style="height: 3000px"></div>
    <div id="list" role="menu" hidden style="position: absolute; top: 150px"><button id="item" role="menuitem" style="padding: 12px"></button></div>
    <script>onscroll = () => (list.hidden = true)</script>`),
  "/consent": page(`<p>Open daily.<dialog id="consent" aria-label="Cookies"><button>Accept</button></dialog><script>consent.showModal()</script>`),
  "/backdrop": page(`<p>Open daily.<div style="position: fixed; inset: 0; background: #0008"><p id="panel" style="background: white"><button>Accept</button></div>`),
  "/shell": page("").replace("<main>", `<main style="position: fixed; inset: 0; background: white">`),
  "/black-ring": page(`<style>a:focus { outline: 2px solid black }</style>
    ${Array.from({ length: 7 }, (_, at) => `<p><a class="look-${at}" href="/day-${at}">Day ${at} of the fair</a>`).join("")}
    <p><a id="bare" href="/map" style="outline: none">Map of the town</a>`),
  "/replaced": page(`<p><a id="bare" href="/map" style="outline: none" onfocus="swap.replaceWith(swap.cloneNode())">Map of the town</a>
    <iframe id="swap" title="Map of the town" src="/map"></iframe>`),
  "/covered": page(`<p><button aria-pressed="false" onclick="this.ariaPressed = this.ariaPressed !== 'true'">Bold</button>
    <p style="position: relative"><button id="under" aria-expanded="false">Filters</button>
    <span style="position: absolute; inset: 0"></span>`),
  "/crowded": page(`<p><a href="/map">Map of the town</a><p id="seats"></p><script>
    for (let at = 0; at < 2010; at++) seats.appendChild(document.createElement("span")).addEventListener("keyup", () => {});</script>`),
  "/slot": page(`<x-menu><span>Sort by date</span></x-menu><script>
    const root = document.querySelector("x-menu").attachShadow({ mode: "open" });
    root.innerHTML = "<slot style='cursor: pointer'></slot>";
    root.firstChild.addEventListener("click", () => {});</script>`),
};

describe("gaps", () => {
  const harness = new Harness();
  let site, mcp;
  before(async () => {
    site = await listen((request, response) => {
      if (request.url === "/broken") return request.destroy();
      response.writeHead(request.url === "/unavailable" ? 503 : 200, { "content-type": "text/html" }).end(PAGES[request.url] ?? PAGES["/map"]);
    });
    harness.defer(site.close);
    mcp = await harness.connect(REVISIONS[0]);
  });
  after(() => harness.close());

  async function analyze(path, settings) {
    const result = await mcp.call("analyze", { url: site.origin + path, detail: "full", ...settings });
    const answer = answerOf(result);
    for (const { message } of answer.gaps) assert.ok(answer.messages.includes(message), message);
    return { ...answer, places: answer.gaps.map(({ kind, rules, selector }) => [kind, rules, selector]) };
  }
  const unfocused = ({ data }) => data.filter(({ rule }) => rule === FOCUS).map(({ selector }) => selector.join());

  it("are none on a page that was measured whole", patience, async () => {
    assert.deepEqual((await analyze("/whole", { igtTools: ["keyboard", "interactive-elements"] })).gaps, []);
  });

  for (const [path, kind, selector] of [
    ["/unread", "unread_frame", "#lost"],
    ["/erring", "unread_frame", "#down"],
    ["/object", "embedded_page", "#inner"],
  ]) {
    it(`name the element of ${kind} on ${path}, for every rule`, patience, async () => {
      assert.deepEqual((await analyze(path)).places, [[kind, undefined, [selector]]]);
      assert.deepEqual((await analyze(path, { exclude: [selector] })).gaps, []);
    });
  }

  it("name a closed shadow root, when axe-core runs alone", patience, async () => {
    assert.deepEqual((await analyze("/sealed", { advancedRules: "disabled" })).places, [["closed_shadow_root", undefined, ["#card"]]]);
    assert.deepEqual((await analyze("/sealed")).gaps, []);
  });

  it("tell of a feed without end, and of a virtual list", patience, async () => {
    for (const [path, words] of [["/feed", /keeps loading/], ["/virtual", /only the rows/]]) {
      const { places, gaps } = await analyze(path);
      assert.deepEqual(places, [["unseen_content", undefined, undefined]]);
      assert.match(gaps[0].message, words);
    }
  });

  it("tell that the page was not scrolled, so as to keep open the menu of a step", patience, async () => {
    const { places, data } = await analyze("/menu", { before: [{ action: "click", selector: "#open" }] });
    assert.deepEqual(places, [["unseen_content", undefined, undefined]]);
    assert.ok(data.some(({ selector }) => selector[0] === "#item"));
  });

  it("tell of the page behind a dialog, unless only the dialog was asked for", patience, async () => {
    for (const advancedRules of ["balanced", "disabled"])
      assert.deepEqual((await analyze("/consent", { advancedRules })).places, [["behind_dialog", undefined, undefined]]);
    const [[kind, rules]] = (await analyze("/backdrop")).places;
    assert.deepEqual([kind, rules.includes(FOCUS), rules.includes("image-alt")], ["behind_dialog", true, false]);
    assert.deepEqual([(await analyze("/consent", { selector: "#consent" })).gaps, (await analyze("/shell")).gaps], [[], []]);
  });

  it("are not spent on black focus rings", patience, async () => {
    const answer = await analyze("/black-ring");
    assert.deepEqual([unfocused(answer), answer.gaps], [["#bare"], []]);
  });

  it("cost only the frame that is lost during a stage", patience, async () => {
    const answer = await analyze("/replaced");
    assert.deepEqual([unfocused(answer), answer.places], [["#bare"], [["failed", [FOCUS], ["#swap"]]]]);
  });

  it("make a guided test partial, and name the controls that it could not press", patience, async () => {
    const answer = await analyze("/covered", { igtTools: ["interactive-elements"] });
    const { status, terminatedReason, gaps } = answer.data.igt["interactive-elements"];
    assert.deepEqual([status, terminatedReason], ["complete", "not-operated"]);
    assert.deepEqual(gaps.map(({ kind, rules, selector }) => [kind, rules, selector]), [["not_operated", ["aria-state-missing-incorrect"], ["#under"]]]);
    assert.match(gaps[0].message, /1 of the 2 controls/);
    const { stdout } = await harness.command(["analyze", `${site.origin}/covered`, "--igt-tools", "interactive-elements"]);
    assert.match(stdout, /#under/);
    assert.doesNotMatch(stdout, /interactive-elements: complete/);
  });

  it("tell that a page has more listeners than are followed", patience, async () => {
    const { places, gaps } = await analyze("/crowded", { igtTools: ["keyboard", "interactive-elements"] });
    assert.deepEqual(places, [["budget_reached", ["keyboard-inaccessible"], undefined], ["budget_reached", ["aria-role-missing"], undefined]]);
    assert.match(gaps[0].message, / 10 were not tested/);
  });

  it("stay beside their page in a job of many", patience, async () => {
    const call = async (tool, args) => JSON.parse((await mcp.call(tool, args)).content[0].text);
    const urls = ["/whole", "/unread", "/replaced"].map((path) => site.origin + path);
    const { jobId } = await call("scan_site", { urls });
    const kinds = ({ pagesWithGaps }) => pagesWithGaps.map(({ url, gaps }) => `${url} ${gaps.map(({ kind }) => kind)}`).sort();
    assert.deepEqual(kinds(await call("list_findings", { jobId })), [`${urls[2]} failed`, `${urls[1]} unread_frame`]);
    assert.deepEqual(kinds(await call("list_findings", { jobId, rule: "image-alt" })), [`${urls[1]} unread_frame`]);
  });

  it("do not come from a slot that listens for clicks", patience, async () => {
    const answer = await analyze("/slot", { igtTools: ["interactive-elements"] });
    assert.deepEqual([answer.data.igt["interactive-elements"].status, answer.gaps], ["complete", []]);
  });
});
