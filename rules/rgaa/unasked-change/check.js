import { optionFacts } from "#dom/fields.js";
import { isInListedLanguage } from "#dom/language.js";
import { attributeOf, everywhere, scriptsWith } from "#dom/markup.js";
import { all } from "#dom/tree.js";
import { allCantTell, cantTell, failed, leftOut } from "#finding";
/** @import { Check } from "#finding" */

/** Twenty hours, from which RGAA 13.1 no longer counts a time limit. */
const LONGEST_LIMIT_S = 72_000;
const MOVED = /moved|new (address|location|site)|d[ée]m[ée]nag|d[ée]plac[ée]|nouve(lle adresse|au site)|obsol/i;

/** @param {Element} meta */
function* judgeRefresh(meta) {
  const [, delay, address = ""] =
    /^(\d+)[\d.]*\s*(?:[;, ]\s*(?:url\s*=)?(.*))?$/i.exec(attributeOf(meta, "content")) ?? [];
  if (!(Number(delay) > 0 && Number(delay) < LONGEST_LIMIT_S)) return;
  if (!address.trim()) yield failed(meta, "refresh-timed", 1);
  // Sending people on from an old address is an essential time limit.
  else if (MOVED.test(document.body?.textContent ?? "") || !isInListedLanguage(document.body ?? meta))
    yield cantTell(meta, "refresh-doubtful");
  else yield failed(meta, "redirect-late", 1);
}

/** @type {Check} */
export default function* ({ audit }) {
  const [meta] = all("meta[http-equiv=refresh i]");
  if (meta) yield* judgeRefresh(meta);
  yield* allCantTell(scriptsWith(/(\b(window|self|top|parent)\.|[^.\w])open\s*\(/), "window-code");
  yield* allCantTell(everywhere("select[onchange]"), "select-with-handler", optionFacts);
  if (!audit) return yield leftOut("the windows that the page opened");
  const [root, header, windows] = [document.documentElement, audit.headers.refresh, audit.windowsOpened];
  if (header) yield cantTell(root, "refresh-doubtful", { header });
  if (audit.isTop && windows > 0) yield failed(root, "windows-opened", 1, { windows });
}
