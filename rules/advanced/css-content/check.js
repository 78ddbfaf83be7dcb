import { CONTROLS } from "#dom/controls.js";
import { nameOf } from "#dom/name.js";
import { textOf } from "#dom/text.js";
import { all, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { isIconFont } from "#dom/wording.js";
import { excerpt, tidy } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** The words that a pseudo-element shows. @param {Element} element @param {string} pseudo */
function generatedWords(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content.length < 5 || content === "normal") return "";
  const outside = content.replace(/url\("(?:[^"\\]|\\.)*"\)|counters?\([^)]*\)/g, "");
  // After a slash comes the alternative that the author chose.
  if (outside.replace(/"(?:[^"\\]|\\.)*"/g, "").includes("/")) return "";
  const text = tidy(
    [...outside.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, part]) => part.replace(/\\[\da-f]+ ?/g, " ")).join(""),
  );
  if (!/\p{L}{3}/u.test(text) || isIconFont(style)) return "";
  const isShown =
    style.display !== "none" &&
    style.visibility === "visible" &&
    style.opacity !== "0" &&
    parseFloat(style.fontSize) > 4;
  // Words for screen readers alone are shrunk or clipped away.
  const isTuckedAway =
    parseFloat(style.width) <= 1 ||
    parseFloat(style.height) <= 1 ||
    style.clip !== "auto" ||
    parseFloat(style.textIndent) < -99;
  return isShown && !isTuckedAway ? text : "";
}

/** @type {Check} */
export default function* () {
  // Styling a pseudo-element is slow, so elements that are written alike are not all asked.
  const misses = new Map();
  for (const element of all("body *:not(svg *, br, input, img, option, script)")) {
    const { localName, id, className, parentElement, attributes } = element;
    const kind = `${localName} ${id} ${className} ${attributes.length} ${parentElement?.localName} ${parentElement?.className}`;
    if (misses.get(kind) >= 2 || !isExposed(element)) continue;
    const text = generatedWords(element, "::before") || generatedWords(element, "::after");
    if (!text) {
      misses.set(kind, (misses.get(kind) ?? 0) + 1);
      continue;
    }
    const control = within(element, CONTROLS);
    const said = `${textOf(element)} ${element.ariaLabel ?? ""} ${element.title} ${control ? nameOf(control) : ""}`;
    if (said.toLowerCase().includes(text.toLowerCase()) || !isSeen(element)) continue;
    // Words that restate a cell's header, a control's state or a number's unit are also known another way.
    const mayRestate =
      control || within(element, "td, label, pre") || /counter/.test(getComputedStyle(element, "::before").content);
    yield failed(element, "words", mayRestate ? 0.45 : 0.78, { text: excerpt(text) });
  }
}
