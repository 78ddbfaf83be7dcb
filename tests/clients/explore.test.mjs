// Exploring: what it reaches, how it names and replays that, and what it says of the rest.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";

import { disclosure, open, page, patience, told } from "./states.mjs";
import { FAULTS, WIDGETS_PAGE } from "./widgets.mjs";

const field = (id) => `<input id="${id}">`;
const gapsOf = ({ gaps }) => gaps.map(({ kind, message }) => `${kind}: ${message}`);
const statusOf = ({ pages }, id) => pages[0].criteria.find((criterion) => criterion.id === id).status;

const consent = (
  buttons,
  script = "",
) => `<dialog id="ask" aria-label="Cookies"><p>We use cookies.</p>${field("choice")}${buttons}</dialog>
  <script>${script || "ask.showModal()"}</script>`;

describe("exploring", { concurrency: 2 }, () => {
  it("finds the fault in each of 30 widgets, with steps that replay", patience, async (test) => {
    const { harness, json } = await open(test, { "/": WIDGETS_PAGE });
    const plain = await json("analyze", "/");
    assert.deepEqual([plain.data, plain.closedWidgets], [[], 21]);
    assert.match(plain.messages[0], /^21 closed widgets were left unopened: explore/);

    const { data, gaps } = await json("analyze", "/", "--explore");
    assert.deepEqual([data.map(({ selector }) => selector[0].slice(1)).sort(), gaps], [FAULTS.toSorted(), []]);
    const args = join(await harness.folder(), "args.json");
    // A tab, a tooltip, a dialog that is not declared, and a form.
    for (const number of [2, 6, 8, 9]) {
      const { rule, selector, state } = data.find((issue) => issue.selector[0] === `#w${number}-fault`);
      await writeFile(args, JSON.stringify({ before: state.before, advancedRules: "disabled" }));
      assert.deepEqual(told((await json("analyze", "/", "--args", args)).data), told([{ rule, selector }]), state.name);
    }
  });

  it("goes two levels deep, into frames and components, and names what it did not reach", patience, async (test) => {
    const nested = disclosure("Filters", disclosure("Price", field("least") + disclosure("Currency", field("unit"))));
    const component = `<x-help></x-help><script>document.querySelector("x-help").attachShadow({ mode: "open" }).innerHTML =
      '<details><summary style="margin: 1em">Help</summary>${field("question")}</details>'</script>`;
    const loading = (
      name,
      attributes,
    ) => `<p><button ${attributes} onclick="fetch('/${name}').then((it) => it.text()).then((part) => {
      nextElementSibling.innerHTML = part; if (ariaExpanded) ariaExpanded = 'true' })">${name}</button><span></span></p>`;
    const { json, requests } = await open(test, {
      "/": page(`${nested}${component}<iframe title="Map" src="/map"></iframe>${loading("Stock", "aria-expanded=false")}
        ${loading("Offers", "")}<p><button aria-expanded="false">Broken</button></p>`),
      "/map": page(disclosure("Layers", field("layer"))),
      "/Stock": field("store"),
    });
    const answer = await json("analyze", "/", "--explore");
    assert.deepEqual(told(answer.data), [
      'label #least: "Filters" open, "Price" open',
      'label #store: "Stock" open',
      'label iframe >> #layer: "Layers" open',
      'label x-help >> #question: "Help" open',
    ]);
    assert.deepEqual(gapsOf(answer).sort(), [
      'unexplored: Exploring goes two levels deep, and did not open "Currency".',
      'unexplored: Nothing was seen to open for "Broken".',
      'unexplored: Requests were held back, so content that needs them was not scanned, after "Offers".',
    ]);
    assert.ok(!requests.includes("GET /Offers"));
  });

  it("starts again with the caller's login and steps, and sends them once", patience, async (test) => {
    const replacing = (name, id) =>
      `<p><button onclick="parentNode.parentNode.innerHTML = '<input id=${id}>'; ${id}.focus()">${name}</button></p>`;
    const { harness, json, requests } = await open(test, {
      "/": page(`<label>Code <input id="code" type="password"></label>
        <button id="enter" onclick="fetch('/login', { method: 'POST' }).then(() => { document.cookie = 'in=1'; location = '/desk' })">Enter</button>`),
      "/login": "{}",
      "/desk": (request) =>
        page(
          request.headers.cookie
            ? disclosure("Tools", replacing("Rename", "caption") + replacing("Move", "folder"))
            : "Who are you?",
        ),
    });
    const args = join(await harness.folder(), "args.json");
    const before = [
      { action: "fill", selector: ["#code"], value: "open-sesame-77" },
      { action: "click", selector: ["#enter"] },
      { action: "waitFor", selector: ["[aria-expanded]"] },
      { action: "click", selector: ["[aria-expanded]"] },
    ];
    await writeFile(args, JSON.stringify({ before }));
    const answer = await json("analyze", "/", "--explore", "--args", args);
    assert.deepEqual(told(answer.data), ['label #caption: "Rename" pressed', 'label #folder: "Move" pressed']);
    assert.deepEqual(answer.data[0].state.before.slice(0, 4), [
      { action: "fill", selector: ["#code"] },
      ...before.slice(1),
    ]);
    assert.ok(!JSON.stringify(answer).includes("open-sesame"));
    assert.deepEqual(
      requests.filter((line) => /login|desk/.test(line)),
      ["POST /login", "GET /desk", "GET /desk"],
    );
  });

  it(
    "tries a repeated component once in a scan, follows what it reveals, and knows it in a baseline",
    patience,
    async (test) => {
      const header = (content) => disclosure("Account", `<a href="/settings">Settings</a>${content}`);
      const rows = ["Alice", "Bob", "Carol"].map(
        (name) => `<li>${name}${disclosure(`Notes on ${name}`, '<img src="data:,">')}</li>`,
      );
      const routed = `<p><button onclick="history.pushState(null, '', '/reports'); this.closest('main').innerHTML = 'Reports'">Figures</button>
      <button onclick="location = '/wipe'">Tidy up</button></p>`;
      const site = (content) => ({
        "/": page(`<ul>${rows.join("")}</ul>${routed}<a href="/about">About</a>`, { header: header(content) }),
        "/about": page("<p>Since 1920.</p>", { header: header(content) }),
        "/settings": page("<p>Nothing to set.</p>", { header: header(content) }),
        "/reports": page("<p>Nothing to tell.</p>"),
      });
      const pages = site(field("alias"));
      const { harness, origin, requests, json } = await open(test, pages);
      const folder = await harness.folder();
      const [baseline, html] = [join(folder, "baseline.json"), join(folder, "report.html")];
      const reports = ["--report", `json=${baseline}`, "--report", `html=${html}`];
      const report = await json("scan", "--crawl", "/", "--explore", ...reports);
      assert.deepEqual(report.pages.map(({ url }) => url.slice(origin.length)).sort(), [
        "/",
        "/about",
        "/reports",
        "/settings",
      ]);
      assert.deepEqual(told(report.pages.flatMap(({ data }) => data)), [
        'image-alt img: "Notes on Alice" open',
        'label #alias: "Account" open',
      ]);
      assert.deepEqual(
        [report.skipped.map(({ url }) => url), requests.includes("GET /wipe")],
        [[`${origin}/wipe`], false],
      );
      const written = await readFile(html, "utf8");
      assert.match(written, /"state":"\\"Account\\" open".*"spots":\[\[0,\d+,\d+,\d+,\d+\]\]/);

      // Another page now comes to the header first.
      const again = ["scan", "/about", "/", "--concurrency", "1", "--baseline", baseline];
      const changes = async (...flags) => (await json(...again, ...flags)).summary.baseline;
      assert.deepEqual(await changes("--explore"), { new: 0, known: 2, fixed: 0, unchecked: 0 });
      Object.assign(pages, site(""));
      assert.deepEqual(await changes(), { new: 0, known: 0, fixed: 0, unchecked: 2 });
      assert.deepEqual(await changes("--explore"), { new: 0, known: 1, fixed: 1, unchecked: 0 });
    },
  );

  it("declines a consent dialog and scans what was behind it, but never accepts", patience, async (test) => {
    const accept = `<button onclick="new Image().src = '/accepted.png'; ask.close()">Accept all</button>`;
    const remembering = `const fill = () => fetch("/part").then((it) => it.text()).then((part) => (shop.innerHTML = part));
      if (localStorage.declined) fill(); else ask.showModal();`;
    const { json, requests } = await open(test, {
      "/": page(
        `<div id="shop"></div>${consent(`${accept}<button onclick="localStorage.declined = 1; ask.close(); fill()">Continuer sans accepter</button>`, remembering)}`,
      ),
      "/part": field("city") + disclosure("Sizes", field("size")),
      "/framed":
        page(`${field("city")}<dialog id="ask" aria-label="Privacy"><iframe title="Your choices" src="/service"></iframe></dialog>
        <script>ask.showModal(); onmessage = () => ask.close()</script>`),
      "/service": page(
        `<p>We and our partners use cookies.</p><button onclick="parent.postMessage('', '*')">Reject all</button>`,
      ),
      "/forced": page(field("city") + consent(accept)),
    });
    const stored = await json("analyze", "/", "--explore");
    assert.deepEqual(
      [told(stored.data), stored.gaps],
      [["label #choice", "label #city: consent declined", 'label #size: consent declined, "Sizes" open'], []],
    );
    assert.deepEqual(told((await json("analyze", "/framed", "--explore")).data), ["label #city: consent declined"]);
    const forced = await json("analyze", "/forced", "--explore");
    assert.deepEqual([told(forced.data), forced.gaps.map(({ kind }) => kind)], [["label #choice"], ["behind_dialog"]]);
    assert.ok(!requests.includes("GET /accepted.png"));
  });

  it("follows no link of a confirmation, and lets out nothing that declining has queued", patience, async (test) => {
    const asking = (name, question, path) =>
      `<div><button onclick="nextElementSibling.innerHTML = '${question} <a href=${path}>Ja</a>'">${name}</button><p></p></div>`;
    const queueing = `if (localStorage.queued) fetch("/choice", { method: "POST" }); else ask.showModal()`;
    const { json, requests } = await open(test, {
      "/": page(`${asking("Löschen", "Wirklich?", "/items/1")}${asking("Delete", "This is final.", "/items/2")}${field("city")}
        ${consent('<button onclick="localStorage.queued = 1; ask.close()">Reject all</button>', queueing)}`),
    });
    const { pages, skipped } = await json("scan", "--crawl", "/", "--explore");
    assert.ok(told(pages[0].data).includes("label #city: consent declined"));
    assert.deepEqual([skipped.length, requests.filter((line) => /choice|items/.test(line))], [2, []]);
  });

  it("scans the whole page again in a theme that a button switches on", patience, async (test) => {
    const head = "<style>div { transition: 2s } .night { background: #111; color: #444 } .night h1 { color: #fff }</style>";
    const content = `<p id="note">Open on Sunday.</p>${field("city")}`;
    const header = `<button aria-pressed="false" onclick="ariaPressed = app.classList.toggle('night')">Night</button>`;
    const themed = page(content, { head, header }).replace("<header>", '<div id="app"><header>');
    const { json } = await open(test, { "/": themed.replace("</main>", "</main></div>") });
    const { data, gaps } = await json("analyze", "/", "--explore");
    assert.deepEqual([told(data), gaps], [['color-contrast #note: "Night" pressed', "label #city"], []]);
    assert.doesNotMatch(data.find(({ state }) => state).state.id, /^site-/);
  });

  it("lets an audit judge the markup of a menu that stays closed, but not what a script would bring", patience, async (test) => {
    const opener = '<button data-bs-toggle="dropdown" aria-expanded="false">More</button>';
    const { json } = await open(test, {
      "/written": page(`<div>${opener}<p class="dropdown-menu" hidden><a href="/help">Help</a></p></div>`),
      "/brought": page(`<div>${opener}<p class="dropdown-menu" hidden></p></div>`),
    });
    const audits = [await json("audit", "/written"), await json("audit", "/brought")];
    assert.deepEqual(audits.map((audit) => statusOf(audit, "2.1")), ["NOT_APPLICABLE", "NOT_TESTED"]);
  });

  it("takes no other page for the one that a form led to", patience, async (test) => {
    const form = page('<form method="post"><input id="name"><button id="go">Go</button></form>');
    const { harness, json } = await open(test, {
      "/": ({ method }) => (method === "POST" ? page("").replace("<h1>Shop", "<h1>Thanks") : form),
    });
    const args = join(await harness.folder(), "args.json");
    await writeFile(args, JSON.stringify({ before: [{ action: "click", selector: "#go" }] }));
    const audit = await json("audit", "/", "--args", args);
    assert.equal(statusOf(audit, "11.1"), "NOT_TESTED");
    assert.match(audit.messages.join(), /could not be scanned on a phone: its address shows another page/);
  });

  it("gives an audit what declared widgets and a phone show, and forms only when asked", patience, async (test) => {
    // An audit would count one that waits in a template.
    const table = `<p><button aria-expanded="false" onclick="ariaExpanded = 'true';
      parentNode.after(Object.assign(document.createElement('table'), { innerHTML: '<tr><td>Tea<td>3<tr><td>Coffee<td>4' }))">Prices</button></p>`;
    const form = `<form novalidate onsubmit="event.preventDefault(); lastChild.innerHTML = '<iframe srcdoc=Wrong></iframe>'">
      <label>Name <input required></label><button>Check</button><div></div></form>`;
    const { json } = await open(test, {
      "/": (request) =>
        page(
          table +
            form +
            (/Mobile/.test(request.headers["user-agent"])
              ? disclosure("Menu", '<img src="data:," width="50" height="50">')
              : ""),
        ),
    });
    const verdicts = async (...flags) => {
      const audit = await json("audit", "/", ...flags);
      return ["1.1", "2.1", "5.4"].map((id) => statusOf(audit, id));
    };
    assert.deepEqual(await verdicts("--no-explore"), ["NOT_APPLICABLE", "NOT_APPLICABLE", "NOT_APPLICABLE"]);
    assert.deepEqual(await verdicts(), ["NOT_COMPLIANT", "NOT_APPLICABLE", "NOT_TESTED"]);
    assert.deepEqual(await verdicts("--explore"), ["NOT_COMPLIANT", "NOT_COMPLIANT", "NOT_TESTED"]);
  });
});
