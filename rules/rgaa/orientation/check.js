import { cutsInText } from "#dom/clipping.js";
import { ownTextOf } from "#dom/markup.js";
import { styleOf } from "#dom/style.js";
import { holderOf } from "#dom/text.js";
import { all } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { allCantTell, cantTell, leftOut } from "#finding";
/** @import { Check } from "#finding" */

const CONTENT = "img, svg, video, canvas, input, select, button, a, iframe";

/** @param {Element} element */
function isTurned(element) {
  const { transform, rotate } = styleOf(element);
  return isRendered(element) && (rotate !== "none" || Math.abs(new DOMMatrix(transform).b) > 0.9);
}

/** What can be seen at this size. */
function view() {
  const cut = new Set([...cutsInText().values()].map(({ node }) => holderOf(node)));
  const seen = all("*").filter((element) => (ownTextOf(element) || element.matches(CONTENT)) && isSeen(element));
  return {
    content: seen.map((element) => [element.localName, cut.has(element), ownTextOf(element)]).join(),
    size: `${seen.map(ownTextOf).join("").length} characters`,
    turned: all("html, body, body > *, main").filter(isTurned),
  };
}

/** Kept from one stage to the next. @type {ReturnType<typeof view> | undefined} */
let landscape;

/** @type {Check} */
export default function* ({ stage }) {
  if (stage === "landscape") return void (landscape = view());
  if (!landscape) return yield leftOut("the page in landscape");
  const portrait = view();
  yield* allCantTell([...new Set([...landscape.turned, ...portrait.turned])], "turned");
  const measured = { portrait: portrait.size, landscape: landscape.size };
  if (portrait.content !== landscape.content) yield cantTell(document.documentElement, "orientation-differs", measured);
}
