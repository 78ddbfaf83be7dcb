import { everyElement, isWaiting, kindOfDoctype, ownTextOf } from "#dom/markup.js";
import { styleOf } from "#dom/style.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const TAGS = "basefont, big, blink, center, font, marquee, s, strike, tt";

/** The attributes that RGAA 10.1 forbids, each with the elements on which it has an effect. @type {[RegExp, string][]} */
const ATTRIBUTES = [
  [/^(v?align|bgcolor|background|cell(padding|spacing)|charoff|frameborder|[hv]space|margin(height|width))$/, "*"],
  [/^([av]?link|text)$/, "body"],
  [/^border$/, "table, img, object"],
  [/^char$/, "td, th, tr, col"],
  [/^clear$/, "br"],
  [/^color$/, "font, hr"],
  [/^compact$/, "ul, ol, dl"],
  [/^size$/, "input, hr, font"],
  [/^width$/, "table, td, th, col, colgroup, hr, iframe, pre, video"],
  [/^height$/, "table, tr, td, th, iframe, video"],
];

/** @param {Element} element @param {string} name */
const isAllowed = (element, name) =>
  name === "size"
    ? element.matches("select")
    : /^(width|height)$/.test(name) && element.matches("img, object, embed, canvas");

/** @param {Element} element */
function isLaidOutWithSpaces(element) {
  if (element.matches("script, style, noscript, textarea")) return false;
  const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : "\0")).join("");
  if (/[\u00a0\u2000-\u200a\u3000]\s|\s[\u00a0\u2000-\u200a\u3000]/.test(own)) return true;
  // The letters of a spaced word may each have a tag.
  const isFlat = element.childElementCount < 40 && !element.querySelector(":scope > * > *");
  if (/(^|\s)(\p{L}\s+\p{L}\s+\p{L}|\p{Lu}\s\p{Lu})(\s|$)/u.test(isFlat ? element.textContent : own)) return true;
  return (
    ownTextOf(element) &&
    /\S( {2,}|\t+)\S/.test(own) &&
    /^(preserve|break-spaces)$/.test(styleOf(element).whiteSpaceCollapse)
  );
}

/** @type {Check} */
export default function* () {
  const tags = kindOfDoctype() === "html5" ? TAGS : `${TAGS}, u`;
  for (const element of everyElement().filter((one) => one instanceof HTMLElement)) {
    const names = element
      .getAttributeNames()
      .filter((name) => ATTRIBUTES.some(([kind]) => kind.test(name)) && !isAllowed(element, name));
    const hasEffect = names.some((name) => ATTRIBUTES.some(([kind, on]) => kind.test(name) && element.matches(on)));
    const [hasTag, measured] = [element.matches(tags), { attributes: names.join(" ") }];
    if (hasTag && !isWaiting(element)) yield failed(element, "presentational-tag", 1);
    // A custom element gives its attributes a meaning of its own.
    if (hasEffect && !isWaiting(element) && !element.localName.includes("-"))
      yield failed(element, "presentational-attribute", 1, measured);
    else if (names.length > 0 || (hasTag && isWaiting(element)))
      yield cantTell(element, "presentational-doubtful", measured);
    if (isLaidOutWithSpaces(element)) yield cantTell(element, "spaces-as-layout", { text: element.textContent });
  }
}
