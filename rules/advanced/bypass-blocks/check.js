import { hasNoWayPast, waysPast } from "#dom/bypass.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  const ways = waysPast();
  if (ways && hasNoWayPast(ways))
    yield failed(document.documentElement, "none", ways.count >= 4 ? 0.8 : 0.6, { count: ways.count });
}
