import { isTopDocument } from "#dom/tree.js";
import { excerpt, isStandIn, isSymbolName, tidy } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const TITLE_STAND_INS = new RegExp(
  "^(untitled( document| page)?|(document|page) sans (titre|nom)|sans titre|no title|new (page|document|tab)|" +
    "nouvelle page|nouveau document|document|page|title|titre|page title|titre de la page|index|default|web ?page|" +
    "(insert|enter|your) (the |page )*title( here)?|title (goes )?here|react app|create next app|my app|" +
    "vite (app|react( ts)?|vue( ts)?)|vue app|lorem ipsum.*)$",
);

/** @type {Check} */
export default function* () {
  const title = tidy(document.title);
  if (!title || !isTopDocument()) return;
  const isAddress = /^(https?:\/\/\S+|\S+\.(html?|php|aspx?|jsp))$/i.test(title);
  const isUnfilled = /\{\{.*\}\}|^(undefined|null)\b|\[object Object\]/.test(title);
  if (isAddress || isUnfilled || isStandIn(title, TITLE_STAND_INS) || isSymbolName(title)) {
    yield failed(document.documentElement, "standIn", /^index$/i.test(title) ? 0.6 : 0.92, { title: excerpt(title) });
  } else if (isStandIn(title, /^(home|home ?page|accueil|page d accueil|welcome|bienvenue)$/)) {
    yield cantTell(document.documentElement, "noSite", { title });
  }
}
