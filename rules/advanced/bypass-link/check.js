import { judgeWayPast } from "#dom/bypass.js";
import { LINKS } from "#dom/controls.js";
import { pagesInMenu, skipLinks } from "#dom/navigation.js";
import { all, isTopDocument } from "#dom/tree.js";
import { isRendered } from "#dom/visibility.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ audit }) {
  // The RGAA asks for one wherever a site has a menu, whatever other way leads past it.
  const hasNone = Boolean(audit) && isTopDocument() && skipLinks().length === 0;
  const count = hasNone ? pagesInMenu() : 0;
  const found = count >= 2 ? [failed(document.documentElement, "missing", 0.9, { count })] : [...judgeWayPast("link")];
  yield* found;
  // Without a menu, there may be nothing to skip.
  if (hasNone && found.length === 0 && all(LINKS).some(isRendered)) yield cantTell(document.documentElement, "none");
}
