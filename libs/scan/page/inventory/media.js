// Images, frames, and what plays or is drawn.

import { LINKS } from "../dom/controls.js";
import {
  IMAGE_KINDS,
  alternativeOf,
  captionOf,
  everyImage,
  figureLabelOf,
  imageFacts,
  isIgnoredImage,
} from "../dom/images.js";
import { attributeOf, declaredRole, everywhere, firstWordsOf } from "../dom/markup.js";
import { OFFERED_FRAMES, PLAYERS, frameFacts, mediaFacts } from "../dom/media.js";
import { boxOf } from "../dom/style.js";
import { all } from "../dom/tree.js";
import { isExposed, isSeen } from "../dom/visibility.js";
import { audited, count, list } from "./listing.js";

const MEDIA_FILE = /\.(mp[34]|m4[av]|og[gav]|wav|webm|avi|mov|mkv|flac|aac|wm[av]|mpe?g|m3u8|opus)([?#]|$)/i;
const PLAYER_WORDS = /youtu\.?be|vimeo|dailymotion|soundcloud|peertube|vid[eé]o|podcast|audio/i;
const LARGEST_PICTOGRAM_PX = 96;
/** The alternative of a canvas or an embedded image may be behind a link beside it. */
const MAY_BE_WORDED = "canvas, object, embed, [title], :has(img, [aria-label], [aria-labelledby], [title], use)";

/** Whether it would pass the tests of RGAA 1.1, were it informative. @param {Element} image */
const isNamedImage = (image) =>
  alternativeOf(image) &&
  !image.matches("[ismap], [role=none], [role=presentation], [aria-hidden=true] *, [aria-hidden=true]") &&
  (image.matches("img, area, input") || declaredRole(image) === "img");

/** @param {Element} image */
const mayBeWorded = (image) =>
  alternativeOf(image) ||
  firstWordsOf(image) ||
  (image.matches(MAY_BE_WORDED) && !(image.matches("svg") && isIgnoredImage(image)));

export function* listImages() {
  const images = audited(everyImage());
  const worded = images.filter(mayBeWorded);
  const uncaptioned = images.filter((image) => !captionOf(image));
  const tied = images.filter((image) => captionOf(image) && captionOf(image) === figureLabelOf(image));
  for (const [kind, selector] of IMAGE_KINDS) yield list(kind, everywhere(selector), imageFacts);
  yield list("images", images, imageFacts);
  yield list("image-map-on-server", everywhere("img[ismap]"));
  yield list("images-with-alternative", worded, imageFacts);
  yield list("images-uncaptioned", uncaptioned, imageFacts);
  yield count("images-not-shown-named", images.filter((image) => !isNamedImage(image)).length);
  yield count("images-not-shown-ignored", uncaptioned.filter((image) => !isIgnoredImage(image)).length);
  yield count("images-not-shown-captioned", images.length - tied.length);
}

/** A file to download, or a player that a script or a consent banner will put in place. @param {Element} element */
const offersMedia = (element) =>
  [...element.attributes].some(({ name, value }) => {
    if (/^(href|src)$/.test(name))
      return MEDIA_FILE.test(value) || (element.matches("iframe") && PLAYER_WORDS.test(value));
    if (!/^(data-|class$|videoid$|onclick$)/.test(name) || element.matches("i, a[href^=http]")) return false;
    return MEDIA_FILE.test(value) || PLAYER_WORDS.test(name + value.slice(0, 300));
  });

/** Or a sheet of them. @param {Element} svg */
function isPictogram(svg) {
  if (svg.querySelector("a, [tabindex], [onclick], [onmouseover]")) return false;
  const written = (/** @type {string} */ name) => Number(attributeOf(svg, name).replace(/px$/, "") || NaN);
  const size = Math.max(boxOf(svg).width || written("width"), boxOf(svg).height || written("height"));
  const isSheet = !svg.querySelector(":scope > :not(symbol, defs, title, desc, style)");
  return size <= LARGEST_PICTOGRAM_PX || isSheet || svg.closest(`${LINKS}, button`);
}

export function* listMedia() {
  const concealed = everywhere("iframe, frame").filter((frame) => !isExposed(frame) || !isSeen(frame));
  yield list("frames", everywhere(OFFERED_FRAMES), frameFacts);
  yield list("frames-titled", everywhere(`${OFFERED_FRAMES}[title]`), frameFacts);
  yield list("frames-concealed", concealed);
  yield count("live-frames", audited(all("iframe, frame")).length);

  const plugins = everywhere("object, embed, applet").filter(
    (one) => !attributeOf(one, "type").startsWith("image/") || /svg/.test(one.outerHTML.slice(0, 1000)),
  );
  const sounding = [...everywhere(PLAYERS), ...plugins];
  const animated = everywhere("canvas, svg:has(animate, animateMotion, animateTransform, set)");
  const offered = everywhere(":not(meta, link, script, source, track, html, body)").filter(offersMedia);
  const drawings = everywhere("svg:not(svg svg)").filter((svg) => !isPictogram(svg));
  yield count("plugins", audited(plugins).length);
  yield list("sound-sources", sounding, mediaFacts);
  yield list("timed-media", [...new Set([...sounding, ...animated, ...offered])], mediaFacts);
  yield list("untimed-media", [...plugins, ...everywhere("canvas"), ...drawings], mediaFacts);
}
