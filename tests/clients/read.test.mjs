// `read` and `read_page`: a page as a screen reader would meet it.
import assert from "node:assert/strict";
import { it } from "node:test";

import { REVISIONS } from "./harness.mjs";
import { open, page, patience } from "./states.mjs";

const BASKET = page(`<p>Your <b>basket</b> is "empty".</p><img src="data:,">
  <section id="order"><label>Code <input id="code" required aria-describedby="hint"></label><small id="hint" hidden>On your card</small>
  <button id="add" aria-pressed="false" onclick="ariaPressed = 'true'; setTimeout(() => (said.textContent = 'Added'), 200)">Add</button></section>
  <p id="said" role="status"></p><p aria-hidden="true"><a href="/old">Old shop</a></p><iframe title="Map" srcdoc="<button>Zoom</button>"></iframe>`);

const textOf = (result) => {
  assert.ok(!result.isError, result.content[0].text);
  return result.content[0].text;
};

it("gives what was announced, the reading order and the tab order, and no secret", patience, async (test) => {
  const { harness, origin } = await open(test, { "/": BASKET });
  const mcp = await harness.connect(REVISIONS[0]);
  const before = [
    { action: "fill", selector: "#code", value: "open-sesame-77" },
    { action: "click", selector: "#add" },
  ];
  const [caution, ...lines] = textOf(await mcp.call("read_page", { url: origin, before })).split("\n");
  assert.match(caution, /^Simulation of a screen reader/);
  const code = 'text field "Code", value "[REDACTED]", required, description "On your card"';
  assert.deepEqual(lines, [
    "## Announced during the steps",
    'before[1], polite: "Added"',
    "## Reading order",
    'page "Shop"',
    " main",
    '  heading "Shop", level 1',
    '  "Your basket is \\"empty\\"."',
    "  image with no name",
    '  "Code"',
    `  ${code}`,
    '  button "Add", has focus, pressed',
    "  status",
    '   "Added"',
    '  frame "Map"',
    "   page",
    '    button "Zoom"',
    "## Tab order",
    `1. ${code}`,
    '2. button "Add", pressed',
    '3. nothing is said: "a"',
    '4. button "Zoom"',
  ]);
});

it("reads a part, in French, on the command line", patience, async (test) => {
  const { run } = await open(test, { "/": BASKET });
  const { code, stdout } = await run(["read", "/", "--selector", "#order", "--locale", "fr"]);
  const [field, button] = [
    'champ de saisie "Code", obligatoire, description "On your card"',
    'bouton "Add", non enfoncé',
  ];
  const lines = [
    "## Ordre de lecture",
    '"Code"',
    field,
    button,
    "## Ordre de tabulation",
    `1. ${field}`,
    `2. ${button}`,
    "",
  ];
  assert.deepEqual([code, stdout.split("\n").slice(1)], [0, lines]);
  assert.equal((await run(["read", "/", "--selector", "#nothing"])).code, 3);
});

it("pages a long reading from one visit, through a gateway", patience, async (test) => {
  const paragraphs = Array.from({ length: 600 }, (_, number) => `<p>Paragraph ${number} of a very long page.</p>`);
  const { harness, origin, requests } = await open(test, { "/": page(paragraphs.join("")) });
  const mcp = await harness.connect(REVISIONS[0], await harness.gateway());
  const texts = [textOf(await mcp.call("read_page", { url: origin }))];
  for (let token; (token = texts.at(-1).match(/\nnextPageToken: (.+)$/));)
    texts.push(textOf(await mcp.call("read_page", { pageToken: token[1] })));
  assert.deepEqual([texts.length, texts.join("\n").match(/Paragraph \d+/g).length], [2, 600]);
  assert.equal(requests.filter((line) => line === "GET /").length, 1);
  assert.equal((await mcp.call("read_page", { pageToken: "nonsense" })).isError, true);
});
