// Waiting, and skipping the wait.

/** Timers do not fire where scripts are sandboxed away. @param {number} ms */
export const pause = (ms) =>
  new Promise((resolve) => AbortSignal.timeout(ms).addEventListener("abort", () => resolve(null)));

/** Jumps to the end of every transition, to see what a user would see a moment later. @param {Element} [near] */
export const finishAnimations = (near) => {
  for (const root of new Set([document, /** @type {ShadowRoot} */ (near?.getRootNode() ?? document)])) {
    for (const animation of root.getAnimations?.() ?? []) {
      const isFinite = Number.isFinite(animation.effect?.getComputedTiming().endTime);
      if (isFinite && animation.playState === "running" && animation.playbackRate !== 0) animation.finish();
    }
  }
};

/** @param {number} ms */
export async function settle(ms) {
  await pause(ms);
  finishAnimations();
}
