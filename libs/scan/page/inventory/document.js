// The document, and its text.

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
import { againstDirection, languageCodeOf, languageFacts } from "../dom/prose.js";
import { styleOf } from "../dom/style.js";
import { HEADINGS } from "../dom/text.js";
import { all, within } from "../dom/tree.js";
import { isRendered } from "../dom/visibility.js";
import { wordingOf } from "../dom/wording.js";
import { tidy } from "../dom/words.js";
import { count, list, listExceptions } from "./listing.js";
/** @import { Audit } from "../finding.js" */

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
  yield list("headings", everywhere(HEADINGS), headingFacts, 200);
  yield list("lists", everywhere("ul, ol, dl, [role=list]"), (one) => ({
    ...textFacts(one),
    items: one.childElementCount,
  }));
  yield list("quotations", everywhere("q, blockquote"), textFacts);
  yield list("passages", holdersSaying(/^.{80}/), languageFacts, 100);
  yield list("reading-order", shown, (holder) => ({ text: ownTextOf(holder) }), 150);
  yield list("position-words", holdersSaying(POINTING), textFacts);
  yield list("vertical-text", vertical, textFacts);
  yield listExceptions("contrast-exempt", shown.filter(mayNeedNoContrast));
}

/** @param {Element} heading */
const headingFacts = (heading) => ({
  level: attributeOf(heading, "aria-level") || (/^h(\d)$/.exec(heading.localName)?.[1] ?? 2),
  text: wordingOf(heading),
  hidden: !isRendered(heading),
});
