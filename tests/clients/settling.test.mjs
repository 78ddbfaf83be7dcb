// Each criterion that measurement can settle favourably, beside the pages on which that verdict would be a guess or wrong.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Harness, listen } from "./harness.mjs";

const [C, NC, NA, NT] = ["COMPLIANT", "NOT_COMPLIANT", "NOT_APPLICABLE", "NOT_TESTED"];
const PROSE = `<p>La piscine municipale ouvre ses portes tous les jours de la semaine, sauf pendant les vacances de la fin de
  l’année. Les enfants de moins de dix ans doivent être accompagnés par un adulte, et chacun porte un bonnet dans les bassins.</p>`;
const MENU = '<nav role="navigation"><a href="/a.html">Horaires</a> <a href="/b.html">Tarifs</a></nav>';
const SEARCH = '<form role="search"><input type="search" title="Rechercher"> <button>Rechercher</button></form>';
const GRID = "<table><caption>Tarifs</caption><tr><th>Public<th>Prix<tr><td>Adulte<td>4 €<tr><td>Enfant<td>2 €</table>";
const PALE = "<style>.pale { color: #bbb } .strong .pale { color: #000 }</style><p class=pale>Piscine municipale</p>";
const THEME = `<input type="radio" id="r" onclick="document.body.style.background = '#eef'"> <label for="r">Thème clair</label>`;
const ONE_LINE = "display: block; white-space: nowrap; overflow: hidden";
const main = (content) => `<main role="main" id="contenu" tabindex="-1"><h1>Mairie</h1>${content}</main>`;
const whole = (header, content = PROSE) =>
  `<header role="banner">${header}</header>${main(content)}<footer role="contentinfo">Mairie, 2026</footer>`;
const inDialog = (fields) => `<button aria-controls="d" onclick="d.showModal()">Écrire</button>
  <dialog id="d" aria-label="Écrire">${fields}<button onclick="d.close()">Fermer</button></dialog>`;
const contrastSwitch = (name) => `<button onclick="document.body.className = '${name}'">Contraste renforcé</button>`;

