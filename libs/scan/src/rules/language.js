// Gathers the prose under each declared language. The language itself is detected on the Rust side.
/* global defineRule, all, childNodesOf, isRendered, isExposed, isInline, isTopDocument, referenced, tidy, utils */

const SAMPLE_LENGTH = 1500;
const MIN_SAMPLE_WORDS = 4;
const NOT_PROSE = "script, style, noscript, template, code, pre, kbd, samp, var, math, iframe, textarea, [translate=no]";

/** Drops addresses, identifiers, figures and, in a sentence, the capitalised words that are likely names. */
function proseWords(/** @type {string} */ passage) {
  const words = passage.split(" ").filter((word) => /\p{L}/u.test(word) && !/[\d@/_=<>{}]|\p{L}\.\p{L}/u.test(word));
  const plain = words.filter((word, at) => at === 0 || !/^\P{L}*\p{Lu}/u.test(word));
  return plain.length * 2 >= words.length ? plain : words;
}

/** The runs of text, and the names given by attributes, that take their language from `owner`. */
function passagesOf(/** @type {Element} */ owner) {
  const passages = [""];
  let room = SAMPLE_LENGTH * 20;
  /** @param {Element} element */
  const visit = (element) => {
    if (element !== owner && element.getAttribute("lang")) return;
    if (room < 0 || element.matches(NOT_PROSE) || !isRendered(element)) return;
    const breaks = !isInline(element) || element.localName === "br";
    if (breaks) passages.push("");
    if (element.matches("img, [aria-label]") && isExposed(element)) {
      const labels = referenced(element, "aria-labelledby").map((label) => label.textContent);
      passages.push(labels.join(" ") || element.getAttribute("aria-label") || element.getAttribute("alt") || "", "");
    }
    for (const node of childNodesOf(element)) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text) {
        passages[passages.length - 1] += node.data;
        room -= node.data.trim().length;
      }
    }
    if (breaks) passages.push("");
  };
  visit(owner);
  if (owner === document.documentElement) passages.push(document.title);
  return [...new Set(passages.map(tidy))];
}

/** @param {Element} owner @returns {string} Empty when there is too little to tell a language by. */
function proseSample(owner) {
  const passages = passagesOf(owner).map((passage) => proseWords(passage).join(" ")).filter(Boolean);
  // Scripts that do not space their words count by characters.
  const weigh = (/** @type {string} */ text) =>
    text.split(" ").length + (text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu)?.length ?? 0) / 2;
  // Sentences tell a language better than menu entries do.
  const sentences = passages.filter((passage) => weigh(passage) >= 5).join(" ");
  const sample = (sentences.length >= 300 ? sentences : passages.join(" ")).slice(0, SAMPLE_LENGTH);
  // Filler text is in no language.
  const isFiller = /\blorem ipsum\b|\bdolor sit amet\b|\bconsectetur adipis/i.test(sample);
  return weigh(sample) >= MIN_SAMPLE_WORDS && !isFiller ? sample : "";
}

defineRule("language-mismatch", function* () {
  for (const element of all("[lang]")) {
    const declared = tidy(element.getAttribute("lang"));
    if (!declared || !utils.isValidLang(utils.getBaseLang(declared))) continue;
    const sample = proseSample(element);
    const isPage = element === document.documentElement && isTopDocument();
    const [key, act] = isPage ? ["page", "ucwvc8"] : ["part", "off6ek"];
    if (sample) yield [element, { key, confidence: 0, declared, sample, act: [act] }];
  }
});
