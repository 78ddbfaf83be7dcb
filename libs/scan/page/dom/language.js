// Which language a text is in, as far as its script and its little words tell, and whether our word lists know it.

import { once, remembered } from "./look.js";
import { FILLER, NOT_PROSE, SAMPLE_LENGTH, declaredLanguage, languageOwnerOf } from "./prose.js";
import { holderOf, passages } from "./text.js";
import { within } from "./tree.js";
import { lengthInLetters, vocabulary, wordsOf } from "./words.js";

/** The commonest words of grammar. Prose is full of its own; names, labels and gibberish have next to none. */
const LITTLE_WORDS = new Map(
  Object.entries({
    en: "the of and to a in is that it for you with on are this be as or by at from not have we your can will an was but if",
    fr: "le la les de des du un une et est en que qui dans pour sur au aux avec pas par ce vous nous il ne se a l d ou sont",
    de: "der die das und ist in den von zu mit sich des auf fur nicht ein eine dem im sie wir werden auch oder es bei wird an",
    it: "il la le di che e un una per in del della con non sono si i da al lo gli nel dei piu a o l come alla",
    es: "el la los las de que y en un una por con para del se es no al lo su como mas a o sus esta",
    ca: "el la els les de que i en un una per amb del es no al a o l d dels aquest mes",
    pt: "o a os as de que e do da em um uma para com nao no na por dos das se ao mais ou sao seu voce",
    nl: "de het een van en in is dat op te voor met zijn niet aan er ook als je u bij naar hij wij we wordt uit of om",
    af: "die van en in is dat op te vir met nie aan ook as jy by na hy ons word uit of om n het wat",
    da: "og i at det er en til pa af for med den som ikke de har du vi et kan fra om eller",
    nb: "og i a at det er en til pa av for med den som ikke de har du vi et kan fra om eller",
    sv: "och i att det ar en till pa av for med den som inte de har du vi ett kan fran om eller",
    fi: "ja on ei etta se tai kun jos ovat myos mutta kuin ole voit sen joka tama niin oli voi seka kanssa",
    et: "ja on ei et see voi kui ka oma mis aga ning oli siis seda kes ole saab selle",
    pl: "i w na z sie do nie to ze jest o jak od po dla przez oraz lub sa a czy ale tego",
    cs: "a v se na je ze s z do o to pro k i jako nebo jsou ale po od ve ktery pri",
    sk: "a v sa na je ze s z do o to pre k aj ako alebo su ale po od vo ktory pri",
    hr: "i u je se na za da od su s sa o a ili koji ne kao iz ali sto do biti",
    sl: "in v je se na za da od so s z o ali ki ne kot iz pa tudi do lahko",
    hu: "a az es hogy nem is egy van meg vagy de ha csak ez mint kell mar el azt lehet",
    ro: "si de in la a cu pe care din un o este pentru nu se sa mai sau ca sunt al",
    tr: "ve bir bu icin ile da de olarak daha veya cok gibi her ne olan en ama sonra kadar ise degil",
    lt: "ir yra kad su i is bet ar tai kaip del apie nuo buvo arba tik savo gali",
    lv: "un ir ar no par uz ka ja vai kas lai bet ari pie nav to var",
    vi: "va cua la co cac trong cho khong duoc mot voi nhung de nay ban khi tu se",
    id: "yang dan di untuk dengan ini dari dalam tidak ke pada itu atau adalah anda akan kami dapat juga",
  }).map(([language, list]) => [language, vocabulary(list)]),
);
const SAME_GRAMMAR = new Map(Object.entries({ no: "nb", nn: "nb", bs: "hr", ms: "id" }));
/** The codes that stand for several scripts, or for a style of one. */
const SCRIPTS = new Map(Object.entries({ Jpan: "Hani Hira Kana", Kore: "Hang Hani", Hans: "Hani", Hant: "Hani" }));
const NOT_LATIN = /[^\p{sc=Latin}\P{L}]/gu;

/** Those in which every word list of ours is written. */
const LISTED_LANGUAGES = vocabulary("en fr");
/** Left for review, but with `thorough`. */
export const UNPROVEN = 0.55;

/** @param {string} code */
const baseOf = (code) => code.toLowerCase().split("-")[0];

/** The letters of a language's script, or null if that is Latin or unknown. @param {string} code */
function ownLettersOf(code) {
  try {
    const { script = "Latn" } = new Intl.Locale(code).maximize();
    const classes = (SCRIPTS.get(script) ?? script).split(" ").map((one) => `\\p{sc=${one}}`);
    return script === "Latn" ? null : new RegExp(`[${classes.join("")}]`, "gu");
  } catch {
    return null;
  }
}

