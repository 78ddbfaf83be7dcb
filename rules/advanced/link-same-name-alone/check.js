import { judgeNamesakes, namesakes, namesakesInContext } from "#dom/links.js";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  const reported = new Set(namesakesInContext().map(({ element }) => element));
  for (const links of namesakes()) {
    const finding = judgeNamesakes(links);
    if (finding && !reported.has(finding.element)) yield finding;
  }
}
