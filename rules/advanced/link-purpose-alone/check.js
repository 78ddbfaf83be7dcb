import { byWordList } from "#dom/language.js";
import { namedLinks, vagueLinks } from "#dom/links.js";
import { nameOf } from "#dom/name.js";
import { faultOfName, tellsSomething } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const { link, inContext, name, mayBeSubject } of vagueLinks()) {
    const confidence = mayBeSubject || tellsSomething(link.title) ? 0.6 : 0.9;
    if (inContext < 0.5) yield failed(link, "needsContext", confidence, { name });
  }
  for (const link of namedLinks()) {
    const name = nameOf(link);
    const refersBack =
      /^(this|that|these|ce|cet|cette|ces) \p{Ll}+$/u.test(name) &&
      !/ (week|month|year|semaine|mois|année|soir)$/.test(name);
    if (refersBack && !faultOfName(name)) yield failed(link, "needsContext", byWordList(link, 0.7), { name });
  }
}
