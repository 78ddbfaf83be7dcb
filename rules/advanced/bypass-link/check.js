import { judgeWayPast } from "#dom/bypass.js";
import { pagesInMenu, skipLinks } from "#dom/navigation.js";
import { isTopDocument } from "#dom/tree.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ audit }) {
  // The RGAA asks for one wherever a site has a menu, whatever other way leads past it.
  const count = audit && isTopDocument() ? pagesInMenu() : 0;
  if (count >= 2 && skipLinks().length === 0) yield failed(document.documentElement, "missing", 0.9, { count });
  else yield* judgeWayPast("link");
}
