// Which elements are controls, by their markup or by how they behave, and what is wrong with their role.
/* global probeKit */
/* exported probeControls */
var probeControls = (() => {
  const { parentOf, closest, below, listens, isDisabled, surfaceOf, roleOf, nameOf, suspect } = probeKit;

  const NATIVE = `a[href], area[href], button, input:not([type="hidden" i]), select, textarea, summary`;
  const ROLES = `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox slider
    spinbutton textbox searchbox treeitem`.split(/\s+/);
  const BY_ROLE = ROLES.map((role) => `[role~="${role}" i]`).join();
  const CONTROL = `${NATIVE}, ${BY_ROLE}`;
  const COMPOSITE = "tablist menu menubar radiogroup grid treegrid listbox tree toolbar application"
    .split(" ")
    .map((role) => `[role~="${role}" i]`)
    .join();
  const CLICK = /^(click|mousedown|mouseup|pointerdown|pointerup)$/;
  const CLOSING = /^[×✕✖✗x]$|\b(close|dismiss|cancel|got it|no,? thanks|ok|done|fermer|annuler|masquer|compris|schlie|cerrar|chiudi)/i;
  const HARMFUL = /\b(delete|remove|destroy|erase|reset|clear|log ?(out|off)|sign ?out|pay|buy|order|purchase|send|publish|unsubscribe|supprim|effac|réinitialis|d[ée]connex|d[ée]connect|payer|achet|command|envoy|publi|désinscri|désabonn)/i;

  /** @param {Element} element */
  const hasOwnPointer = (element) => {
    const [parent, isPointer] = [parentOf(element), (/** @type {Element} */ one) => getComputedStyle(one).cursor === "pointer"];
    return isPointer(element) && !(parent && isPointer(parent));
  };

  /**
   * How sure it is that an element which is no control by its markup is one for the mouse.
   * @param {HTMLElement} element
   */
  const clickability = (element) => {
    const reacts = listens(element, CLICK) || element.hasAttribute("onclick");
    if (!(reacts || (element.checkVisibility() && hasOwnPointer(element)))) return 0;
    const isOwnWidget = element.matches("html, body, label, canvas, video, audio, iframe, form, dialog, option");
    // A container that listens for its controls, or widens their target, adds nothing to reach.
    const wraps = below(element).some((inner) => inner.matches(`${CONTROL}, [tabindex], label`));
    if (isOwnWidget || wraps || closest(element, `${CONTROL}, ${COMPOSITE}, label, svg *`)) return 0;
    const { width, height } = element.getBoundingClientRect();
    const isBackdrop = width * height > (innerWidth * innerHeight) / 3;
    if (isBackdrop) return 0;
    if (!reacts) return 0.45;
    const isOnlyClick = listens(element, /^click$/) || element.hasAttribute("onclick");
    const isShort = (element.textContent ?? "").trim().length <= 60;
    return getComputedStyle(element).cursor === "pointer" ? 0.9 : isOnlyClick && isShort ? 0.72 : 0.5;
  };

  /** Every control that can be seen and used, with how sure it is that it is one. @param {ParentNode} root */
  const inventory = (root = document) =>
    below(root).flatMap((element) => {
      const sureness = element.matches(CONTROL) ? 1 : clickability(element);
      const isUsable = sureness > 0 && surfaceOf(element) && !isDisabled(element) && !element.matches(".disabled");
      return isUsable ? [{ element, sureness }] : [];
    });

  /** @param {HTMLElement} element @param {number} sureness @returns {ProbeSuspect[]} */
  const roleFaults = (element, sureness) => {
    if (element.matches(CONTROL) || element.isContentEditable) return [];
    const role = roleOf(element) ?? "generic";
    // A sortable header keeps its role, and says the rest with aria-sort.
    const isHeader = /header$/.test(role) && element.tabIndex >= 0;
    // Focus shows that the author meant a control, whatever script listens for it.
    const confidence = isHeader ? 0.5 : element.tabIndex >= 0 ? Math.max(sureness, 0.8) : sureness;
    return [suspect("aria-role-missing", "generic", confidence, element, { role })];
  };

  /** @param {Element} element */
  const looksLikeClosing = (element) =>
    CLOSING.test(nameOf(element) || (element.textContent ?? "").trim().slice(0, 40)) ||
    element.matches('[class*="close" i], [id*="close" i], [data-dismiss], [data-bs-dismiss]');

  /** Never pressed, even with requests held back: an image's address can do harm too. @param {Element} element */
  const looksHarmful = (element) => HARMFUL.test(nameOf(element) || (element.textContent ?? ""));

  return { NATIVE, CONTROL, COMPOSITE, clickability, inventory, roleFaults, looksLikeClosing, looksHarmful };
})();
