import { proseToTell } from "#dom/language.js";
import { FILLER, NOT_PROSE, SAMPLE_LENGTH, declaredLanguage, proseWords, wordCountOf } from "#dom/prose.js";
import { isInline } from "#dom/style.js";
import { all, childNodesOf, isTopDocument, referenced } from "#dom/tree.js";
import { isExposed, isRendered } from "#dom/visibility.js";
import { tidy } from "#dom/words.js";
import { cantTell } from "#finding";
/** @import { Check } from "#finding" */

const MIN_SAMPLE_WORDS = 4;

/** The runs of text, and the names given by attributes, that take their language from `owner`. */
function runsOfText(/** @type {Element} */ owner) {
  const texts = [""];
  let room = SAMPLE_LENGTH * 8;
  /** @param {Element} element */
  const visit = (element) => {
    if (element !== owner && element.getAttribute("lang")) return;
    if (room < 0 || element.matches(NOT_PROSE) || !isRendered(element)) return;
    const breaks = !isInline(element) || element.localName === "br";
    if (breaks) texts.push("");
    if (element.matches("img, [aria-label]") && isExposed(element)) {
      const labels = referenced(element, "aria-labelledby").map((label) => label.textContent);
      texts.push(labels.join(" ") || element.getAttribute("aria-label") || element.getAttribute("alt") || "", "");
    }
    for (const node of childNodesOf(element)) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text) {
        texts[texts.length - 1] += node.data;
        room -= node.data.trim().length;
      }
    }
    if (breaks) texts.push("");
  };
  visit(owner);
  if (owner === document.documentElement) texts.push(document.title);
  return [...new Set(texts.map(tidy))];
}

/**
 * @param {Element} owner @param {string} declared
 * @returns {{ sample: string, isLabels: boolean } | null} Null when there is too little to tell a language by.
 */
function proseSample(owner, declared) {
  const runs = runsOfText(owner);
  if (runs.some((run) => FILLER.test(run))) return null;
  // Without their figures, a table's rows repeat the same few words.
  const texts = [...new Set(runs.map((passage) => proseWords(passage).join(" ")))].filter(Boolean);
  // Sentences tell a language better than menu entries do.
  const sentences = texts.filter((passage) => wordCountOf(passage) >= 5).join(" ");
  const sample = sentences.length >= 300 ? sentences : texts.join(" ");
  const prose = wordCountOf(sample) >= MIN_SAMPLE_WORDS && proseToTell(runs.join(" "), sample, declared);
  // Labels such as "Total" and "Date" are words of many languages.
  return prose ? { ...prose, isLabels: prose.isLabels || sentences.length * 3 < sample.length } : null;
}

/** @type {Check} */
export default function* () {
  for (const element of all("[lang]")) {
    const declared = declaredLanguage(element);
    const prose = declared && proseSample(element, declared);
    const key = element === document.documentElement && isTopDocument() ? "page" : "part";
    if (prose) yield { ...cantTell(element, key, { declared }), prose };
  }
}
