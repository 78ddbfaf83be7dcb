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

/** @param {string} list */
export const vocabulary = (list) => new Set(list.trim().split(/\s+/));

/** A file name, an identifier or what a template left unfilled. @param {string} name */
export const isMachineName = (name) =>
  /^(undefined|null|NaN|\[object \w+\]|\{\{.*\}\}|\$\{.*\}|[a-z][a-z\d]*(_[a-z\d]+)+)$/.test(name) ||
  /^\S+\.(jpe?g|png|gif|svg|webp|avif|bmp|tiff?|ico)(\?\S*)?$/i.test(name);

/** Punctuation or arrows alone. @param {string} name */
export const isSymbolName = (name) => /^[\p{P}\p{Sm}\p{Co}\u2190-\u21ff\u25a0-\u25ff☰✕✖✗❮❯\s]+$/u.test(name);

/** Whether a name is one of `standIns`, numbered or not. @param {string} name @param {RegExp} standIns */
export const isStandIn = (name, standIns) =>
  name.length < 60 && standIns.test(wordsOf(name).join(" ").replace(/ \d+$/, ""));

/** A name made of these tells that there is a control, and not what it does. */
const CONTROL_WORDS = vocabulary("button btn bouton icon icone image svg label untitled");
const CLICKING_WORDS = vocabulary("click here cliquez cliquer clic ici link lien");
/** Words that point without naming. A name is vague when it has one, and nothing else but fillers. */
const POINTING_WORDS = CLICKING_WORDS.union(
  vocabulary(`more go details this see view read reading learn
  plus detail suite voir lire savoir consulter decouvrir decouvrez davantage
  hier mehr klicken weiterlesen aqui mas leer qui`),
);

const FORMAT_WORDS = vocabulary(`html pdf epub doc docx odt ods xls xlsx csv rtf txt zip xml json plain
  download telecharger telechargez telechargement brut`);
const LINK_FILLERS = vocabulary(`a the to for on in out of it and please now find show get continue follow further full
  info infos information informations page text texte file fichier document version format article kb mb ko mo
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
  if (words.some((word) => POINTING_WORDS.has(word))) return "vague";
}

/** Such as "Button 2" or "Click me". @param {string} name */
export function namesNoAction(name) {
  const words = wordsOf(name).filter((word) => word !== "me" && !/^\d+$/.test(word));
  return (
    (words.length === 1 && CONTROL_WORDS.has(words[0])) ||
    (words.length > 0 && words.every((word) => CLICKING_WORDS.has(word)))
  );
}
