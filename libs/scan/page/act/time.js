// Waiting for the page, and skipping the wait.

import { ANY_CHANGE, roots } from "../dom/tree.js";

/** A longer animation is content that moves, not a transition. */
const LONGEST_TRANSITION_MS = 5000;
/** Beyond its longest timer, for a page that never comes to rest. */
const GRACE_MS = 1000;

/** Timers do not fire where scripts are sandboxed away. @param {number} ms */
export const pause = (ms) =>
  new Promise((resolve) => AbortSignal.timeout(ms).addEventListener("abort", () => resolve(null)));

/** @param {Iterable<Document | ShadowRoot>} within */
const runningIn = (within) =>
  [...within]
    .flatMap((root) => root.getAnimations?.() ?? [])
    .filter((animation) => animation.playState === "running" && animation.playbackRate !== 0);

/** @param {Iterable<Document | ShadowRoot>} within */
export function finishIn(within) {
  for (const animation of runningIn(within)) {
    const end = animation.effect?.getComputedTiming().endTime;
    if (typeof end === "number" && end <= LONGEST_TRANSITION_MS) animation.finish();
  }
}

/** Jumps to the end of every transition, to see what a user would see a moment later. @param {Element} [near] */
export function finishAnimations(near) {
  const own = /** @type {ShadowRoot} */ (near?.getRootNode() ?? document);
  finishIn(new Set([document, own, near?.shadowRoot ?? document]));
}

/** @type {Map<Animation, number>} */
const frozen = new Map();

/** Stops what moves by itself, so that two screenshots can be compared. */
export function freeze(within = roots()) {
  for (const animation of runningIn(within).filter(({ timeline }) => timeline === document.timeline)) {
    frozen.set(animation, animation.playbackRate);
    animation.playbackRate = 0;
  }
}

export function thaw() {
  for (const [animation, rate] of frozen) animation.playbackRate = rate;
  frozen.clear();
}

/** The delay of each pending timer of the page, as `timers.js` tells them. @type {Map<string, number>} */
const timers = new Map();
let timersSet = 0;

/** @param {Event} event */
function noteTimer(event) {
  const [timer, delay] = String(/** @type {CustomEvent} */ (event).detail).split(" ");
  if (delay === "") return void timers.delete(timer);
  timers.set(timer, Number(delay));
  timersSet += 1;
}

export const hearTimers = () => addEventListener("a11yfarm-timer", noteTimer);

/** Rises whenever the page puts something off. */
export const timerCount = () => timersSet;

/** The nodes and the delays that have outlasted a wait: they go on by themselves. @type {Set<Node | number>} */
const endless = new Set();
/** After this many such waits, the page changes ever new nodes, and only its timers are waited for. */
const MAX_VAIN_WAITS = 3;
let vainWaits = 0;

/** A frame that is out of sight, or has no scripts, is not drawn. */
let isDrawn = window === window.top;

/** Resolves once the page has run the tasks that were waiting, such as a framework's render. */
export const idle = () => Promise.race([scheduler.postTask(() => {}, { priority: "background" }), pause(100)]);

export async function nextFrame() {
  const drawn = new Promise((resolve) => requestAnimationFrame(() => resolve(true)));
  isDrawn = Boolean(await Promise.race([drawn, pause(isDrawn ? 1000 : 50)]));
  await idle();
}

/**
 * Waits until the page has reacted: a frame in which nothing changes, with no timer pending.
 * @param {number} longestTimer In milliseconds. A longer one is not waited for.
 * @param {boolean} awaitsStyles Whether to wait for a script that animates, too.
 */
export async function rest(longestTimer, awaitsStyles = true) {
  const deadline = performance.now() + longestTimer + GRACE_MS;
  /** @type {Set<Node>} */
  const changed = new Set();
  const observer = new MutationObserver((records) => records.forEach(({ target }) => changed.add(target)));
  const watched = roots();
  for (const root of watched) observer.observe(root, awaitsStyles ? ANY_CHANGE : { subtree: true, childList: true });
  // One slow frame says nothing of what goes on for ever.
  for (let frames = 1; ; frames += 1) {
    changed.clear();
    finishIn(watched);
    const due = [...timers.values()];
    await nextFrame();
    const delays = [...due, ...timers.values()].filter((delay) => delay <= longestTimer);
    const pending = [...(vainWaits < MAX_VAIN_WAITS ? changed : []), ...delays].filter((one) => !endless.has(one));
    if (pending.length === 0) break;
    if (performance.now() > deadline && frames >= 4) {
      for (const one of pending) endless.add(one);
      vainWaits += 1;
      break;
    }
  }
  observer.disconnect();
  finishIn(watched);
}

/** Resolves once they have loaded or failed, or after `ms`. @param {HTMLImageElement[]} images @param {number} ms */
export const awaitImages = (images, ms) =>
  Promise.race([Promise.allSettled(images.filter((one) => !one.complete).map((one) => one.decode())), pause(ms)]);
