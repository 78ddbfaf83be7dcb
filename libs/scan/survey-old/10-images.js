/* global SURVEY_BUTTON, SURVEY_LINK, surveyAriaName, surveyAttr, surveyClosest, surveyContent, surveyExposed,
   surveyLabelledBy, surveyName, surveyRole, surveySeen, surveyShown, surveySplit, surveyTidy */
/* exported surveyImages, surveyFrames, surveyMedia */

const SURVEY_PICTURE_FILE = /\.(png|jpe?g|gif|svg|webp|avif|bmp)([?#]|$)/i;
const SURVEY_MEDIA_FILE = /\.(mp[34]|m4[av]|og[gav]|wav|webm|avi|mov|mkv|flac|aac|wm[av]|mpe?g|m3u8|opus)([?#]|$)/i;
const SURVEY_PICTOGRAM_PX = 96;
const SURVEY_PLAYER = /youtu\.?be|vimeo|dailymotion|soundcloud|peertube|vid[eé]o|podcast|audio/i;

/** The text alternative, from the sources that the RGAA accepts for this kind of image. @param {Element} image */
function surveyAlternative(image) {
  if (image.matches("area")) return surveyAttr(image, "aria-label") || surveyAttr(image, "alt");
  const own = image.matches("svg")
    ? surveyTidy(image.querySelector(":scope > title")?.textContent)
    : (image.matches("img, input") && surveyAttr(image, "alt")) ||
      (image.matches("img, input, object, embed") && surveyAttr(image, "title"));
  return surveyAriaName(image) || own || "";
}

/** Whether an image would pass the tests of 1.2, were it decorative. @param {Element} image */
function surveyIgnored(image) {
  const labelling = "[title], [aria-label], [aria-labelledby]";
  if (image.matches(labelling)) return false;
  if (image.matches("img, area")) return image.matches("[alt=''], [aria-hidden=true], [role=presentation], [role=none]");
  const used = [...image.querySelectorAll("use")].map(({ href }) =>
    href.baseVal.startsWith("#") ? document.getElementById(href.baseVal.slice(1)) : null,
  );
  const silent = (/** @type {Element | null} */ part) =>
    part && !surveyTidy(part.textContent) && !part.querySelector(labelling);
  return image.matches("[aria-hidden=true]") && [image, ...used].every(silent);
}

/** @param {SurveyScope} scope */
function surveyImages({ find, list, count }) {
  const kinds = {
    img: find("img, [role~=img]:not(svg, canvas, object, embed)"),
    area: find("area"),
    "image-button": find("input[type=image]"),
    svg: find("svg:not(svg svg)"),
    object: find("object"),
    embed: find("embed"),
    canvas: find("canvas"),
  };
  const control = (/** @type {Element} */ image) => image.parentElement?.closest(`${SURVEY_LINK}, ${SURVEY_BUTTON}`);
  const caption = (/** @type {Element} */ image) =>
    surveyTidy(image.closest("figure")?.querySelector(":scope > figcaption")?.textContent);
  /** @param {Element} image */
  const facts = (image) => ({
    alternative: surveyAlternative(image),
    ignored: surveyIgnored(image),
    hidden: !surveyShown(image),
    caption: caption(image),
    description: surveyLabelledBy(image, "aria-describedby"),
    in: control(image)?.localName,
    context: surveyTidy(image.parentElement?.textContent?.slice(0, 2000)),
  });
  for (const [kind, images] of Object.entries(kinds)) list(kind, images, facts, 150);
  const images = Object.values(kinds).flat();
  list("images", images, facts, 150);
  list("image-map-on-server", find("img[ismap]"));

  const [named, unnamed] = surveySplit(images, surveyAlternative);
  // The alternative of a canvas or an embedded image may be behind a link beside it.
  const mayBeWorded = "canvas, object, embed, [title], :has(img, [aria-label], [aria-labelledby], [title], use)";
  const worded = images.filter(
    (image) => surveyAlternative(image) || surveyTidy(image.textContent) || image.matches(mayBeWorded),
  );
  list("images-with-alternative", worded, facts, 150);
  const odd = named.filter((image) => {
    const text = surveyAlternative(image);
    return SURVEY_PICTURE_FILE.test(text) || /^(image|img|photo|picture|icon|icône|\W+)\s?\d*$/i.test(text);
  });
  list("alternative-odd", odd, facts);
  list("alternative-long", named.filter((image) => surveyAlternative(image).length > 80), facts);
  list("captcha", images.filter((image) => /captcha/i.test(image.outerHTML.slice(0, 1000))), facts);

  // An image in a link or a button is that control's label, or adorns it; a parent image speaks for its parts.
  const bare = unnamed.filter(
    (image) =>
      surveyExposed(image) &&
      !/^(none|presentation)$/.test(surveyRole(image)) &&
      !surveyClosest(image.parentElement, "[role~=img]"),
  );
  const [inControl, alone] = surveySplit(bare, control);
  const lacksAlt = (/** @type {Element} */ image) => image.matches("img:not([alt])");
  const [spacers, pictures] = surveySplit(alone.filter(lacksAlt), (image) => {
    const { width, height } = image.getBoundingClientRect();
    return Math.min(width, height) <= 2;
  });
  const declared = alone.filter((image) => surveyRole(image) === "img" && !image.matches("img, [title]"));
  const [vectors, others] = surveySplit(declared, (image) => image.matches("svg"));
  const plain = others.filter((image) => !image.matches("canvas, object, embed"));
  list("img-unnamed", [...pictures, ...plain], facts);
  list("svg-unnamed", vectors.filter((image) => !surveyTidy(image.textContent)), facts);
  const [pixels, unloaded] = surveySplit(spacers, (image) => image instanceof HTMLImageElement && image.naturalWidth);
  list("spacer-not-ignored", pixels, facts);
  list("img-undeclared", [...unloaded, ...inControl.filter(lacksAlt)], facts);
  list("image-button-unnamed", bare.filter((image) => image.matches("input")), facts);
  const mapped = (/** @type {Element} */ area) =>
    find("img[usemap]").some(
      (image) => surveyExposed(image) && surveyAttr(image, "usemap") === `#${area.closest("map")?.name}`,
    );
  list("area-unnamed", unnamed.filter((image) => image.matches("area[href]:not([aria-hidden=true])") && mapped(image)));
  list("svg-undeclared", kinds.svg.filter((svg) => surveyExposed(svg) && surveyRole(svg) !== "img"), facts);
  list("canvas-undeclared", alone.filter((image) => image.matches("canvas") && !surveyContent(image)), facts);
  list("empty-alt-but-named", named.filter((image) => image.matches("img[alt='']") && surveyExposed(image)), facts);

  const complete = (/** @type {Element} */ image) =>
    surveyAlternative(image) &&
    !image.matches("[ismap], [role=none], [role=presentation], [aria-hidden=true] *, [aria-hidden=true]") &&
    (image.matches("img, area, input") || surveyRole(image) === "img");
  count("images-not-shown-named", images.filter((image) => !complete(image)).length);
  const uncaptioned = images.filter((image) => !caption(image) || image.closest("figcaption"));
  list("images-uncaptioned", uncaptioned, facts, 150);
  count("images-not-shown-ignored", uncaptioned.filter((image) => !surveyIgnored(image)).length);

  const tied = (/** @type {Element} */ image) => image.closest("figure")?.matches("[role=figure], [role=group]");
  const label = (/** @type {Element} */ image) => surveyAttr(image.closest("figure") ?? image, "aria-label");
  const loose = images.filter((image) => !(caption(image) && tied(image) && label(image) === caption(image)));
  const [untied, doubtful] = surveySplit(
    loose.filter((image) => caption(image) && !image.closest("figcaption")),
    (image) => image.matches("img") && surveyExposed(image) && surveyAlternative(image) && !(tied(image) && label(image)),
  );
  count("images-not-shown-captioned", loose.length);
  list("caption-untied", untied, facts);
  list("caption-doubtful", doubtful, facts);
}

/** @param {SurveyScope} scope */
function surveyFrames({ find, list, count }) {
  const every = find("iframe, frame");
  const frames = every.filter((frame) => !frame.matches("[aria-hidden=true]"));
  const facts = (/** @type {Element} */ frame) => ({ title: surveyAttr(frame, "title"), hidden: !surveyShown(frame) });
  count("live-frames", every.filter((frame) => frame.ownerDocument === document).length);
  list("frames", frames, facts);
  list("frames-concealed", every.filter((frame) => !surveyExposed(frame) || !surveySeen(frame)), undefined, 500);
  const [titled, untitled] = surveySplit(frames, (frame) => frame.hasAttribute("title"));
  const [exposed, hidden] = surveySplit(untitled, surveyExposed);
  list("frames-titled", titled, facts);
  list("frame-untitled", exposed, facts);
  list("hidden-frame-untitled", hidden, facts);
  list("frame-title-empty", titled.filter((frame) => !surveyAttr(frame, "title")), facts);
}

/** @param {SurveyScope} scope */
function surveyMedia({ all, find, list, count }) {
  const plugins = find("object, embed, applet").filter(
    (element) =>
      !surveyAttr(element, "type").startsWith("image/") || /svg/.test(element.outerHTML.slice(0, 1000)),
  );
  count("plugins", plugins.length);
  // A file to download, or a player that a script or a consent banner will put in place.
  const offered = all.filter((element) => {
    if (element.matches("meta, link, script, source, track, html, body")) return false;
    return [...element.attributes].some(({ name, value }) =>
      name === "href" || name === "src"
        ? SURVEY_MEDIA_FILE.test(value) || (element.matches("iframe") && SURVEY_PLAYER.test(value))
        : /^(data-|class$|videoid$|onclick$)/.test(name) &&
          !element.matches("i, a[href^=http]") &&
          (SURVEY_MEDIA_FILE.test(value) || SURVEY_PLAYER.test(name + value.slice(0, 300))),
    );
  });
  const drawn = find("canvas, svg:has(animate, animateMotion, animateTransform, set)");
  const players = find("video, audio, bgsound");
  /** @param {Element} element */
  const facts = (element) => ({
    name: surveyName(element),
    controls: element.hasAttribute("controls"),
    tracks: [...element.querySelectorAll("track")].map((track) => `${track.kind} ${track.srclang}`).join(", "),
    context: surveyTidy(element.parentElement?.textContent?.slice(0, 2000)),
  });
  list("timed-media", [...new Set([...players, ...plugins, ...drawn, ...offered])], facts);
  list("sound-sources", [...players, ...plugins], facts);

  const icon = (/** @type {Element} */ svg) => {
    const box = svg.getBoundingClientRect();
    const written = (/** @type {string} */ name) => Number(surveyAttr(svg, name).replace(/px$/, "") || NaN);
    const small = Math.max(box.width || written("width"), box.height || written("height")) <= SURVEY_PICTOGRAM_PX;
    const sprites = !svg.querySelector(":scope > :not(symbol, defs, title, desc, style)");
    return !svg.querySelector("a, [tabindex], [onclick], [onmouseover]") && (small || sprites || svg.closest(`${SURVEY_LINK}, button`));
  };
  const vectors = find("svg:not(svg svg)").filter((svg) => !icon(svg));
  list("untimed-media", [...plugins, ...find("canvas"), ...vectors], facts);

  list("video-without-captions", find("video:not(:has(track))"), facts);
  list("track-not-captions", find("video:has(track):not(:has(track[kind=captions]))"), facts);
  list("video-without-description", find("video:not(:has(track[kind=descriptions]))"), facts);
  list("player-without-controls", find(":is(video, audio):not([controls])"), facts);
  list("sound-autoplay", find(":is(video, audio)[autoplay]:not([muted], [controls]), bgsound"), facts);
  const transcript = /transcri|verbatim|audiodescri/i;
  const untold = players.filter((player) => !transcript.test(player.parentElement?.parentElement?.textContent ?? ""));
  list("player-without-transcript", untold, facts);
}
