// What words say, and the names that say nothing.

/** @param {string | null | undefined} text */
export const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {string} text */
export const excerpt = (text) => (text.length > 80 ? `${text.slice(0, 79)}…` : text);

/** Lower case and without accents, as word lists are written. @param {string} text @returns {string[]} */
export const wordsOf = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/\p{L}+|\p{N}+/gu) ?? [];

/** Scripts in which one character is a syllable or a word. */
const DENSE_LETTERS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

/** About how long it would be in an alphabet, so that one limit suits all scripts. @param {string} text */
export const lengthInLetters = (text) => text.length + (text.match(DENSE_LETTERS)?.length ?? 0) * 1.5;

/** @param {string} list */
export const vocabulary = (list) => new Set(list.trim().split(/\s+/));

/** A file name, an identifier or what a template left unfilled. @param {string} name */
export const isMachineName = (name) =>
  /^(undefined|null|NaN|\[object \w+\]|\{\{.*\}\}|\$\{.*\}|[a-z][a-z\d]*(_[a-z\d]+)+)$/.test(name) ||
  /^\S+\.(jpe?g|png|gif|svg|webp|avif|bmp|tiff?|ico)(\?\S*)?$/i.test(name);

/** Punctuation or arrows alone. @param {string} name */
export const isSymbolName = (name) => /^[\p{P}\p{Sm}\p{Co}\u2190-\u21ff\u25a0-\u25ff☰✕✖✗❮❯\s]+$/u.test(name);

/** The private characters of an icon font, which no voice can say. @param {string} name */
export const isGlyphName = (name) => /^\p{Co}[\p{Co}\s]*$/u.test(name);

/** Whether a name is one of `standIns`, numbered or not. @param {string} name @param {RegExp} standIns */
export const isStandIn = (name, standIns) =>
  name.length < 60 && standIns.test(wordsOf(name).join(" ").replace(/ \d+$/, ""));

/** A name made of these tells that there is a control, and not what it does. */
const CONTROL_WORDS = vocabulary("button btn bouton icon icone image svg label untitled");
const CLICKING_WORDS = vocabulary("click here cliquez cliquer clic ici link lien");
/** Words that point without naming. A name is vague when it has one, and nothing else but fillers. */
const POINTING_WORDS = CLICKING_WORDS.union(
  vocabulary(`more go details this see view read learn
  plus detail suite voir lire savoir consulter decouvrir decouvrez davantage
  hier mehr klicken weiterlesen aqui mas leer qui`),
);

/** Those that name nothing even alone. "Go" and "Suite" can be subjects, and "more" is the Croatian sea. */
const LONE_POINTING_WORDS = new Map(
  Object.entries({
    en: "more here this click link details",
    fr: "ici lien cliquez cliquer details voir lire consulter",
    de: "hier mehr weiterlesen link details",
    es: "aqui mas leer",
    it: "qui link",
    nl: "hier link",
    pt: "aqui link",
  }).map(([language, list]) => [language, vocabulary(list)]),
);

/** Whether a vague name may yet be a subject's. @param {string} name @param {string} language */
export function mayNameSubject(name, language) {
  const words = wordsOf(name);
  return words.length === 1 && !LONE_POINTING_WORDS.get(language)?.has(words[0]);
}

const FORMAT_WORDS = vocabulary(`html pdf epub doc docx odt ods xls xlsx csv rtf txt zip xml json plain
  download telecharger telechargez telechargement brut`);
const LINK_FILLERS = vocabulary(`a the to for on in out of it and please now find show get continue follow further full
  reading info infos information informations page text texte file fichier document version format article kb mb ko mo
  en d de du le la les l ce cet cette sur pour au y afficher continuer lecture erfahren ver haga`);

/** @param {string} word */
const isTelling = (word) => !POINTING_WORDS.has(word) && !FORMAT_WORDS.has(word) && !LINK_FILLERS.has(word);

/** @param {string} text */
export const tellsSomething = (text) =>
  wordsOf(text.slice(0, 2000)).some((word) => isTelling(word) && (word.length > 1 || word > "\u024f"));

/** @param {string} name @returns {"vague" | "format" | "symbol" | "machine" | undefined} */
export function faultOfName(name) {
  if (name.length > 50) return;
  if (isSymbolName(name)) return "symbol";
  if (/^(undefined|null|\[object|\{\{)/.test(name) && isMachineName(name)) return "machine";
  const words = wordsOf(name.replace(/\d[\d.,]*\s*[km][bo]\b/i, ""));
  if (words.some(isTelling)) return;
  if (words.some((word) => FORMAT_WORDS.has(word))) return "format";
  if (words.some((word) => POINTING_WORDS.has(word)) || words.join(" ") === "continue reading") return "vague";
}

/** Such as "Button 2" or "Click me". @param {string} name */
export function namesNoAction(name) {
  const words = wordsOf(name).filter((word) => word !== "me" && !/^\d+$/.test(word));
  return (
    (words.length === 1 && CONTROL_WORDS.has(words[0])) ||
    (words.length > 0 && words.every((word) => CLICKING_WORDS.has(word)))
  );
}

/** @param {string} text */
export const withoutNumbers = (text) => text.replace(/\d+/g, "");
