// ARIA that is prohibited, or that points nowhere.
/* global defineRule, commons, all, within, isExposed, referenced, tidy, excerpt, vocabulary, strayLabels, CONTROLS */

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

defineRule("aria-prohibited", function* () {
  for (const element of all([...NAMING, ...ROLE_DESCRIBING].map((name) => `[${name}]`).join())) {
    const implicit = element.matches(GENERIC_ELEMENTS) ? "generic" : TEXT_LEVEL_ROLES[element.localName];
    const explicit = element.hasAttribute("role")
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
    if (attribute) yield [element, { key: "prohibited", confidence: isUsed ? 0.5 : 0.8, attribute, role }];
  }
});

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

defineRule("broken-reference", function* () {
  for (const { label, field } of strayLabels()) {
    const stray = { key: "label", id: excerpt(label.htmlFor), rgaa: ["11.1.2"], act: [] };
    yield field ? [field, { ...stray, confidence: 0.92, related: [label] }] : [label, { ...stray, confidence: 0.55 }];
  }
  for (const element of all(
    Object.keys(REFERENCES)
      .map((name) => `[${name}]`)
      .join(),
  )) {
    if (!isExposed(element)) continue;
    const isClosed = element.matches(
      "[aria-expanded=false], [aria-selected=false], [aria-haspopup]:not([aria-expanded=true])",
    );
    for (const [attribute, confidence] of Object.entries(REFERENCES)) {
      const id = tidy(element.getAttribute(attribute));
      if (!id || referenced(element, attribute).length > 0) continue;
      if (attribute === "aria-errormessage" && element.ariaInvalid !== "true") continue;
      if (isClosed && /controls|owns|active/.test(attribute)) continue;
      const isNamedAnyway = attribute === "aria-labelledby" && commons.text.accessibleText(element);
      const isRequired =
        attribute === "aria-controls" && element.matches("[role=scrollbar], [role=combobox][aria-expanded=true]");
      const references = { act: isRequired ? ["in6db8"] : [], rgaa: ["7.1.1"] };
      yield [
        element,
        {
          key: "nowhere",
          confidence: isRequired ? 0.92 : isNamedAnyway ? 0.55 : confidence,
          attribute,
          id: excerpt(id),
          ...references,
        },
      ];
    }
  }
});
