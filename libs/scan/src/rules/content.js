// Text that only works for the eye: put in by CSS, spaced out or drawn with characters, or pointing by shape and place.
/* global defineRule, perRun, all, within, isExposed, isSeen, styleOf, passages, holderOf, textOf, nameOf, tidy, excerpt, wordsOf,
   CONTROLS, HEADINGS */

/** The words that a pseudo-element shows. @param {Element} element @param {string} pseudo */
function generatedWords(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content.length < 5 || content === "normal") return "";
  const outside = content.replace(/url\("(?:[^"\\]|\\.)*"\)|counters?\([^)]*\)/g, "");
  // After a slash comes the alternative that the author chose.
  if (outside.replace(/"(?:[^"\\]|\\.)*"/g, "").includes("/")) return "";
  const text = tidy(
    [...outside.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, part]) => part.replace(/\\[\da-f]+ ?/g, " ")).join(""),
  );
  if (!/\p{L}{3}/u.test(text) || /icon|symbol|awesome|glyph/i.test(style.fontFamily)) return "";
  const isShown =
    style.display !== "none" &&
    style.visibility === "visible" &&
    style.opacity !== "0" &&
    parseFloat(style.fontSize) > 4;
  // Words for screen readers alone are shrunk or clipped away.
  const isTuckedAway =
    parseFloat(style.width) <= 1 ||
    parseFloat(style.height) <= 1 ||
    style.clip !== "auto" ||
    parseFloat(style.textIndent) < -99;
  return isShown && !isTuckedAway ? text : "";
}

defineRule("css-content", function* () {
  // Styling a pseudo-element is slow, so elements that are written alike are not all asked.
  const misses = new Map();
  for (const element of all("body *:not(svg *, br, input, img, option, script)")) {
    const { localName, id, className, parentElement, attributes } = element;
    const kind = `${localName} ${id} ${className} ${attributes.length} ${parentElement?.localName} ${parentElement?.className}`;
    if (misses.get(kind) >= 2 || !isExposed(element)) continue;
    const text = generatedWords(element, "::before") || generatedWords(element, "::after");
    if (!text) {
      misses.set(kind, (misses.get(kind) ?? 0) + 1);
      continue;
    }
    const control = within(element, CONTROLS);
    const said = `${textOf(element)} ${element.ariaLabel ?? ""} ${element.title} ${control ? nameOf(control) : ""}`;
    if (said.toLowerCase().includes(text.toLowerCase()) || !isSeen(element)) continue;
    // Words that restate a cell's header, a control's state or a number's unit are also known another way.
    const mayRestate =
      control || within(element, "td, label, pre") || /counter/.test(getComputedStyle(element, "::before").content);
    yield [element, { key: "words", confidence: mayRestate ? 0.45 : 0.78, text: excerpt(text) }];
  }
});

