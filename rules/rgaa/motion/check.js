import { firstWordsOf, textFacts } from "#dom/markup.js";
import { all, roots } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { allCantTell, allFail } from "#finding";
/** @import { Check } from "#finding" */

const LONGEST_MOTION_MS = 5000;
/** Three flashes a second. */
const SHORTEST_CYCLE_MS = 334;

/** @type {Check} */
export default function* () {
  const [lasting, rapid] = [new Set(), new Set()];
  for (const { effect, playState } of roots().flatMap((root) => root.getAnimations())) {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) continue;
    const { endTime, duration } = effect.getComputedTiming();
    if (Number(endTime) <= LONGEST_MOTION_MS || !isRendered(effect.target)) continue;
    lasting.add(effect.target);
    if (Number(duration) < SHORTEST_CYCLE_MS) rapid.add(effect.target);
  }
  yield* allCantTell([...lasting], "animation-lasting");
  yield* allCantTell([...rapid], "animation-rapid");
  const endless = all("marquee:not([loop], [scrollamount='0'], [behavior=slide])");
  yield* allFail(endless.filter(firstWordsOf).filter(isSeen), "marquee", textFacts);
}