/** A name, the page's body, and the statuses expected. Each page is alone in its set. */
const PAGES = [
  [
    "a plain page",
    whole("Mairie", `${PROSE}<p>Voir <a href="/a.html">les tarifs</a> de l’été.</p>${GRID}`),
    {
      3.2: C,
      5.3: NA,
      5.8: NA,
      8.2: C,
      8.4: C,
      9.2: C,
      10.4: C,
      10.6: C,
      10.7: C,
      10.11: C,
      10.12: C,
      10.13: NA,
      12.6: C,
    },
  ],
  ["a list inside a span", main("<span><ul><li>Lundi</li></ul></span>"), { 8.2: NC }],
  ["a source that the parser repairs", main("<p><b><i>Lundi</b></i></p>"), { 8.2: NT }],
  ["an attribute that HTML does not have", main("<p v-cloak>Lundi</p>"), { 8.2: NT }],
  ["an address with a space", main('<a href="/les tarifs.html">Tarifs</a>'), { 8.2: NT }],
  ["a line that is cut, and more so when spaced", main(`<div style="${ONE_LINE}">${PROSE}</div>`), { 10.12: NT }],
  ["the same as a link to the whole", main(`<a href="/a.html" style="${ONE_LINE}">${PROSE}</a>`), { 10.12: C }],
  ["too few words to tell the language", main("<p>Taxi</p>"), { 8.4: NT }],
  ["content outside the zones", `${whole("Mairie")}<div>Partenaires de la ville</div>`, { 9.2: NT, 12.6: NT }],
  ["a table without headers", main("<table><tr><td>Menu<td>Texte</table>"), { 5.3: NT }],
  [
    "a table drawn with boxes",
    main(
      '<div style="display: grid; grid-template-columns: 8em 8em"><p>Public<p>Prix<p>Adulte<p>4 €<p>Enfant<p>2 €</div>',
    ),
    { 5.6: NT, 5.7: NT },
  ],
  ["an image that may hold text", main('<img src="/image.svg" alt="" width="200" height="80">'), { 3.2: NT }],
  ["hidden text, whose contrast is unknown", main("<p hidden>Merci</p>"), { 3.2: NT }],
  [
    "a box of fixed height",
    main(`<div style="height: 2.5em; overflow: hidden">${PROSE}</div>`),
    { 10.4: NT, 10.11: NT },
  ],
  [
    "text that a narrow window loses",
    main("<style>@media (max-width: 700px) { .wide { display: none } }</style><p class=wide>Fermé le lundi</p>"),
    // One way of enlarging the text is enough for 10.4.
    { 10.4: C, 10.11: NT },
  ],
  [
    "a script that hides text on an upright phone",
    main('<p id="p">Fermé le lundi</p><script>p.hidden = screen.width < screen.height</script>'),
    { 13.9: NT },
  ],
  [
    "a link in text, in bold",
    main('<p>Voir <a href="/a.html" style="text-decoration: none; font-weight: bold">les tarifs</a> ici.</p>'),
    { 10.6: NT },
  ],
  [
    "a faint focus ring",
    main('<style>a:focus { outline: 2px solid #ddd }</style><a href="/a.html">Tarifs</a>'),
    { 10.6: NA, 10.7: NT },
  ],
  ["a script that hears the pointer", main("<p onmouseover=\"this.append(' 4 €')\">Tarifs</p>"), { 10.13: NT }],
  [
    "a key that does something",
    main('<script>onkeydown = ({ key }) => key === "s" && document.body.append("Aide")</script>'),
    { "12.10": NT },
  ],
  ["a script, and no such key", main("<script>console.log(1)</script>"), { "12.10": NA, 13.9: C }],
  [
    "a label in a dialog, once opened",
    main(inDialog('<label for="t">Ville</label> <input id="t">')),
    { 11.1: C, 11.4: C },
  ],
  [
    "one far from its field",
    main(inDialog('<label for="t">Ville</label> <input id="t" style="margin-left: 200px">')),
    { 11.4: NT },
  ],
  ["a search alone", main(SEARCH), { 11.4: NA, 11.5: NA, 11.12: NA, 11.13: NA }],
  [
    "a form's button without a name",
    main('<form><input title="Ville"><button></button></form>'),
    { 11.9: NC, 11.12: NT },
  ],
  [
    "a group of options without a label",
    main('<select title="Jour"><optgroup><option>Lundi</optgroup></select>'),
    { 11.8: NC },
  ],
  ["no skip link, and no menu", main('<a href="/a.html">Tarifs</a>'), { 12.7: NT }],
  ["a contrast switch that mends the text", main(contrastSwitch("strong") + PALE), { 3.2: NT }],
  [
    "one that leaves it pale",
    main(`<style>.blue { background: #eef }</style>${contrastSwitch("blue")}${PALE}`),
    { 3.2: NC },
  ],
  ["a choice of themes in a dialog, none of which mends it", main(inDialog(THEME) + PALE), { 3.2: NC }],
  [
    "a second switch that was never shown",
    main(`${contrastSwitch("blue")}<div hidden><button>Mode sombre</button></div>${PALE}`),
    { 3.2: NT },
  ],
  ["a link that serves a page", main('<a href="/42">Budget</a>'), { 13.3: NA }],
  ["one that serves a file", main('<a href="/file/42">Budget</a>'), { 13.3: NT }],
  ["one that may act, and is not followed", main('<a href="/file/7" data-method="delete">Budget</a>'), { 13.3: NT }],
];

