// Gathers the prose under each declared language. The language itself is detected on the Rust side.
/* global defineRule, all, childNodesOf, isRendered, isExposed, isInline, isTopDocument, referenced, tidy, utils,
   passages, holderOf, within, groupBy */

const SAMPLE_LENGTH = 1500;
const MIN_SAMPLE_WORDS = 4;
const NOT_PROSE =
  "script, style, noscript, template, code, pre, kbd, samp, var, math, iframe, textarea, [translate=no]";

/** Filler text is in no language. */
const FILLER =
  /\b(lorem|ipsum|dolor sit|consectetur|adipiscing|vestibulum|pellentesque|suspendisse|phasellus|curabitur|aliquam|nullam|donec|vivamus|praesent|maecenas|quisque|eiusmod|ullamco|excepteur)\b/i;

/** Drops addresses, identifiers, figures and, in a sentence, the capitalised words that are likely names. */
function proseWords(/** @type {string} */ passage) {
  const words = passage.split(" ").filter((word) => /\p{L}/u.test(word) && !/[\d@/_=<>{}]|\p{L}\.\p{L}/u.test(word));
  // So is a short run of nothing else, such as a table's cell that names a customer.
  if (words.length > 1 && words.length < 4 && words.every((word) => /^\p{Lu}\p{Ll}/u.test(word))) return [];
  const plain = words.filter((word, at) => at === 0 || !/^\P{L}*\p{Lu}/u.test(word));
  return plain.length * 2 >= words.length ? plain : words;
}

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
 * @param {Element} owner
 * @returns {{ sample: string, basis: "labels" | "sentences" } | null} Null when there is too little to tell a language by.
 */
function proseSample(owner) {
  const runs = runsOfText(owner);
  if (runs.some((run) => FILLER.test(run))) return null;
  // Without their figures, a table's rows repeat the same few words.
  const texts = [...new Set(runs.map((passage) => proseWords(passage).join(" ")))].filter(Boolean);
  // Scripts that do not space their words count by characters.
  const weigh = (/** @type {string} */ text) =>
    text.split(" ").length + (text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu)?.length ?? 0) / 2;
  // Sentences tell a language better than menu entries do.
  const sentences = texts.filter((passage) => weigh(passage) >= 5).join(" ");
  const sample = (sentences.length >= 300 ? sentences : texts.join(" ")).slice(0, SAMPLE_LENGTH);
  const basis = sentences.length * 3 < sample.length ? "labels" : "sentences";
  return weigh(sample) >= MIN_SAMPLE_WORDS ? { sample, basis } : null;
}

defineRule("language-mismatch", function* () {
  for (const element of all("[lang]")) {
    const declared = tidy(element.getAttribute("lang"));
    if (!declared || !utils.isValidLang(utils.getBaseLang(declared))) continue;
    const prose = proseSample(element);
    const isPage = element === document.documentElement && isTopDocument();
    const [key, act, rgaa] = isPage ? ["page", "ucwvc8", "8.4.1"] : ["part", "off6ek", "8.8.1"];
    if (prose) yield [element, { key, confidence: 0, declared, ...prose, act: [act], rgaa: [rgaa] }];
  }
});

const MIN_PASSAGE_WORDS = 12;
const MOST_PASSAGES_SAMPLED = 5;

/** The passages that lack the little words which run through the others. @param {Passage[]} prose */
function oddOnesOut(prose) {
  const words = prose.map(({ text }) => proseWords(text).map((word) => word.toLowerCase()));
  const spread = new Map();
  for (const word of words.flatMap((some) => [...new Set(some)]))
    if (word.length <= 4) spread.set(word, (spread.get(word) ?? 0) + 1);
  const commonest = [...spread.keys()].sort((a, b) => spread.get(b) - spread.get(a)).slice(0, 20);
  const common = new Set(commonest.filter((word) => spread.get(word) > 1));
  const total = words.reduce((sum, some) => sum + some.length, 0);
  return prose.filter((_, at) => {
    const own = words[at];
    return (
      own.length >= MIN_PASSAGE_WORDS &&
      own.length < total / 2 &&
      own.filter((word) => common.has(word)).length <= own.length / 8
    );
  });
}

defineRule("language-change", function* () {
  const ownerOf = (/** @type {Node} */ node) => within(holderOf(/** @type {Text} */ (node)), "[lang]");
  const prose = passages()
    .filter(({ text }) => text.length >= 30)
    .slice(0, 300);
  for (const some of groupBy(prose, ({ nodes }) => ownerOf(nodes[0]))) {
    const owner = ownerOf(some[0].nodes[0]);
    const declared = tidy(owner?.getAttribute("lang"));
    if (!declared || !utils.isValidLang(utils.getBaseLang(declared)) || some.some(({ text }) => FILLER.test(text)))
      continue;
    const isPlain = (/** @type {Text} */ node) =>
      ownerOf(node) === owner && !within(holderOf(node), NOT_PROSE) && isExposed(holderOf(node));
    for (const { block, text } of oddOnesOut(some)
      .filter(({ nodes }) => nodes.every(isPlain))
      .slice(0, MOST_PASSAGES_SAMPLED)) {
      yield [
        block,
        { key: "passage", confidence: 0, declared, sample: proseWords(text).join(" ").slice(0, SAMPLE_LENGTH) },
      ];
    }
  }
});
