import { hasStopControl, unlessStoppable } from "#dom/media.js";
import { wordCountOf } from "#dom/prose.js";
import { boxOf } from "#dom/style.js";
import { textOf } from "#dom/text.js";
import { all, within } from "#dom/tree.js";
import { isSeen } from "#dom/visibility.js";
import { excerpt, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const { effect, playState } of document.getAnimations()) {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) continue;
    const { target } = effect;
    if (!target || effect.getComputedTiming().iterations !== Infinity || wordCountOf(textOf(target)) < 2) continue;
    if (wordsOf(textOf(target)).length === 0) continue;
    // A sign that something is loading is essential, and ends by itself.
    if (
      within(
        target,
        "[aria-busy=true], [role=progressbar], [role=status], [class*=load i], [class*=spin i], [class*=skeleton i]",
      )
    )
      continue;
    const frames = effect.getKeyframes();
    const blinks = frames.some(({ opacity, visibility }) => opacity === "0" || visibility === "hidden");
    const far = /-?\b([3-9]\d|\d{3,})(\.\d+)?(%|px|vw)/;
    const travels = frames.some((frame) =>
      far.test(["transform", "translate", "left", "right", "top", "marginLeft"].map((name) => frame[name]).join()),
    );
    if ((blinks || travels) && boxOf(target).width > 0 && isSeen(target) && !hasStopControl()) {
      const text = excerpt(textOf(target));
      yield failed(target, travels ? "moves" : "blinks", unlessStoppable(target, 0.78), { text });
    }
  }
  for (const video of /** @type {HTMLVideoElement[]} */ (all("video[loop]:not([controls])"))) {
    if (!video.paused && video.muted && isSeen(video) && !hasStopControl())
      yield failed(video, "video", unlessStoppable(video, 0.7));
  }
}
