// Sound and motion that start by themselves.
/* global defineRule, perRun, all, within, boxOf, isExposed, isSeen, nameOf, textOf, excerpt, wordsOf */

const STOPPING_WORDS =
  /\b(pause|stop|mute|unmute|play|sound|volume|arreter|arret|stopper|couper|muet|sourdine|lecture|le son|suspendre)\b/;

const hasStopControl = perRun(() =>
  all(
    "button, [role=button], [role=switch], input:is([type=button], [type=checkbox]), a:is([href='#'], [onclick])",
  ).some((control) => isExposed(control) && STOPPING_WORDS.test(wordsOf(nameOf(control)).join(" ")) && isSeen(control)),
);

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

const soundsAtLoad = perRun(() =>
  /** @type {HTMLMediaElement[]} */ (all("audio, video")).flatMap((media) => {
    // This browser may hold back what a visitor's would play, so the attribute counts unless a script has paused it.
    const starts = !media.paused || (media.autoplay && (media.played.length === 0 || media.ended));
    const [seconds, track] = [secondsPlayed(media), hasSoundTrack(media)];
    if (!starts || media.muted || media.volume === 0 || !(seconds > 3) || track === false) return [];
    const canBeStopped = (media.controls && isExposed(media) && isSeen(media)) || hasStopControl();
    // A video's sound track may be silence.
    const confidence = media instanceof HTMLAudioElement ? 0.92 : track ? 0.8 : 0.55;
    return [
      { media, canBeStopped, data: { confidence, seconds: Number.isFinite(seconds) ? Math.round(seconds) : "∞" } },
    ];
  }),
);

defineRule(
  "audio-autoplay",
  function* () {
    for (const { media, canBeStopped, data } of soundsAtLoad())
      if (!canBeStopped) yield [media, { key: "plays", ...data }];
  },
  { preload: true },
);

defineRule(
  "audio-autoplay-with-control",
  function* () {
    for (const { media, canBeStopped, data } of soundsAtLoad())
      if (canBeStopped) yield [media, { key: "plays", ...data }];
  },
  { preload: true },
);

defineRule("endless-motion", function* () {
  for (const { effect, playState } of document.getAnimations()) {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) continue;
    const { target } = effect;
    if (!target || effect.getComputedTiming().iterations !== Infinity || wordsOf(textOf(target)).length < 2) continue;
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
      yield [target, { key: travels ? "moves" : "blinks", confidence: 0.78, text: excerpt(textOf(target)) }];
    }
  }
  for (const video of /** @type {HTMLVideoElement[]} */ (all("video[loop]:not([controls])"))) {
    if (!video.paused && video.muted && isSeen(video) && !hasStopControl())
      yield [video, { key: "video", confidence: 0.7 }];
  }
});
