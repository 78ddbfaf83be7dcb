// The HTML report as people work from it: first fixes, search, links, copying, pictures, changes, French and paper.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, it } from "node:test";
import { pathToFileURL } from "node:url";

import { AXE_ONLY, Harness, listen, patience } from "./harness.mjs";
import { launch } from "./plain-axe.mjs";

const harness = new Harness(AXE_ONLY);
const page = (title, body, attributes = "") =>
  `<!doctype html><html lang="en" ${attributes}><title>${title}</title><main><h1>${title}</h1>${body}</main>`;
/** A button without a name, which a picture shows by its colour. */
const swatch = (id, colour, style = "") =>
  `<button id="${id}" style="width: 60px; height: 60px; border: 0; background: rgb(${colour}); ${style}"></button>`;
const SWATCHES = {
  "in-pane": [0, 0, 255],
  "in-frame": [0, 160, 0],
  rtl: [255, 160, 0],
  "rtl-overflow": [160, 0, 160],
  "far-down": [0, 160, 160],
};
const coloured = (id, style) => swatch(id, SWATCHES[id], style);
const tall = (height) => `<div style="height: ${height}px"></div>`;
const ROWS = 60;
const rows = Array.from(
  { length: ROWS },
  (_, at) => `<tr><td>Order ${at}<td><button class="delete" style="padding: 1em"></button>`,
);

function site(isLater) {
  const address = (number) =>
    page(`Address ${number}`, `<p><input id="address${number}" class="field" style="padding: 1em">`);
  return {
    "/orders": page("Orders", `${isLater ? '<img id="chart" src="data:,">' : ""}<table>${rows.join("")}</table>`),
    "/billing": address(1),
    "/delivery": isLater ? page("Address 2", "<p>Same as billing.") : address(2),
    "/panes": isLater
      ? null
      : page(
          "Panes",
          `<div tabindex="0" style="height: 200px; overflow: auto">${tall(600)}${coloured("in-pane")}</div>
      <p>Unrelated text.${tall(900)}<iframe title="Offer" src="/frame"></iframe>
      ${swatch("put-away", [0, 0, 0], "position: absolute; left: -9999px")}${tall(12_000)}${coloured("far-down")}`,
        ),
    "/frame": page("Offer", tall(500) + coloured("in-frame")),
    "/rtl": page(
      "Wide",
      `${coloured("rtl")}<div style="width: 1800px; text-align: end">${coloured("rtl-overflow")}</div>`,
      'dir="rtl"',
    ),
    "/unstyled": page("Unstyled", '<link rel="stylesheet" href="/missing.css"><p>Nothing else is wrong here.'),
    "/clean": page("Clean", "<p>Nothing is wrong here."),
  };
}

async function scan(isLater, paths, ...flags) {
  const pages = site(isLater);
  const { origin, close } = await listen(({ url }, response) => {
    if (url === "/old") return response.writeHead(302, { location: "/clean" }).end();
    response.writeHead(pages[url] ? 200 : 404, { "content-type": "text/html" }).end(pages[url] ?? "Gone");
  });
  harness.defer(close);
  const [html, json] = await harness
    .folder()
    .then((folder) => ["html", "json"].map((end) => join(folder, `report.${end}`)));
  const reports = ["--report", `html=${html}`, "--report", `json=${json}`];
  const { code, stderr } = await harness.command(["scan", ...paths.map((path) => origin + path), ...reports, ...flags]);
  assert.notEqual(code, 2, stderr);
  return { address: pathToFileURL(html).href, json };
}

