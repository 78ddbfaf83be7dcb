// What a page tells apart by colour, and what its look is made of.

import { colourOf } from "../dom/colour.js";
import { firstWordsOf } from "../dom/markup.js";
import { boxOf, styleOf } from "../dom/style.js";
import { all, groupBy } from "../dom/tree.js";
import { isRendered } from "../dom/visibility.js";
import { list, note } from "./listing.js";

/** Between the strongest and the weakest channel. Greys only stripe and shade. */
const MIN_HUE = 24;
const MAX_TOLD = 8;

/** Its own fill if that has a hue, else its ink if that has. @param {Element} element */
function hueOf(element) {
  const hasHue = (/** @type {string} */ colour) => {
    const { red, green, blue, alpha } = colourOf(colour);
    return alpha > 0 && Math.max(red, green, blue) - Math.min(red, green, blue) >= MIN_HUE;
  };
  return [styleOf(element).backgroundColor, styleOf(element).color].find(hasHue) ?? "";
}

/** Cells, items and marks: what stands in a series, where a colour may be a code. @param {Element} series */
const membersOf = (series) =>
  [
    ...series.querySelectorAll(series.matches("table") ? "td, td > :not(a, button)" : ":scope > *, :scope > * > span"),
  ].filter((one) => isRendered(one) && boxOf(one).width > 0);

/** One member of each colour. @param {Element} series */
const codesOf = (series) => groupBy(membersOf(series), hueOf).map(([first]) => first);

export function* listColours() {
  const coded = all("table, ul, ol, dl, p").filter((series) => codesOf(series).length > 1);
  const told = (/** @type {Element} */ one) => `${hueOf(one) || "–"} « ${firstWordsOf(one).slice(0, 30)} »`;
  yield list("colour-coded", coded, (series) => ({
    title: firstWordsOf(series.querySelector("caption") ?? series.previousElementSibling).slice(0, 80),
    colours: codesOf(series).slice(0, MAX_TOLD).map(told).join(" | "),
  }));

  // Pixels differ from run to run, so the styles in use stand for the page's pictures in the digest of an answer.
  const looks = all("body, body *")
    .filter(isRendered)
    .map((one) => {
      const { color, backgroundColor, borderBottomColor, display, position, order, flexDirection, fontSize } =
        styleOf(one);
      return [color, backgroundColor, borderBottomColor, display, position, order, flexDirection, fontSize].join();
    });
  const sheets = [...document.styleSheets].flatMap(({ href }) => href?.split("?")[0] ?? []);
  yield note("top-look", { styles: [...new Set(looks)].sort().join("\n"), sheets: sheets.join(" ") });
}
