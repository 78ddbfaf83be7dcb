import { view } from "#dom/content.js";
import { allCantTell, cantTell, leftOut } from "#finding";
/** @import { Check } from "#finding" */

/** Kept from one stage to the next. @type {ReturnType<typeof view> | undefined} */
let landscape;

/** @type {Check} */
export default function* ({ stage }) {
  if (stage === "landscape") return void (landscape = view());
  if (!landscape) return yield leftOut("the page in landscape");
  const portrait = view();
  yield* allCantTell([...new Set([...landscape.turned, ...portrait.turned])], "turned");
  const measured = { portrait: portrait.characters, landscape: landscape.characters };
  if (portrait.content !== landscape.content) yield cantTell(document.documentElement, "orientation-differs", measured);
}
