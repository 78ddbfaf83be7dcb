import { everywhere } from "#dom/markup.js";
import { PLAYERS, mediaFacts } from "#dom/media.js";
import { allCantTell, cantTell } from "#finding";
/** @import { Check } from "#finding" */

const SUSPECTS = {
  "video-without-captions": "video:not(:has(track))",
  "track-not-captions": "video:has(track):not(:has(track[kind=captions]))",
  "video-without-description": "video:not(:has(track[kind=descriptions]))",
  "player-without-controls": ":is(video, audio):not([controls])",
  "sound-autoplay": ":is(video, audio)[autoplay]:not([muted], [controls]), bgsound",
};

/** @type {Check} */
export default function* () {
  for (const [key, selector] of Object.entries(SUSPECTS)) yield* allCantTell(everywhere(selector), key, mediaFacts);
  for (const player of everywhere(PLAYERS)) {
    const around = player.parentElement?.parentElement?.textContent ?? "";
    if (!/transcri|verbatim|audiodescri/i.test(around))
      yield cantTell(player, "player-without-transcript", mediaFacts(player));
  }
}
