// Where the elements of findings are: on the page, and in the file that it was served from.

import { inOneLook } from "../dom/look.js";
import { positionOf, singleTexts } from "../dom/position.js";
import { pairWith } from "../dom/served.js";
import { headings, landmarkOf, quoting } from "../dom/surroundings.js";
import { pathOf, within } from "../dom/tree.js";
import { isExcluded, namedAs } from "../elements.js";

/** The address that the document came from, whatever a router has made of it since. */
export const servedFrom = () => performance.getEntriesByType("navigation")[0]?.name ?? "";

/** The paths of the style sheets and scripts that its own server did not give. */
export const missingFiles = () =>
  /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"))
    .filter(({ name, responseStatus }) => responseStatus >= 400 && name.startsWith(`${location.origin}/`))
    .map(({ name }) => new URL(name).pathname)
    .filter((path) => /\.(css|m?js)$/.test(path));

/** @param {string} css */
function isCss(css) {
  try {
    return document.createDocumentFragment().querySelector(css) === null;
  } catch {
    return false;
  }
}

/**
 * @param {string[][]} selectors
 * @param {string[]} components CSS, of which each element is told those that it lies in.
 * @param {boolean} wantsTexts
 */
export function placesOf(selectors, components, wantsTexts) {
  return inOneLook(() => {
    const { textOf, textNear } = quoting(isExcluded);
    /** @param {Element} element */
    const contextOf = (element) => {
      // A finding on the page as a whole has nothing around it.
      if (element.matches("html, body, head *")) return {};
      const heading = headings().get(element);
      return { landmark: landmarkOf(element), heading: heading && textOf(heading), text: textNear(element) };
    };
    const valid = components.filter(isCss);
    /** @param {Element | null} element */
    const placeOf = (element) =>
      element && {
        context: contextOf(element),
        position: element.isConnected ? positionOf(element) : null,
        components: valid.filter((css) => within(element, css)),
      };
    return {
      places: selectors.map(namedAs).map(placeOf),
      texts: wantsTexts ? singleTexts() : [],
      notCss: components.filter((css) => !valid.includes(css)),
    };
  });
}

/** Paths by which the page's own scripts find the same elements; empty for one that has gone. @param {string[][]} selectors */
export const presentPaths = (selectors) =>
  selectors.map(namedAs).map((element) => (element?.isConnected ? pathOf(element) : []));

/** @param {string[][]} selectors @param {string} marked */
export function offsetsInFile(selectors, marked) {
  return inOneLook(() => {
    const offsetOf = pairWith(marked);
    return selectors.map(namedAs).map((element) => element && offsetOf(element));
  });
}

/** The element, if the colour of its text is its own `color`: not an SVG's fill, a placeholder's or a slot's. @param {string[]} selector */
export function colouredElement(selector) {
  const element = namedAs(selector);
  const isPlain = element instanceof HTMLElement && !element.shadowRoot && !element.matches(":placeholder-shown");
  return isPlain && element.isConnected ? element : null;
}