const SKIP = '<a href="#contenu">Aller au contenu</a>';
const MAP_LINK = '<a href="/plan.html">Plan du site</a>';
/** A name, the bodies of two pages, and the statuses expected on the first. */
const SETS = [
  [
    "one template",
    [whole(SKIP + MENU + SEARCH), whole(SKIP + MENU + SEARCH)],
    { 11.3: C, 12.1: C, 12.2: C, 12.3: NA, 12.4: NA, 12.5: C, 12.7: C },
  ],
  ["a menu alone", [whole(MENU), whole(MENU)], { 12.1: NT, 12.5: NA }],
  [
    "a search and a site map that the other page has",
    [whole(MENU), whole(MENU + SEARCH + MAP_LINK)],
    { 12.4: NT, 12.5: NT },
  ],
  ["a menu that moves", [whole(MENU), whole("Mairie") + MENU], { 12.2: NT }],
  [
    "a skip link that stays unseen",
    Array(2).fill(whole(SKIP.replace("<a", '<a style="position: absolute; left: -999em"') + MENU)),
    { 12.7: NT },
  ],
];

const harness = new Harness();
const asked = [];
let site, pages;

async function audit(...args) {
  const { stdout } = await harness.command(["audit", "--format=json", ...args]);
  return JSON.parse(stdout).pages;
}

function assertStatuses({ criteria }, expected) {
  const statusOf = (id) => [id, criteria.find((criterion) => criterion.id === id).status];
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map(statusOf)), expected);
}

before(
  async () => {
    site = await listen(({ url }, response) => {
      asked.push(url);
      const [, kind, at, member] = url.split("/");
      if (kind === "file") return response.writeHead(200, { "content-type": "application/msword" }).end("Budget");
      if (kind === "image.svg")
        return response
          .writeHead(200, { "content-type": "image/svg+xml" })
          .end('<svg xmlns="http://www.w3.org/2000/svg"/>');
      const body = { page: PAGES[at]?.[1], set: SETS[at]?.[1][member] }[kind] ?? main(PROSE);
      response.writeHead(kind === "missing" ? 404 : 200, { "content-type": "text/html; charset=utf-8" });
      response.end(
        `<!doctype html><html lang="fr"><meta name="viewport" content="width=device-width"><title>Mairie</title>${body}`,
      );
    });
    harness.defer(site.close);
    pages = await audit(...PAGES.map((_, at) => `${site.origin}/page/${at}`));
  },
  { timeout: 400_000 },
);
after(() => harness.close());

for (const [at, [name, , expected]] of PAGES.entries()) {
  test(name, () =>
    assertStatuses(
      pages.find(({ url }) => url.endsWith(`/page/${at}`)),
      expected,
    ),
  );
}

test("a link that may act is never fetched", () => {
  assert.deepEqual(
    asked.filter((url) => url.startsWith("/file/")),
    ["/file/42"],
  );
});

test("a page with links and no skip link is suspected", () => {
  const at = PAGES.findIndex(([name]) => name.startsWith("no skip link"));
  const { questions } = pages.find(({ url }) => url.endsWith(`/page/${at}`)).criteria.find(({ id }) => id === "12.7");
  assert.ok(questions.some(({ suspected }) => suspected));
});

for (const [at, [name, , expected]] of SETS.entries()) {
  test(`two pages with ${name}`, { timeout: 120_000 }, async () => {
    const both = await audit(`${site.origin}/set/${at}/0`, `${site.origin}/set/${at}/1`);
    assertStatuses(
      both.find(({ url }) => url.endsWith("/0")),
      expected,
    );
  });
}

test(
  "an error page is audited with --allow-status, and alone proves nothing of its site",
  { timeout: 120_000 },
  async () => {
    const [[refused], [allowed]] = [
      await audit(`${site.origin}/missing`),
      await audit(`${site.origin}/missing`, "--allow-status=404"),
    ];
    assert.deepEqual([refused.status, allowed.status], ["failed", "scanned"]);
    assertStatuses(allowed, { 8.5: C, 12.4: NT, 12.5: NT });
  },
);
