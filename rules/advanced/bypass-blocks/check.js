import { hasNoWayPast, waysPast } from "#dom/bypass.js";
import { BUTTONS } from "#dom/controls.js";
import { everywhere } from "#dom/markup.js";
import { ZONES, pagesInMenu, skipLinks } from "#dom/navigation.js";
import { HEADINGS } from "#dom/text.js";
import { isTopDocument } from "#dom/tree.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const ANY_WAY = `${ZONES}, ${HEADINGS}, ${BUTTONS}, summary, a[href*='#'], iframe, frame`;

/** @type {Check} */
export default function* ({ audit }) {
  // The RGAA asks for a way to each zone wherever a site has a menu, however short the menu or the content.
  const count = audit && isTopDocument() ? pagesInMenu() : 0;
  if (count >= 2 && everywhere(ANY_WAY).length + skipLinks().length === 0)
    yield failed(document.documentElement, "none", 0.9, { count });
  const ways = waysPast();
  if (!ways || !hasNoWayPast(ways)) return;
  const isSure = ways.count >= 4 && !ways.doubts.heading && !ways.doubts.link;
  yield failed(document.documentElement, "none", isSure ? 0.8 : 0.6, { count: ways.count });
}
