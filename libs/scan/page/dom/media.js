// Players and frames, the sound that starts by itself, and the controls that may stop it.

import { failed } from "../finding.js";
import { UNPROVEN, isInListedLanguage } from "./language.js";
import { once } from "./look.js";
import { attributeOf, firstWordsOf } from "./markup.js";
import { nameOf } from "./name.js";
import { boxOf } from "./style.js";
import { all, holds, referenced } from "./tree.js";
import { isExposed, isRendered, isSeen } from "./visibility.js";
import { eventualNameOf } from "./wording.js";
import { wordsOf } from "./words.js";

const STOPPING_WORDS =
  /\b(pause|stop|mute|unmute|play|sound|volume|arreter|arret|stopper|couper|muet|sourdine|lecture|le son|suspendre)\b/;

/** What may stop, hide or calm something, and as well do something else. */
const CALMING_WORDS = /\b(animations?|motion|mouvements?|freeze|halt|figer|ticker|defilement|music|musique|audio)\b/;
const NEARBY_PX = 64;

const pageControls = once(() =>
  all(
    `button, [role=button], [role=switch], [role=checkbox], input:is([type=button], [type=checkbox], [type=image]),
    a:is([href='#'], [href^='javascript:'], [onclick])`,
  ).filter(isExposed),
);

/** @param {Element} control */
const wordsOn = (control) => wordsOf(nameOf(control)).join(" ");

export const hasStopControl = once(() =>
  pageControls().some((control) => STOPPING_WORDS.test(wordsOn(control)) && isSeen(control)),
);

/** Whether a control may stop it, though no name that we can read says so. @param {Element} moving */
function mayBeStopped(moving) {
  const { top, bottom, height } = boxOf(moving);
  // What scrolls sideways has no fixed left or right.
  const isNear = (/** @type {DOMRect} */ box) => box.top < bottom + NEARBY_PX && box.bottom > top - NEARBY_PX;
  return pageControls().some(
    (control) =>
      !isInListedLanguage(control) ||
      /^[⏯⏸⏹🔇🔊]/u.test(nameOf(control)) ||
      [STOPPING_WORDS, CALMING_WORDS].some((words) => words.test(wordsOn(control))) ||
      referenced(control, "aria-controls").some((controlled) => holds(controlled, moving)) ||
      (height > 0 && isNear(boxOf(control))),
  );
}

/** The confidence of a finding that nothing stops it. @param {Element} moving @param {number} confidence */
export const unlessStoppable = (moving, confidence) =>
  mayBeStopped(moving) ? Math.min(confidence, UNPROVEN) : confidence;

/** @param {HTMLMediaElement} media @returns {number} Infinite for a loop or a stream. */
function secondsPlayed(media) {
  const [, from, to] = media.currentSrc.match(/#(?:.*&)?t=(?:npt:)?([\d:.]*)(?:,([\d:.]+))?/) ?? [];
  const seconds = (/** @type {string} */ clock) => clock.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  if (media.loop && !to) return Infinity;
  return Math.min(to ? seconds(to) : Infinity, media.duration) - seconds(from ?? "");
}

/** Whether it has a sound track, or null when that cannot be known. @param {HTMLMediaElement} media */
function hasSoundTrack(media) {
  const { webkitAudioDecodedByteCount: sound, webkitVideoDecodedByteCount: picture } = /** @type {any} */ (media);
  if (media instanceof HTMLAudioElement || sound > 0) return true;
  return picture > 0 && media.readyState >= media.HAVE_FUTURE_DATA ? false : null;
}

export const soundsAtLoad = once(() =>
  /** @type {HTMLMediaElement[]} */ (all("audio, video")).flatMap((media) => {
    // This browser may hold back what a visitor's would play, so the attribute counts unless a script has paused it.
    const starts = !media.paused || (media.autoplay && (media.played.length === 0 || media.ended));
    const [seconds, track] = [secondsPlayed(media), hasSoundTrack(media)];
    if (!starts || media.muted || media.volume === 0 || !(seconds > 3) || track === false) return [];
    const canBeStopped = (media.controls && isExposed(media) && isSeen(media)) || hasStopControl();
    // A video's sound track may be silence.
    const confidence = media instanceof HTMLAudioElement ? 0.92 : track ? 0.8 : 0.55;
    const sure = canBeStopped ? confidence : unlessStoppable(media, confidence);
    const measured = { seconds: Number.isFinite(seconds) ? Math.round(seconds) : "∞" };
    return { canBeStopped, finding: failed(media, "plays", sure, measured) };
  }),
);

export const PLAYERS = "video, audio, bgsound";

/** @param {Element} media */
export const mediaFacts = (media) => ({
  name: eventualNameOf(media),
  src: (attributeOf(media, "src") || media.querySelector("source")?.getAttribute("src"))?.split(/[?#]/)[0],
  controls: media.hasAttribute("controls"),
  autoplay: media.hasAttribute("autoplay"),
  tracks: [...media.querySelectorAll("track")].map((track) => `${track.kind} ${track.srclang}`).join(", "),
  context: firstWordsOf(media.parentElement),
});

export const OFFERED_FRAMES = ":is(iframe, frame):not([aria-hidden=true])";

/** @param {Element} frame */
export const frameFacts = (frame) => ({
  title: attributeOf(frame, "title"),
  src: attributeOf(frame, "src").split(/[?#]/)[0],
  hidden: !isRendered(frame),
});
