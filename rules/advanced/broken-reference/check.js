import { strayLabels } from "#dom/fields.js";
import { nameOf } from "#dom/name.js";
import { all, referenced } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt, tidy } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** How often a dangling reference is a fault: descriptions and panels are often added only when they are needed. */
const REFERENCES = {
  "aria-labelledby": 0.8,
  "aria-activedescendant": 0.85,
  "aria-controls": 0.7,
  "aria-owns": 0.6,
  "aria-errormessage": 0.8,
  "aria-describedby": 0.55,
  "aria-details": 0.6,
};

/** @type {Check} */
export default function* () {
  for (const { label, field } of strayLabels()) {
    const measured = { id: excerpt(label.htmlFor) };
    yield field
      ? { ...failed(field, "label", 0.92, measured), related: [label] }
      : failed(label, "label", 0.55, measured);
  }
  const referring = Object.keys(REFERENCES).map((name) => `[${name}]`);
  for (const element of all(referring.join()).filter(isExposed)) {
    const isClosed = element.matches(
      "[aria-expanded=false], [aria-selected=false], [aria-haspopup]:not([aria-expanded=true])",
    );
    for (const [attribute, confidence] of Object.entries(REFERENCES)) {
      const id = excerpt(tidy(element.getAttribute(attribute)));
      if (!id || referenced(element, attribute).length > 0) continue;
      if (attribute === "aria-errormessage" && element.ariaInvalid !== "true") continue;
      if (isClosed && /controls|owns|active/.test(attribute)) continue;
      const isNamedAnyway = attribute === "aria-labelledby" && nameOf(element);
      const isRequired =
        attribute === "aria-controls" && element.matches("[role=scrollbar], [role=combobox][aria-expanded=true]");
      if (isRequired) yield failed(element, "required", 0.92, { attribute, id });
      else yield failed(element, "nowhere", isNamedAnyway ? 0.55 : confidence, { attribute, id });
    }
  }
}
