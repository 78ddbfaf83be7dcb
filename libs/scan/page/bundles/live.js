// What live regions say during the `before` steps, which run before our other scripts are in the page.

import { watchLiveRegions } from "../dom/live.js";

/** Globals of our isolated world, which last from one call to the next. */
const kept = /** @type {{ endLiveWatch?: ReturnType<typeof watchLiveRegions> }} */ (globalThis);

/** Since the last call in this document. */
export function announcements() {
  const said = kept.endLiveWatch?.() ?? [];
  kept.endLiveWatch = watchLiveRegions();
  return said;
}
