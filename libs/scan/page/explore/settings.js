// The controls that may change a page's colours, and what they do to the texts that lack contrast.

import { finishAnimations } from "../act/time.js";
import { BUTTONS, looksLikeClosing } from "../dom/controls.js";
import { inOneLook } from "../dom/look.js";
import { styleOf } from "../dom/style.js";
import { holds, lineage } from "../dom/tree.js";
import { surfaceOf } from "../dom/visibility.js";
import { idOf, select } from "../elements.js";
import { contrastNow } from "../stages/keyboard.js";
import { partsOf } from "./sight.js";
import { currentTrial } from "./trial.js";

const CHOICES =
  "input:is([type=radio], [type=checkbox]), [role=radio], [role=switch], [role=checkbox], [role^=menuitem]";
/** What a click does not set. */
const OTHER_SETTINGS =
  "select, a[href], iframe, input:not([type=radio], [type=checkbox], [type=button], [type=submit], [type=hidden])";

/** The settings in what the last press revealed, or null if one of them cannot be tried by a click. */
export function settingsRevealed() {
  return inOneLook(() => {
    const parts = partsOf(currentTrial().revealed);
    if (parts.some((one) => one.matches(OTHER_SETTINGS) && !one.matches(CHOICES))) return null;
    const inner = currentTrial().revealed.flatMap((root) => [...root.querySelectorAll(`${CHOICES}, ${BUTTONS}`)]);
    return inner.filter((one) => surfaceOf(one) && !looksLikeClosing(one)).map(idOf);
  });
}

/** Those that the last press did not reveal. @param {string[][]} paths */
export function notRevealed(paths) {
  const isRevealed = (/** @type {Element | null | undefined} */ one) =>
    one && currentTrial().revealed.some((root) => holds(root, one));
  return paths.filter((path) => !isRevealed(select(path)));
}

/**
 * For each text, whether it is sure to lack contrast now; and their colours, to tell whether a setting did anything.
 * @param {string[][]} paths
 */
export function stillWeak(paths) {
  finishAnimations();
  const texts = paths.map(select);
  const measures = texts.map(
    (text) => text && lineage(text).every((one) => styleOf(one).filter === "none") && contrastNow(idOf(text)),
  );
  const areWeak = measures.map((measure) => Boolean(measure && measure.ratio < measure.expected));
  return { areWeak, colours: JSON.stringify(measures) };
}
