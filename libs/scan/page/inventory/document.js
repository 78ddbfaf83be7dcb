// The document, and its text.

import { hasDoubtfulAttribute } from "../dom/attributes.js";
import { inOneLook } from "../dom/look.js";
import {
  attributeOf,
  everyElement,
  everywhere,
  holdersSaying,
  kindOfDoctype,
  ownTextOf,
  textFacts,
  textHolders,
} from "../dom/markup.js";
import { isNestingUnproven } from "../dom/nesting.js";
import {
  FILLER,
  NOT_PROSE,
  SAMPLE_LENGTH,
  againstDirection,
  declaredLanguage,
  languageCodeOf,
  languageFacts,
  languageOwnerOf,
  proseWords,
} from "../dom/prose.js";
import { hasBackgroundPicture, styleOf } from "../dom/style.js";
import { HEADINGS, holderOf, passageOf, passages } from "../dom/text.js";
import { all, within } from "../dom/tree.js";
import { isRendered } from "../dom/visibility.js";
import { generatedContentOf, wordingOf } from "../dom/wording.js";
import { excerpt, tidy } from "../dom/words.js";
import { audited, count, list } from "./listing.js";
/** @import { Audit } from "../finding.js" */

const MAX_PASSAGE_CHARACTERS = 3000;
/** What shows words whose contrast no rule measures. */
const MAY_DRAW_TEXT = "img, svg, canvas, video, object, embed, select, [placeholder], input[type=image]";
const POINTING = /\b(ci-contre|à (droite|gauche)|(on|to) the (right|left)|bouton (rond|carré)|(round|square) button)/i;

/** The attributes that must give the page's language. */
function languageAttributes() {
  const version = document.doctype?.publicId ?? "";
  if (version.includes("XHTML 1.1")) return ["xml:lang"];
  return version.includes("XHTML 1.0") ? ["lang", "xml:lang"] : ["lang"];
}

/** @param {Audit} audit */
export function* listDocument({ headers }) {
  const root = document.documentElement;
  yield count("top-html", /html/.test(document.contentType));
  yield count("top-html5-possible", kindOfDoctype() !== "older");
  yield list("top-title", tidy(document.title) ? all("title:not(svg *)") : [], () => ({ title: document.title }));
  const isUnproven = (/** @type {Element} */ one) => isNestingUnproven(one) || hasDoubtfulAttribute(one);
  yield count("markup-unproven", kindOfDoctype() === "html5" ? all("body *").filter(isUnproven).length : 1);
  yield count("refreshes", everywhere("meta[http-equiv=refresh i]").length + Number(Boolean(headers.refresh)));

  const declaring = everyElement().filter(languageCodeOf);
  const changes = declaring.filter((element) => element !== root);
  yield list("top-language", declaring.slice(0, 1), languageFacts);
  yield count("top-language-incomplete", !languageAttributes().every((name) => attributeOf(root, name)));
  yield list("language-changes", changes, (element) => ({ lang: languageCodeOf(element), text: wordingOf(element) }));
  const directed = everywhere("[dir]:not(html, body), bdo, bdi");
  yield list("direction-changes", [...new Set([...againstDirection(), ...directed])], languageFacts);
}

/** Whether it may be a logo, a decoration or a disabled control, which need no contrast. @param {Element} holder */
function mayNeedNoContrast(holder) {
  const brand = within(holder, "[class*=logo i], [id*=logo i], [class*=brand i], [class*=marque i]");
  return (
    !/\p{L}.*\p{L}|\p{N}/u.test(ownTextOf(holder)) ||
    (brand && brand.textContent.trim().length < 200) ||
    holder.closest("a[href='/'], a[rel~=home]") ||
    holder.closest("label")?.control?.matches(":disabled") ||
    within(holder, ":disabled, [aria-disabled=true], [class*=disabled], [aria-hidden=true], [inert]")
  );
}

export function* listTexts() {
  const shown = textHolders().filter(isRendered);
  const vertical = textHolders().filter((holder) => /^(vertical|sideways)/.test(styleOf(holder).writingMode));
  yield list("headings", everywhere(HEADINGS), headingFacts);
  yield list("lists", everywhere("ul, ol, dl, [role=list]"), (one) => ({
    ...textFacts(one),
    items: one.childElementCount,
  }));
  yield list("quotations", everywhere("q, blockquote"), textFacts);
  yield list("position-words", holdersSaying(POINTING), textFacts);
  yield list("vertical-text", vertical, textFacts);
  yield list("contrast-exempt", shown.filter(mayNeedNoContrast));
  yield count("shown-texts", shown.length);
  const unmeasured = [
    ...textHolders().filter((holder) => !isRendered(holder)),
    ...everywhere(MAY_DRAW_TEXT),
    ...pictured(),
  ];
  yield count("contrast-unproven", audited(unmeasured).length);
  const texts = textsByBlock();
  const passageFacts = (/** @type {Element} */ block) => ({
    text: texts
      .get(block)
      ?.map(({ text }) => text)
      .join(block.matches("tr") ? " | " : "\n"),
    lang: languageCodeOf(languageOwnerOf(block) ?? block),
    marked: [...block.querySelectorAll("[lang], q")].map((one) => `<${markOf(one)}> ${wordingOf(one)}`).join(" | "),
    in: within(block, "li, dl, blockquote, table, figcaption")?.localName,
    hidden: !isRendered(block),
  });
  yield list("passages", [...texts.keys()], passageFacts, MAX_PASSAGE_CHARACTERS);
}

/** @param {Element} element */
const markOf = (element) => (element.hasAttribute("lang") ? `lang=${languageCodeOf(element)}` : element.localName);

/** What styles give a picture, which may hold words. */
const pictured = () => all("*").filter((one) => hasBackgroundPicture(one) || generatedContentOf(one).includes("url("));

/** All that the page says, hidden texts too, by the block or the row that holds it. */
function textsByBlock() {
  const shown = passages().map(({ block, text }) => ({ block, text }));
  const hidden = textHolders().filter((holder) => !isRendered(holder) && !holder.closest("select, head"));
  const texts = [...shown, ...hidden.map((block) => ({ block, text: ownTextOf(block) }))];
  return Map.groupBy(
    texts.filter(({ block }) => !within(block, "pre")),
    ({ block }) => block.closest("tr") ?? block,
  );
}

/** The prose under the page's own language code, for a detector. Null if most of the page is under other codes. */
export function proseOfPage() {
  return inOneLook(() => {
    const prose = passages().filter(({ block, text }) => !within(block, NOT_PROSE) && !FILLER.test(text));
    const isOwn = (/** @type {Text} */ node) => languageOwnerOf(holderOf(node)) === document.documentElement;
    const own = prose.filter(({ nodes }) => nodes.every(isOwn));
    const sample = [...new Set(own.map(({ text }) => proseWords(text).join(" ")))].join(" ");
    const declared = declaredLanguage(document.documentElement);
    return declared && own.length * 2 > prose.length
      ? [declared, sample.slice(0, SAMPLE_LENGTH * 4).toWellFormed()]
      : null;
  });
}

/** @param {Element} heading */
const headingFacts = (heading) => ({
  level: attributeOf(heading, "aria-level") || (/^h(\d)$/.exec(heading.localName)?.[1] ?? 2),
  text: wordingOf(heading),
  follows: textAfter(heading),
  hidden: !isRendered(heading),
});

/** The start of its section. @param {Element} heading */
function textAfter(heading) {
  const next = passages()[(passageOf(heading)?.at ?? Infinity) + 1];
  return next && !within(next.block, HEADINGS) && excerpt(next.text);
}
