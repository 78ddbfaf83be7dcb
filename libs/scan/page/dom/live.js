// Live regions, and what they would have a screen reader say.

import { all, roots, within } from "./tree.js";
import { isExposed } from "./visibility.js";
import { tidy } from "./words.js";

const REGIONS = "[aria-live], [role~=status i], [role~=alert i], [role~=log i], output";
const WHOLE = "[aria-atomic=true i], :is([role~=status i], [role~=alert i], output):not([aria-atomic=false i])";
const MAX_KEPT = 50;

/** The nearest region decides, so that one which is off keeps its content silent. @param {Element} element */
export function liveRegionOf(element) {
  const region = within(element, REGIONS);
  return region?.matches("[aria-live=off i], [aria-live='']") ? null : region;
}

/** @param {HTMLElement} region */
const spokenText = (region) =>
  isExposed(region) ? tidy(region.innerText ?? region.textContent) || tidy(region.shadowRoot?.textContent) : "";

/** Gives the function that ends the watch, and tells what was said since it began. */
export function watchLiveRegions() {
  const look = () =>
    new Map(
      all(REGIONS)
        .filter(liveRegionOf)
        .map((region) => [region, spokenText(region)]),
    );
  /** @type {{ text: string, isAssertive: boolean }[]} */
  const said = [];
  let known = look();
  const compare = () => {
    const now = look();
    for (const [region, text] of now) {
      const before = known.get(region);
      // Of the regions that come with their text, screen readers only say an alert.
      const isHeard = before !== undefined || region.matches("[role~=alert i]");
      if (!text || text === before || !isHeard || said.length >= MAX_KEPT) continue;
      const added = before && text.startsWith(before) && !region.matches(WHOLE) ? text.slice(before.length) : text;
      const isAssertive = region.matches("[aria-live=assertive i], [role~=alert i]:not([aria-live=polite i])");
      said.push({ text: tidy(added).slice(0, 500).toWellFormed(), isAssertive });
    }
    known = now;
  };
  // A message may be gone again before anyone asks.
  const observer = new MutationObserver(compare);
  for (const root of roots()) observer.observe(root, { subtree: true, childList: true, characterData: true });
  return () => {
    observer.disconnect();
    compare();
    return said;
  };
}
