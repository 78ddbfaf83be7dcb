// What live regions say during the `before` steps, which run before our other scripts are in the page.

import { hearTimers, rest } from "../act/time.js";
import { watchLiveRegions } from "../dom/live.js";

/** Globals of our isolated world, which last from one call to the next. */
const kept = /** @type {{ endLiveWatch?: ReturnType<typeof watchLiveRegions>, rest?: typeof rest }} */ (
  /** @type {any} */ (globalThis)[Symbol.for("a11yfarm live")] ??= {}
);

export const ownDocument = () => document;

/** Since the last call in this document. */
export async function announcements() {
  if (!kept.rest) hearTimers();
  kept.rest ??= rest;
  // Libraries put an announcement off, for screen readers to notice it.
  await kept.rest(1000, false);
  const said = kept.endLiveWatch?.() ?? [];
  kept.endLiveWatch = watchLiveRegions();
  return said;
}
