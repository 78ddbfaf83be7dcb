// Finds a consent dialog or bar, and the control that declines. Nothing is ever accepted.

import { forgetTree } from "../dom/axe.js";
import { BUTTONS, DIALOG } from "../dom/controls.js";
import { fillsViewport, pageCover, staysInPlace } from "../dom/cover.js";
import { inOneLook, once } from "../dom/look.js";
import { nameOf } from "../dom/name.js";
import { hintsOf } from "../dom/style.js";
import { textOf } from "../dom/text.js";
import { all, holds, isTopDocument, lineage, pathOf, shownBelow } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";
import { wordsOf } from "../dom/words.js";
import { idOf } from "../elements.js";
import { stepSelectorOf } from "./naming.js";

const SUBJECT =
  /cookie|consent|traceur|tracking techno|trackers|gdpr|rgpd|dsgvo|einwillig|tarteaucitron|your privacy|vie privee|privacidad|ciastecz|kakor|evaste/;
const DECLINES = new RegExp(
  `\\b(reject|declin|deny|refus|disagree|do not (accept|agree)|no thanks|non merci|ablehn|rechaz|rifiut|weiger|afwijz|rejeit|recus|odrzu|avvis|afvis|` +
    `(without|sans|ohne|sin|senza|sem|zonder) (accept|agree|consent|zustimm|einwillig|acept|accett|aceit))|` +
    `\\b(only|uniquement|seulement|nur|solo|alleen|apenas)\\b.*(necess|neces|essen|required|notwendig|noodzak)|(necess|essen|required).*\\b(only|uniquement|seulement)\\b`,
);
const CLOSES = /^(x|close|dismiss|fermer|schlie(ss|ß)en|cerrar|chiudi|sluiten)\b/;

/** @param {string} text */
const plain = (text) => wordsOf(text).join(" ");

/** @param {Element} element */
const isAboutConsent = (element) =>
  SUBJECT.test(plain(`${hintsOf(element)} ${element.ariaLabel} ${textOf(element).slice(0, 3000)}`));

/** The layer that asks for consent, and its control that declines if it has one. */
export const consent = once(() => {
  const controls = all(`${BUTTONS}, a`).filter((one) => lineage(one).some(isLayer) && isSeen(one));
  // An application's own fixed frame is no layer.
  const layers = new Set(controls.flatMap((one) => lineage(one).filter(isLayer).slice(0, 1)));
  const panel = [...layers].find(
    (one) =>
      !(isTopDocument() && one.querySelector("main, [role=main]")) &&
      !one.matches("header, nav") &&
      isAboutConsent(one),
  );
  if (!panel) return null;
  const own = controls.filter((one) => holds(panel, one));
  const named = (/** @type {RegExp} */ words) => own.find((one) => words.test(plain(nameOf(one) || textOf(one))));
  return { panel, decliner: named(DECLINES) ?? named(CLOSES) };
});

/** A frame that a consent service fills has nothing else. @param {Element} element */
const isLayer = (element) =>
  element.matches(DIALOG) || staysInPlace(element) || (!isTopDocument() && element === document.body);

/** One that can be declined and, in the top frame, keeps visitors from the page. */
export function findConsent() {
  forgetTree();
  return inOneLook(() => {
    const [{ panel, decliner } = {}, cover] = [consent() ?? undefined, pageCover()];
    const isCovering = cover !== null && (cover.isDeclared || fillsViewport(cover.element));
    const hasFrame = isCovering && [cover.element, ...shownBelow(cover.element)].some((one) => one.matches("iframe"));
    // A bar may lie under another dialog. A backdrop may be its panel's sibling.
    const isOnTop = panel && (!cover?.isDeclared || holds(cover.element, panel) || holds(panel, cover.element));
    const found = isOnTop &&
      decliner && { id: idOf(decliner), selector: stepSelectorOf(decliner), panel: pathOf(panel), dialog: idOf(panel) };
    return { isCovering, hasFrame, found: found || null };
  });
}
