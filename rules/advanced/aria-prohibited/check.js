import { commons, nodeOf } from "#dom/axe.js";
import { CONTROLS } from "#dom/controls.js";
import { all, within } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { tidy, vocabulary } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const NAMING = ["aria-label", "aria-labelledby", "aria-braillelabel"];
const ROLE_DESCRIBING = ["aria-roledescription", "aria-brailleroledescription"];
const UNNAMEABLE_ROLES = vocabulary(`caption code deletion emphasis generic insertion mark none paragraph presentation
  strong subscript suggestion superscript`);
const GENERIC_ELEMENTS = "div, span, b, i, u, q, small, pre, samp, data, bdi, bdo, a:not([href])";
/** @type {Record<string, string>} */
const TEXT_LEVEL_ROLES = {
  p: "paragraph",
  code: "code",
  del: "deletion",
  s: "deletion",
  em: "emphasis",
  ins: "insertion",
  mark: "mark",
  strong: "strong",
  sub: "subscript",
  sup: "superscript",
  caption: "caption",
};

/** @type {Check} */
export default function* () {
  for (const element of all([...NAMING, ...ROLE_DESCRIBING].map((name) => `[${name}]`).join())) {
    const implicit = element.matches(GENERIC_ELEMENTS) ? "generic" : TEXT_LEVEL_ROLES[element.localName];
    const explicit =
      element.hasAttribute("role") && nodeOf(element)
        ? commons.aria.getExplicitRole(element, { fallback: true, dpub: true })
        : null;
    const role = explicit ?? implicit;
    if (!UNNAMEABLE_ROLES.has(role) || !isExposed(element)) continue;
    const isRemoved = role === "none" || role === "presentation";
    // A name, or focus, gives the element its own role back.
    if (isRemoved && !implicit && (element.tabIndex >= 0 || element.matches("[aria-label], [aria-labelledby]")))
      continue;
    const prohibited = role === "generic" || isRemoved ? [...NAMING, ...ROLE_DESCRIBING] : NAMING;
    const attribute = prohibited.find((name) => tidy(element.getAttribute(name)));
    // Browsers do use such a name within a control's own, or on what takes focus.
    const isUsed = within(element, CONTROLS) || element.hasAttribute("tabindex") || element.isContentEditable;
    if (attribute) yield failed(element, "prohibited", isUsed ? 0.5 : 0.8, { attribute, role });
  }
}
