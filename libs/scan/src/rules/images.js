// Text alternatives that are missing, useless or needless.
/* global defineRule, all, parentOf, within, boxOf, isRendered, isExposed, isSeen, hintsOf, nameOf, textOf, tidy,
   excerpt, wordsOf, vocabulary, isMachineName, CONTROLS */

const IMAGE_WORDS = vocabulary(`image images img photo photos photograph photographie picture pic graphic graphique
  illustration visuel visual thumbnail thumb vignette miniature banner banniere icon icone picto pictogramme logo avatar
  figure chart diagram schema screenshot slide alt alternative alternatif placeholder untitled default defaut dsc dscn
  bild foto imagen immagine`);
const IMAGE_FILLERS = vocabulary("a an the of here text texte un une le la l de d par ici sans titre description");
/** They say where an image sits in a template, not what it shows. */
const SLOT_WORDS =
  vocabulary(`user profile product message attachment card cap hero header cover featured main background
  first second third sample example generic responsive company site my utilisateur profil produit couverture principale
  fond exemple`);
const ORNAMENT_WORDS = vocabulary(`spacer espaceur blank transparent pixel decorative decoratif decoration deco ornament
  ornement separator separateur divider bullet puce filet shim`);
const INFORMATIVE_KINDS =
  /\b(logo|chart|graph|graphique|diagram|diagramme|infographic|infographie|organigramme|qr ?code|captcha)s?\b/;

