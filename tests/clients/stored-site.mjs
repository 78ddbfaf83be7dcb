// The pages that the files in tests/fixtures/stored were made from. Those files quote them: add pages, change none.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { listen, root } from "./harness.mjs";

export const STORED = join(root, "tests/fixtures/stored");

export const readStored = (path) => JSON.parse(readFileSync(join(STORED, path), "utf8"));

const PICTURE =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='90' height='90'%3E%3Ccircle r='80'/%3E%3C/svg%3E";

function answer(response, page) {
  response.writeHead(page ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(page ?? "Not found");
}

/** The faults of the audited site when `v1/ara-audit.json` was saved. The run before that also had `portrait`. */
export const AUDITED_FAULTS = ["logo", "photo", "map", "frame", "field"];

/**
 * The two pages of `v1/ara-audit.json`. Each fault is there for as long as the set `faults` has its name:
 * `logo` (1.1, both pages), `photo` and `map` (two kinds under 1.1, Accueil), `frame` (2.1, Accueil),
 * `field` (11.1, Contact) and `portrait` (1.1, Contact).
 */
export async function serveAuditedSite(harness, names = AUDITED_FAULTS) {
  const faults = new Set(names);
  const unless = (fault, text) => (faults.has(fault) ? "" : text);
  const { origin, close } = await listen(({ url }, response) => {
    const own = {
      "/": `<img id="bassin" src="${PICTURE}" ${unless("photo", 'alt="Le grand bassin"')}>
        <svg id="plan" role="img" width="90" height="90" ${unless("map", 'aria-label="Plan des bassins"')}><circle r="80"/></svg>
        <iframe id="acces" srcdoc="Accès" ${unless("frame", 'title="Accès"')}></iframe>`,
      "/contact": `<img id="equipe" src="${PICTURE}" ${unless("portrait", 'alt="L’équipe"')}>
        ${unless("field", '<label for="nom">Nom</label>')}<input id="nom">`,
    }[url];
    const whole = `<!doctype html><html lang="fr"><title>Piscine ${url}</title>
      <header><img id="logo" src="${PICTURE}" ${unless("logo", 'alt="Piscine"')}></header><main><h1>Piscine</h1>${own}</main>`;
    answer(response, own && whole);
  });
  harness.defer(close);
  const pages = [
    { name: "Accueil", url: `${origin}/` },
    { name: "Contact", url: `${origin}/contact` },
  ];
  return { faults, origin, pages };
}

/** Creates in the stand-in `ara` an audit that holds the stored results, with its pages at `origin`. Returns the audit. */
export function loadAraAudit(ara, origin, path = "v1/ara-audit.json") {
  const { auditType, pages, transversePageId, results } = readStored(path);
  const moved = pages.map(({ name, url }) => ({ name, url: origin + new URL(url).pathname }));
  const audit = ara.createAudit({ auditType, pages: moved });
  const pageIds = new Map(pages.map(({ id, name }) => [id, audit.pages.find((page) => page.name === name).id]));
  pageIds.set(transversePageId, audit.transverseElementsPage.id);
  const data = results.map(({ pageId, topic, criterium, status, compliantComment, notApplicableComment, notCompliantItems }) => ({
    pageId: pageIds.get(pageId),
    topic,
    criterium,
    status,
    compliantComment,
    notApplicableComment,
    notCompliantItems: notCompliantItems.map(({ title, comment, userImpact, quickWin }) => ({ title, comment, userImpact, quickWin })),
  }));
  ara.call("PATCH", `/audits/${audit.editUniqueId}/results`, { body: { data } });
  return audit;
}

const page = (title, body) => `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1>${body}</main></html>`;

const SHOP = {
  "/": page(
    "Shop",
    `<img id="logo" src="${PICTURE}"><img id="twin" src="${PICTURE}">
    <p><button id="go" style="padding: 1em"></button><p><input id="city" name="city">`,
  ),
  "/basket?step=2": page(
    "Basket",
    `<p id="faint" style="color: #bbb">Café à emporter</p>
    <p><a id="plain" href="/" style="outline: none">Go on shopping</a>
    <div id="mouse" role="button" onclick="this.textContent = 'Wrapped'" style="cursor: pointer">Wrap it</div>
    <iframe id="offer" title="Offer" srcdoc="<html lang='en'><title>Offer</title><input id='code' name='code'>"></iframe>`,
  ),
  "/about": page("About", `<img id="front" src="${PICTURE}" alt="The shop front"><p><input id="mail" name="mail">`),
};

/** The account shows each part of the saved login's storage as the id of an image without an alternative. */
const MEMBERS = {
  "/account": page(
    "Account",
    `<script>
      const show = (id) => document.querySelector("main").append(Object.assign(new Image(20, 20), { id, src: "${PICTURE}" }));
      show("local-" + localStorage.plan);
      show("session-" + sessionStorage.tab);
      const opening = indexedDB.open("shop");
      opening.onsuccess = () => {
        const reading = opening.result.transaction("orders").objectStore("orders").index("byItem").get("tea");
        reading.onsuccess = ({ target: { result: { id, placed, bytes } } }) =>
          show(["database", opening.result.version, id, placed.getTime(), bytes.join("")].join("-"));
      };
    </script>`,
  ),
  "/orders": page(
    "Orders",
    `<button id="open" style="padding: 1em" onclick="this.nextElementSibling.hidden = false">Show</button>
    <div hidden><img id="parcel" src="${PICTURE}"></div>`,
  ),
};

const MEMBER_COOKIES = ["member=yes-indeed", "remember=for-a-while"];

/** Where sealed jobs and the saved login expect the shop. Nothing listens there: `serveShop` is the proxy for it. */
export const STORED_ORIGIN = "http://127.0.0.2:8421";

/**
 * The pages of the stored jobs, reports and login, at a new `origin`. With the settings `proxied` they are at
 * `STORED_ORIGIN` too, so that no test needs a fixed port. Those for members need both cookies.
 */
export async function serveShop(harness) {
  const { origin, close } = await listen(({ url, headers }, response) => {
    const path = url.replace(STORED_ORIGIN, "");
    const isMember = MEMBER_COOKIES.every((cookie) => headers.cookie?.split("; ").includes(cookie));
    answer(response, SHOP[path] ?? (isMember ? MEMBERS[path] : undefined));
  });
  harness.defer(close);
  return { origin, proxied: { HTTP_PROXY: origin, NO_PROXY: "127.0.0.1", A11YFARM_EGRESS_ALLOW: "127.0.0.2" } };
}