let browser, first, later;
before(async () => {
  first = await scan(false, ["/orders", "/billing", "/delivery", "/panes", "/rtl", "/old", "/unstyled"]);
  later = await scan(
    true,
    ["/orders", "/billing", "/delivery", "/panes", "/old"],
    "--baseline",
    first.json,
    "--locale",
    "fr",
  );
  const { stdout } = await harness.command(["doctor"]);
  browser = await launch(/^ok +browser +(.+?) \(/m.exec(stdout)[1]);
  harness.defer(() => browser.close());
}, patience);
after(() => harness.close());

async function open(test, address) {
  const tab = await browser.newPage();
  const errors = [];
  tab.on("pageerror", (error) => errors.push(error.message));
  test.after(() => tab.close().then(() => assert.deepEqual(errors, [])));
  await tab.goto(address);
  return tab;
}

const status = (tab, text) => tab.getByRole("status").getByText(text, { exact: true }).waitFor();
const selectors = (tab) => tab.locator(".selector:visible").allTextContents();
const unfold = (tab) => tab.locator(".rule").evaluateAll((cards) => cards.forEach((card) => (card.open = true)));

it("opens on the fix that removes the most, which leads to its element through any filter", patience, async (test) => {
  const tab = await open(test, `${first.address}#rule=label`);
  const best = tab.locator("#first-fixes li").first();
  assert.match(await best.textContent(), /Buttons must have discernible text.*60 findings on 1 page/);
  await best.getByRole("link").press("Enter");
  await tab.locator(".element:focus", { hasText: "59 more like it" }).waitFor();
});

it("shows each page's own selector and fix, and names rules in words", patience, async (test) => {
  const tab = await open(test, first.address);
  await tab.getByLabel("Rule", { exact: true }).selectOption({ label: "Form elements must have labels (label)" });
  await tab.getByRole("button", { name: "/delivery", exact: true }).click();
  await unfold(tab);
  await tab.locator(".fix", { hasText: 'for="address2"' }).waitFor();
  assert.deepEqual(await selectors(tab), ["#address2"]);
});

it(
  "searches, and keeps its filters through a reload, a link within it and a copied address",
  patience,
  async (test) => {
    const tab = await open(test, first.address);
    await tab.getByRole("searchbox", { name: "Search" }).fill("RTL bütton");
    await tab.getByLabel("Minor").uncheck();
    await tab.getByRole("navigation").getByRole("link", { name: "Pages" }).click();
    await tab.reload();
    for (const shown of [tab, await open(test, tab.url())]) {
      await status(shown, "2 findings on 1 page");
      assert.equal(await shown.getByLabel("Minor").isChecked(), false);
    }
    await tab.getByRole("button", { name: "Clear the filters" }).click();
    await tab.reload();
    await status(tab, "68 findings on 5 pages");
  },
);

it("copies a selector and a fix by keyboard", patience, async (test) => {
  const tab = await open(test, `${first.address}#search=address1`);
  await unfold(tab);
  for (const [name, expected] of [
    ["Copy the selector", /^#address1$/],
    ["Copy the fix", /<label for="address1">/],
  ]) {
    await tab.getByRole("button", { name }).press("Enter");
    const field = await tab.evaluateHandle(() => document.body.appendChild(document.createElement("textarea")));
    await field.press("ControlOrMeta+V");
    assert.match(await field.inputValue(), expected);
  }
});

it(
  "pictures an element in a pane, in a frame, far down or on a right-to-left page, or says why not",
  patience,
  async (test) => {
    const tab = await open(test, first.address);
    for (const [id, colour] of Object.entries(SWATCHES)) {
      const shown = await tab.evaluate(async (id) => {
        const faults = JSON.parse(document.querySelector("#data").textContent).groups.flat();
        const [page, x, y, width, height] = faults.find(({ selector }) => selector.endsWith(`#${id}`)).spots[0];
        const image = Object.assign(new Image(), {
          src: `data:image/jpeg;base64,${document.querySelector(`#shot-${page}`).textContent}`,
        });
        await image.decode();
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(image, -Math.round(x + width / 2), -Math.round(y + height / 2));
        return [...pen.getImageData(0, 0, 1, 1).data];
      }, id);
      assert.ok(
        colour.every((part, at) => Math.abs(part - shown[at]) < 24),
        `${id} is ${shown}`,
      );
    }
    await tab.getByRole("searchbox", { name: "Search" }).fill("put-away");
    await tab.getByText("No picture: the element is not visible on screen.").waitFor();
  },
);

it("prints every element that the filters keep, says so, and folds up again", patience, async (test) => {
  const tab = await open(test, first.address);
  // Ours is the last listener, so it sees what goes to paper.
  await tab.evaluate(() =>
    addEventListener("beforeprint", () => (window.printed = document.querySelectorAll(".element, .line").length)),
  );
  assert.ok((await tab.pdf()).length > 10_000);
  assert.equal(await tab.evaluate(() => window.printed), 68);
  assert.equal(await tab.locator(".rule[open]").count(), 1);

  await tab.getByRole("searchbox", { name: "Search" }).fill("delete");
  await tab.emulateMedia({ media: "print" });
  await tab
    .getByText(`This printout lists every element that the filters keep`)
    .filter({ hasText: "60 elements (delete)" })
    .waitFor();
  assert.equal(await tab.locator(".element:visible, .line:visible").count(), ROWS);
});

it("does not call a page clean that redirected or lacked its styles", patience, async (test) => {
  const tab = await open(test, first.address);
  const row = await tab.locator("#page-list > li", { hasText: "/old" }).textContent();
  assert.match(row, /Redirected/);
  const unstyled = await tab.locator("#page-list > li", { hasText: "/unstyled" }).textContent();
  assert.match(unstyled, /scanned without \/missing\.css/);
  assert.doesNotMatch(row + unstyled, /No findings/);
  await tab.getByRole("link", { name: "Redirected to another page: 1 page" }).waitFor();
});

it(
  "with a baseline, counts the new apart, shows the changes alone, and lists what was not checked",
  patience,
  async (test) => {
    const tab = await open(test, later.address);
    assert.equal(await tab.locator(".total").textContent(), "1 nouvelle anomalie");
    await status(tab, "1 nouvelle anomalie, 61 connues sur 2 pages");
    await tab.getByLabel("Seulement les changements").check();
    await unfold(tab);
    await tab.locator("[data-standing=fixed] .element").waitFor();
    assert.deepEqual(await selectors(tab), ["#chart", "#address2"]);
    assert.deepEqual(await tab.locator(".earlier summary").allTextContents(), [
      "4 anomalies\u00a0: l’analyse de la page a échoué",
      "2 anomalies\u00a0: la page ne fait pas partie de cette analyse",
    ]);
    assert.match(await tab.locator(".earlier").last().textContent(), /button-name #rtl-overflow/);
  },
);

it("in French, has its notes and errors in French", patience, async (test) => {
  const tab = await open(test, later.address);
  // The baseline was in English, and has the only words for what is fixed.
  assert.deepEqual(await tab.locator("[lang=en]").allTextContents(), ["Form elements must have labels"]);
  assert.match(await tab.locator("section:has(#failed)").textContent(), /Le serveur a répondu HTTP 404/);
  assert.match(await tab.locator("section:has(#notes)").textContent(), /redirig/);
});