/** @param {string} text @param {RegExp} letters */
function shareOf(text, letters) {
  const lengthOf = (/** @type {RegExp} */ kind) => lengthInLetters(text.match(kind)?.join("") ?? "");
  return lengthOf(letters) / (lengthOf(/[\p{L}\p{M}]/gu) || 1);
}

/**
 * What a text itself says of the language that it is declared to be in. A statistical detector always names some
 * language, for a list of labels too, so it is only believed about a text that is "foreign" here.
 * @param {string} text @param {string} declared @returns {"own" | "foreign" | "unclear"}
 */
function standingOf(text, declared) {
  const ownLetters = ownLettersOf(declared);
  // Technical prose in any script is full of Latin terms.
  if (ownLetters && shareOf(text, ownLetters) >= 0.2) return "own";
  const otherScripts = shareOf(text, NOT_LATIN);
  if (otherScripts > 0.5) return "foreign";

  const words = wordsOf(text).filter((word) => /^\p{sc=Latin}/u.test(word));
  const own = LITTLE_WORDS.get(SAME_GRAMMAR.get(baseOf(declared)) ?? baseOf(declared)) ?? new Set();
  const among = (/** @type {Set<string>} */ list) => words.filter((word) => list.has(word));
  const fitsGrammar = (/** @type {Set<string>} */ list) => among(list).length >= words.length * 0.1;
  if (!ownLetters && otherScripts > 0.25 && !fitsGrammar(own)) return "foreign";
  // Czech or Finnish have few little words, but English has no accents outside names and borrowings.
  const lowerCase = text.split(" ").filter((word) => /^\p{Ll}/u.test(word));
  const accented = lowerCase.filter((word) => /\p{M}/u.test(word.normalize("NFD")));
  if (baseOf(declared) === "en" && accented.length >= Math.max(4, lowerCase.length / 4) && !fitsGrammar(own))
    return "foreign";

  const [rival] = [...LITTLE_WORDS.values()]
    .map((list) => ({ list, count: among(list).length }))
    .sort((one, other) => other.count - one.count)
    .map(({ list }) => list);
  // Neighbouring languages share many little words, so only the others count.
  const [forOwn, forRival] = [among(own.difference(rival)), among(rival.difference(own))];
  if (among(own).length > 0 && forOwn.length >= forRival.length) return "own";
  const isVaried = new Set(forRival.filter((word) => word.length > 1)).size >= (words.length < 16 ? 2 : 3);
  return fitsGrammar(rival) && isVaried && forRival.length >= forOwn.length * 3 ? "foreign" : "unclear";
}

/**
 * What to give the detector, or null if the text is plainly in the declared language.
 * @param {string} text All of it. @param {string} sample Its prose. @param {string} declared
 */
export function proseToTell(text, sample, declared) {
  const standing = standingOf(text, declared);
  if (standing === "own") return null;
  // The detector goes by the script that has the most letters.
  const inOneScript = shareOf(text, NOT_LATIN) > 0.25 ? sample.replace(/\p{sc=Latin}+ ?/gu, "") : sample;
  return { sample: inOneScript.slice(0, SAMPLE_LENGTH), isLabels: standing === "unclear" };
}

const proseByOwner = once(() =>
  Map.groupBy(
    passages().filter(({ nodes, text }) => !within(holderOf(nodes[0]), NOT_PROSE) && !FILLER.test(text)),
    ({ nodes }) => languageOwnerOf(holderOf(nodes[0])),
  ),
);

/** @type {(owner: Element | undefined) => string} */
const languageUnder = remembered((owner) => {
  const texts = (proseByOwner().get(owner) ?? []).map(({ text }) => text);
  const text = texts.join(" ").slice(0, SAMPLE_LENGTH * 4);
  const declared = declaredLanguage(owner ?? null);
  return (declared ? [declared] : [...LISTED_LANGUAGES]).find((code) => standingOf(text, code) !== "foreign") ?? "";
});

/** Such as "de". Empty if the text belies its `lang`, which templates often leave at "en". @param {Element} element */
export const languageOf = (element) => baseOf(languageUnder(languageOwnerOf(element)));

/**
 * Whether our word lists know its language. If not, that a word is absent proves nothing, and one that is present may
 * mean something else.
 * @param {Element} element
 */
export const isInListedLanguage = (element) => LISTED_LANGUAGES.has(languageOf(element));

/** The confidence of a finding that rests on a word list. @param {Element} element @param {number} confidence */
export const byWordList = (element, confidence) =>
  isInListedLanguage(element) ? confidence : Math.min(confidence, UNPROVEN);