/** @param {Element} image */
function fileNameOf(image) {
  const source = image instanceof HTMLImageElement ? image.currentSrc || image.src : "";
  return /^(data|blob):/.test(source) ? "" : (source.split(/[?#]/)[0].split("/").pop() ?? "");
}

/** Whether all the words are of a kind, fillers and numbers aside. @param {string} name @param {Set<string>[]} kinds */
function isMadeOf(name, ...kinds) {
  const words = wordsOf(name).filter((word) => !IMAGE_FILLERS.has(word) && !/^\d+$/.test(word));
  return words.some((word) => kinds[0].has(word)) && words.every((word) => kinds.some((kind) => kind.has(word)));
}

/** The text of the closest few ancestors. @param {Element} image */
function textAround(image) {
  let around = parentOf(image);
  for (let level = 0; around && level < 3; level++, around = parentOf(around))
    if (textOf(around)) return textOf(around);
  return "";
}

const namedImages = () =>
  all("img, [role=img], input[type=image]").filter((image) => isExposed(image) && !isSilenced(image) && nameOf(image));

/** @param {Element} image */
const isSilenced = (image) =>
  image.matches("img[alt='']:not([aria-label], [aria-labelledby]), [role=none], [role=presentation]");

/** @param {Element} image @returns {Suspicion | undefined} */
function judgeOrnament(image) {
  const name = nameOf(image);
  const control = within(image, CONTROLS);
  if (control && !textOf(control)) return;
  const alt = excerpt(name);
  if (isMadeOf(name, ORNAMENT_WORDS, IMAGE_WORDS)) return { key: "saysSo", confidence: 0.9, alt };
  const [width, height] = [boxOf(image).width, boxOf(image).height].map(Math.round);
  const isLoaded = image instanceof HTMLImageElement && image.naturalWidth > 0;
  // An image shrunk on purpose may be there for screen readers, and one of a pixel may be awaiting its real source.
  const isThin = isLoaded && Math.min(width, height) <= 3 && Math.min(image.naturalWidth, image.naturalHeight) <= 3;
  if (isThin && !image.matches("[data-src], [data-srcset]")) {
    return { key: "thin", confidence: /\d/.test(name) ? 0.4 : 0.8, alt, width, height };
  }
  if (control && Math.max(width, height) <= 48) {
    const said = new Set(wordsOf(textOf(control)));
    const words = wordsOf(name);
    const addsNothing = words.length > 0 && words.every((word) => said.has(word) || IMAGE_WORDS.has(word));
    // A logo is commonly given a name, and the page is no worse for it.
    if (addsNothing) return { key: "icon", confidence: words.includes("logo") ? 0.6 : 0.8, alt };
  }
}

/** @param {Element} image @returns {Suspicion | undefined} */
function judgeAlternative(image) {
  const name = nameOf(image);
  const alt = excerpt(name);
  const isStem = name === fileNameOf(image).replace(/\.\w+$/, "") && /_|-.*-|[a-z]-?\d{3}/.test(name);
  if (isMachineName(name) || isStem || /^https?:\/\/\S+$/.test(name)) return { key: "fileName", confidence: 0.92, alt };
  if (isMadeOf(name, IMAGE_WORDS)) {
    // An icon that stands for "photo" or "chart" is rightly named so.
    const isIcon = Math.max(boxOf(image).width, boxOf(image).height) <= 32 && !/\d/.test(name);
    return { key: "placeholder", confidence: isIcon ? 0.55 : 0.88, alt };
  }
  if (isMadeOf(name, IMAGE_WORDS, SLOT_WORDS)) {
    // "Profile photo" does say what a link or a button leads to.
    const control = within(image, CONTROLS);
    return { key: "placeholder", confidence: control && !textOf(control) ? 0.5 : 0.75, alt };
  }
  if (/^[.\-_*#…\s]+$/.test(name)) return { key: "placeholder", confidence: name === "*" ? 0.3 : 0.85, alt };
  if (name.length > 3 && name.toLowerCase() === textAround(image).toLowerCase()) {
    return { key: "repeat", confidence: within(image, CONTROLS) ? 0.72 : 0.55, alt };
  }
}

/** Whether nothing is drawn on it. A copy is read, since asking for its context could deny the page its own. @param {HTMLCanvasElement} canvas */
function isBlank(canvas) {
  const side = 32;
  const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(side, side).getContext("2d"));
  copy.imageSmoothingQuality = "medium";
  try {
    copy.drawImage(canvas, 0, 0, side, side);
    return copy.getImageData(0, 0, side, side).data.every((channel) => channel === 0);
  } catch {
    // It has no pixels, or it holds another origin's.
    return canvas.width * canvas.height === 0;
  }
}

/** An image that assistive technology skips. @param {Element} image @returns {Suspicion | undefined} */
function judgeSilence(image) {
  const [width, height] = [boxOf(image).width, boxOf(image).height].map(Math.round);
  if (width < 40 || height < 24 || (image instanceof HTMLImageElement && image.naturalWidth === 0)) return;
  // A control or a named ancestor speaks for it, and an empty control is axe-core's to report.
  if (
    within(
      parentOf(image),
      `${CONTROLS}, [role=img], :is(figure, div, span):is([aria-label], [aria-labelledby]), [aria-hidden=true], [inert]`,
    )
  )
    return;
  const kind = `${wordsOf(fileNameOf(image)).join(" ")} ${hintsOf(image)}`.match(INFORMATIVE_KINDS)?.[1];
  const references = { act: ["e88epe"], rgaa: [{ canvas: "1.1.8", svg: "1.1.5" }[image.localName] ?? "1.1.1"] };
  const isDrawn = () => isSeen(image) && !(image instanceof HTMLCanvasElement && isBlank(image));
  if (kind && isDrawn()) {
    const isAlone =
      kind === "logo" ? !textAround(image) : !parentOf(image)?.parentElement?.querySelector("table, figcaption");
    // Whoever hides a chart on purpose has often given its figures elsewhere.
    const confidence = !isAlone ? 0.45 : image.ariaHidden === "true" ? 0.6 : 0.78;
    return { key: "silent", confidence, kind, width, height, ...references };
  }
  const isContent = image.localName === "canvas" || within(image, "main, [role=main], article, figure");
  if (width >= 300 && height >= 200 && isContent && isDrawn())
    return { key: "large", confidence: 0.3, width, height, ...references };
}

defineRule("image-decorative", function* () {
  for (const image of namedImages()) {
    const suspicion = judgeOrnament(image);
    if (suspicion) yield [image, suspicion];
  }
});

defineRule("image-informative-has-alt", function* () {
  for (const image of namedImages()) {
    const suspicion = !judgeOrnament(image) && judgeAlternative(image);
    if (suspicion) yield [image, { ...suspicion, act: ["qt1vmo"], rgaa: ["1.3.1"] }];
  }
  for (const image of all("img, canvas, svg:not(svg svg)")) {
    const hasName = () => image.matches("[role], [aria-label], [aria-labelledby], [title]") || tidy(image.textContent);
    const isSkipped = isSilenced(image) || image.ariaHidden === "true" || (image.localName !== "img" && !hasName());
    const suspicion = isSkipped && isRendered(image) && judgeSilence(image);
    if (suspicion) yield [image, suspicion];
  }
});