defineRule("spaced-letters", function* () {
  for (const { nodes, text } of passages()) {
    if (!/\S \S \S \S \S/.test(text)) continue;
    for (const node of nodes) {
      const [run] = tidy(node.data).match(/(?<!\S)(?:[\p{Lu}\p{Ll}] ){4,}[\p{Lu}\p{Ll}](?![\p{L}\p{N}'’])/u) ?? [];
      const letters = wordsOf(run ?? "");
      const isAlphabet = letters.every((letter, at) => at === 0 || letter > letters[at - 1]);
      // The initials of the days of the week, or a row of keys, have few vowels.
      const isWord = letters.filter((letter) => /[aeiouy]/.test(letter)).length >= letters.length / 4;
      const holder = holderOf(node);
      if (run && !isAlphabet && isWord && isExposed(holder) && !within(holder, "code, pre, kbd, math, [aria-label]")) {
        yield [holder, { key: "spaces", confidence: 0.85, text: excerpt(run) }];
      }
    }
  }
});

/** Letters of Cyrillic and Greek that are drawn like Latin ones, between Latin letters. */
const DISGUISED_WORD = /\p{L}*[a-z][аеорсухіјѕԁοϲ]+[a-z]\p{L}*/u;
const ORNATE_WORD = /[\u{1d400}-\u{1d6a3}\u24b6-\u24e9]{4,}/u;

defineRule("character-art", function* () {
  for (const { block, nodes, text } of passages()) {
    const word = /[^\0-\u036f\u2000-\u20ff]/.test(text) && (text.match(ORNATE_WORD) ?? text.match(DISGUISED_WORD))?.[0];
    const isLaidOut = text.length > 30 && nodes[0].data.includes("\n") && block.localName === "pre";
    if (
      !(word || isLaidOut) ||
      !isExposed(block) ||
      within(holderOf(nodes[0]), "code, samp, math, [role=img], [role=math], [aria-label]")
    )
      continue;
    if (word) {
      yield [block, { key: "lookalike", confidence: 0.75, text: excerpt(word) }];
      continue;
    }
    const marks = text.replaceAll(" ", "");
    const share = (marks.match(/[^\p{L}\p{N}]/gu)?.length ?? 0) / marks.length;
    const lines = nodes
      .map(({ data }) => data)
      .join("")
      .trim()
      .split("\n").length;
    // A figure's caption may describe it.
    if (lines >= 4 && share > 0.7)
      yield [block, { key: "drawing", confidence: within(block, "figure") ? 0.45 : 0.78, lines }];
  }
});

const RIGHT_TO_LEFT_LETTERS = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/gu;

defineRule("text-direction", function* () {
  for (const { nodes, text } of passages()) {
    if (!/[\u0590-\u07bf]/.test(text)) continue;
    const letters = text.match(RIGHT_TO_LEFT_LETTERS)?.length ?? 0;
    const holder = holderOf(nodes[0]);
    const { direction, unicodeBidi } = styleOf(holder);
    if (
      letters < 15 ||
      letters < text.length / 2 ||
      direction === "rtl" ||
      unicodeBidi === "plaintext" ||
      /[\u202b\u202e\u2067\u2068]/.test(text)
    )
      continue;
    // The words find their order alone; final punctuation and Latin words end up on the wrong side.
    if (isExposed(holder))
      yield [holder, { key: "undeclared", confidence: /[.!:)]$|[a-z]/i.test(text) ? 0.85 : 0.6, text: excerpt(text) }];
  }
});

const INSTRUCTION =
  /\b(click|press|select|use|find|tap|choose|see|cliquez|appuyez|selectionnez|utilisez|choisissez|trouverez|consultez)\b/;
const PART =
  "(button|link|menu|navigation|icon|box|panel|column|field|form|bouton|lien|icone|encadre|panneau|colonne|champ|formulaire)s?";
const LOOK =
  "round|oval|square|circle|circular|rectangular|triangle|triangular|(?:star|heart|diamond) shaped|red|green|blue|yellow|" +
  "orange|purple|pink|gr[ae]y|ronde?|ovale|carree?|triangulaire|rouge|verte?|bleue?|jaune|violet(?:te)?|grise?";
const PLACE =
  "(?:on|to|at) (?:the|your) (?:top |bottom )?(?:left|right)(?! of)|(?:situee? )?(?:a|de|sur la|sur votre) (?:gauche|droite)";
const BY_SENSES = new RegExp(`\\b(?:(?:${LOOK}|left hand|right hand) ${PART}|${PART} (?:${LOOK}|${PLACE}))\\b`);

/** The names that an instruction could also be calling things by. */
const namesOnPage = perRun(() =>
  [
    ...new Set(
      all(`${HEADINGS}, ${CONTROLS}, [aria-label]`)
        .filter(isExposed)
        .map((element) => wordsOf(element.ariaLabel ?? textOf(element)).join(" ")),
    ),
  ].filter((name) => name.length > 2),
);

defineRule("sensory-instruction", function* () {
  let room = 50;
  for (const { block, text } of passages()) {
    if (text.length < 20 || !/left|right|gauche|droite|button|bouton|link|lien|menu|ic[oô]n/i.test(text)) continue;
    for (const sentence of text.split(/(?<=[.!?]) /)) {
      const words = wordsOf(sentence).join(" ");
      const [phrase] = words.match(BY_SENSES) ?? [];
      if (!phrase || !INSTRUCTION.test(words) || room-- <= 0 || !isExposed(block)) continue;
      const quotesName =
        /["“«]|\s\p{Lu}/u.test(sentence) ||
        /\b(labell?ed|named|called|titled|below|above|intitulee?|nommee?|ci dessous|ci dessus)\b/.test(words);
      if (quotesName || namesOnPage().some((name) => ` ${words} `.includes(` ${name} `))) continue;
      yield [block, { key: "senses", confidence: 0.6, text: excerpt(sentence) }];
    }
  }
});
