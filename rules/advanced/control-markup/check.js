import { CONTROLS } from "#dom/controls.js";
import { hintsOf, styleOf } from "#dom/style.js";
import { textOf } from "#dom/text.js";
import { all, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  const hinted =
    "[onclick], [onmousedown], [onmouseup], [ng-click], [class*=btn i], [class*=button i], [class*=bouton i]";
  for (const element of all(`:is(${hinted}):is(div, span, a:not([href]), img, i, li, p, td, tr, svg):not([role])`)) {
    if (within(element, `${CONTROLS}, label, [contenteditable]`) || !isExposed(element)) continue;
    const hints = hintsOf(element);
    if (/\b(disabled|overlay|backdrop)\b/.test(hints) || element.matches("[aria-disabled=true], [disabled]")) continue;
    // A click on the surroundings of a real control is a mere convenience.
    if (element.shadowRoot || element.querySelector(`${CONTROLS}, [role], [tabindex], slot, label`)) continue;
    const script = ["onclick", "onmousedown", "onmouseup", "ng-click"]
      .map((name) => element.getAttribute(name) ?? "")
      .join("");
    const acts = /\w/.test(
      script.replace(/return\s+(false|true)|void\(0\)|\w+\.(stopPropagation|preventDefault)\(\)/g, ""),
    );
    const points = styleOf(element).cursor === "pointer";
    const isCalledOne = /\b(btn|button|bouton)\b/.test(hints);
    if (!(acts || (points && isCalledOne)) || !isSeen(element)) continue;
    const text = excerpt(textOf(element));
    if (acts)
      yield failed(element, "handler", points || isCalledOne || /location|open\(/.test(script) ? 0.9 : 0.72, { text });
    // Listeners cannot be seen from here, so the look is all there is to go by.
    else yield failed(element, "looks", 0.6, { text });
  }
}
