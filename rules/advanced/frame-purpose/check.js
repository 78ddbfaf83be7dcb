import { nameOf } from "#dom/name.js";
import { all, groupBy } from "#dom/tree.js";
import { isExposed, isLaidOut } from "#dom/visibility.js";
import { excerpt, isMachineName, isStandIn, tidy, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const FRAME_STAND_INS =
  /^(i?frame|cadre|embed|embedded content|content|contenu|widget|title|titre|untitled|sans titre|blank|empty|vide|page|(i?frame|cadre) (title|content)|titre (du cadre|de l iframe))$/;
/** Frames of this kind differ in content and serve one purpose. */
const ADVERTISING = /\b(ads?|advert\w*|sponsor\w*|pub|publicit\w*|annonces?)\b/i;

/** The frames of a document and of those inside it that can be read. @param {HTMLElement} frame @returns {HTMLElement[]} */
function withNestedFrames(frame) {
  const inner = /** @type {HTMLIFrameElement} */ (frame).contentDocument?.querySelectorAll("iframe") ?? [];
  return [
    frame,
    ...[...inner]
      .filter((nested) => isLaidOut(nested) && !nested.closest("[aria-hidden=true]"))
      .flatMap(withNestedFrames),
  ];
}

/** @param {HTMLElement} frame */
const frameName = (frame) => (frame.ownerDocument === document ? nameOf(frame) : tidy(frame.ariaLabel ?? frame.title));

/** The share of their words that two frames have in common, or null if one cannot be read. @param {HTMLElement[]} pair */
function likenessOf(pair) {
  const [a, b] = pair.map(
    (frame) =>
      new Set(wordsOf(/** @type {HTMLIFrameElement} */ (frame).contentDocument?.body?.innerText.slice(0, 5000) ?? "")),
  );
  return a.size > 0 && b.size > 0 ? [...a].filter((word) => b.has(word)).length / Math.min(a.size, b.size) : null;
}

/** @type {Check} */
export default function* () {
  const frames = all("iframe, frame").filter(
    (frame) => isExposed(frame) && !frame.matches("[role=none], [role=presentation]"),
  );
  for (const frame of frames) {
    const name = nameOf(frame);
    if (isStandIn(name, FRAME_STAND_INS) || isMachineName(name) || /^https?:\/\/\S+$|^\S+\.html?$/.test(name)) {
      yield failed(frame, "standIn", /^conten/i.test(name) ? 0.6 : 0.88, { name: excerpt(name) });
    }
  }
  for (const [first, ...others] of groupBy(frames.flatMap(withNestedFrames), (frame) =>
    frameName(frame).toLowerCase(),
  )) {
    const name = frameName(first);
    if (!name || ADVERTISING.test(name)) continue;
    const source = (/** @type {HTMLElement} */ frame) =>
      frame.getAttribute("srcdoc") ?? frame.getAttribute("src")?.replace(/\/$/, "");
    for (const other of others) {
      const element = [other, first].find((frame) => frame.ownerDocument === document);
      if (!element || (source(other) === source(first) && source(first))) continue;
      const likeness = likenessOf([first, other]);
      if (likeness === null || likeness < 0.5)
        yield failed(element, "shared", likeness === null ? 0.55 : 0.8, { name: excerpt(name) });
    }
  }
}
