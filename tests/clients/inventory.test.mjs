// What the inventory takes for a way out, or for a criterion's subject, decides whether a verdict is given.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Harness, listen } from "./harness.mjs";

const PALE = '<p style="color: #bbb">Piscine municipale</p>';
const MENDS = `onclick="document.querySelector('p').style.color = '#000'"`;
const MENU = '<a href="/a.html">Horaires</a> <a href="/b.html">Tarifs</a>';
const FIELD = '<label for="town">Ville</label> <input id="town">';

/** A name, the criterion, its status, the page's body and its language. */
const CASES = [
  ["a link to themes is no contrast switch", "3.2", "NOT_COMPLIANT", `<a href="/themes.html">Nos thèmes</a>${PALE}`],
  ["nor is a menu of themes", "3.2", "NOT_COMPLIANT", `<nav><button aria-expanded="false">Thèmes</button></nav>${PALE}`],
  ["a button for the display may be one", "3.2", "NOT_TESTED", `<button ${MENDS}>Paramètres d’affichage</button>${PALE}`],
  ["so may a link to a contrasted version", "3.2", "NOT_TESTED", `<a href="/c.html">Version contrastée</a>${PALE}`],
  ["so may a button that we cannot read", "3.2", "NOT_TESTED", `<button ${MENDS}>Tumma tila</button>${PALE}`, "fi"],
  ["but not one that does nothing", "3.2", "NOT_COMPLIANT", `<button>Paramètres d’affichage</button>${PALE}`],
  ["a link to # is no skip link", "12.7", "NOT_COMPLIANT", `<nav><a href="#">Contact</a> ${MENU}</nav>`],
  ["unless we cannot read it", "12.7", "NOT_TESTED", `<nav><a href="#">Siirry sisältöön</a> ${MENU}</nav>`, "fi"],
  ["a button outside a form may send it", "11.9", "NOT_TESTED", `<form>${FIELD}</form><button>Envoyer</button>`],
  ["an invisible legend names nothing", "11.6", "NOT_TESTED", `<fieldset><legend style="visibility: hidden">Adresse</legend>${FIELD}</fieldset>`],
  ["the address of a page serves no document", "13.3", "NOT_APPLICABLE", '<a href="/budget.html">Budget</a>'],
  ["without a script, both orientations are known", "13.9", "COMPLIANT", "<p>Bienvenue.</p>"],
];

const harness = new Harness();
let report;

before(
  async () => {
    const site = await listen((request, response) => {
      const [, , , body, lang = "fr"] = CASES[request.url.replace("/case/", "")] ?? [];
      if (!body) return response.writeHead(404).end();
      response.setHeader("content-type", "text/html; charset=utf-8");
      response.end(`<!doctype html><html lang="${lang}"><title>Mairie</title>${body}<main><h1>Mairie</h1></main>`);
    });
    harness.defer(site.close);
    const urls = CASES.map((_, at) => `${site.origin}/case/${at}`);
    report = JSON.parse((await harness.command(["audit", "--format=json", ...urls])).stdout);
  },
  { timeout: 300_000 },
);
after(() => harness.close());

for (const [at, [name, criterion, status]] of CASES.entries()) {
  test(name, () => {
    const { criteria } = report.pages.find(({ url }) => url.endsWith(`/case/${at}`));
    assert.equal(criteria.find(({ id }) => id === criterion).status, status);
  });
}
