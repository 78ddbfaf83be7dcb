// Lists a frame's controls, judges their role, name and state, and watches what pressing one changes.
/* global probeKit, probeControls */
/* exported operateProbe */
var operateProbe = (() => {
  const { at, closest, holds, below, roleOf, nameOf, statesOf, suspect } = probeKit;

  const STATE = "aria-state-missing-incorrect";
  const EMPTY_WORDS = /^(button|bouton|link|lien|icon|icône|image|click( here)?|cliquez?( ici)?|here|ici|untitled|undefined|null|label|btn)$/i;
  const OPENER = '[aria-expanded], [aria-haspopup]:not([aria-haspopup="false" i]), [role~="tab" i]';
  /** @type {Record<string, string>} */
  const REQUIRED = {
    checkbox: "checked", switch: "checked", radio: "checked", menuitemcheckbox: "checked", menuitemradio: "checked",
    combobox: "expanded", slider: "valuenow",
  };

  /** @param {HTMLElement} element @returns {ProbeSuspect[]} */
  const nameFaults = (element) => {
    if (!element.matches(probeControls.CONTROL) || closest(element, '[aria-hidden="true"]')) return [];
    const name = nameOf(element);
    const fault = (/** @type {string} */ key, /** @type {number} */ confidence) => [
      suspect("aria-name-missing-incorrect", key, confidence, element, { name }),
    ];
    if (name === "") return fault("missing", 0.95);
    // Signs such as + or an emoji are read out, and may be all that a sighted user gets too.
    if (!/[\p{L}\p{N}]/u.test(name)) return fault("unhelpful", /^[\p{Co}\s]+$/u.test(name) ? 0.9 : /^[×✕✖☰≡⋮]$/.test(name) ? 0.75 : 0.5);
    return EMPTY_WORDS.test(name) ? fault("unhelpful", element.matches("a[href]") ? 0.6 : 0.75) : [];
  };

  /** @param {HTMLElement} element @returns {ProbeSuspect[]} */
  const missingState = (element) => {
    const role = roleOf(element) ?? "";
    const isNative = element.matches("select, input:not([role=combobox])") || !element.hasAttribute("role");
    const tabs = role === "tab" ? closest(element, "[role=tablist]") : null;
    const isUnmarked = tabs && !below(tabs).some((tab) => tab.matches("[aria-selected], [aria-expanded]"));
    const state = isUnmarked ? "selected" : isNative ? undefined : REQUIRED[role];
    return state && !(state in statesOf(element)) ? [suspect(STATE, "required", 0.92, element, { role, state })] : [];
  };

  /** @param {HTMLElement} element */
  const isWorthPressing = (element) => {
    const leaves = element.matches('a[href]:not([href^="#"], [href^="javascript:" i], [href=""]), a[href^="#/"], area');
    const submits = element instanceof HTMLButtonElement && element.form && element.type !== "button";
    const isJump = element.matches('a[href^="#"]:not([href="#"], [role], [aria-expanded], [data-toggle], [data-bs-toggle])');
    const isBrowsers = element.matches("input:not([type=button]), select, textarea, summary, [popovertarget], [commandfor]");
    const hasState = element.matches("[aria-expanded], [aria-pressed], [aria-checked], [aria-selected]");
    const closes = !hasState && probeControls.looksLikeClosing(element);
    const takesValue = /^(textbox|searchbox|slider|spinbutton|option)$/.test(roleOf(element) ?? "");
    return !(leaves || (submits && !hasState) || isJump || isBrowsers || closes || takesValue || probeControls.looksHarmful(element));
  };

  /** @param {HTMLElement} element */
  const snapshot = (element) => {
    probeKit.finishAnimations(element);
    const hasSize = (/** @type {HTMLElement} */ one) => one.offsetHeight > 1 && one.offsetWidth > 1;
    const isShown = (/** @type {HTMLElement} */ one) =>
      one.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && hasSize(one) && !holds(element, one);
    const said = ["aria-label", "title", "aria-current", "aria-sort"].map((name) => element.getAttribute(name));
    const marks = [element, ...below(element)].map((one) => `${one.getAttribute("class")} ${one.getAttribute("style")}`);
    return {
      states: statesOf(element),
      words: [element.innerText?.replace(/[^\p{L}\p{N}]/gu, ""), said, element.querySelector("img")?.alt].join(),
      marks: marks.join().replace(/\bnull\b|\S*(focus|hover|ripple)\S*|\s/gi, ""),
      shown: new Set(below(document).filter(isShown)),
    };
  };

  /** @typedef {ReturnType<typeof snapshot>} Snapshot */
  /** Before the first press, then after each. @type {Snapshot[]} */
  let history = [];

  /** What one shows and the other does not. @param {Snapshot} one @param {Snapshot} other */
  const toggled = (one, other) =>
    [...one.shown, ...other.shown].filter(
      (element) => one.shown.has(element) !== other.shown.has(element) && !closest(element, "[role=tooltip], .tooltip"),
    );

  /** @param {HTMLElement} element @param {boolean} wasHeld @returns {ProbeSuspect[]} */
  const stateFaults = (element, wasHeld) => {
    const [before, pressed, again = pressed] = history;
    if (!element.isConnected || JSON.stringify(before.states) !== JSON.stringify(pressed.states)) return [];
    const [role, changed] = [roleOf(element) ?? "generic", toggled(before, pressed)];
    const undone = new Set(toggled(pressed, again));
    // Only what the second press undoes is surely the control's doing.
    const content = changed.filter((one) => undone.has(one) && one.textContent?.trim());
    const opensDialog = changed.some((one) => one.matches("dialog, [role=dialog], [role=alertdialog], [aria-modal]"));
    const flips = before.marks !== pressed.marks && before.marks === again.marks;
    const state = ["checked", "pressed", "expanded", "selected"].find((name) => name in before.states);
    /** @param {string} key @param {number} confidence @param {string} state */
    const fault = (key, confidence, state) => [
      // The change may have been waiting for a request that was held back.
      suspect(STATE, key, wasHeld ? 0.4 : confidence, element, { role, state, value: before.states[state] ?? "" }),
    ];
    if (opensDialog) return [];
    if (!state) {
      const saysIt = before.words !== pressed.words || role in REQUIRED || role === "tab";
      if (saysIt || !element.matches(probeControls.CONTROL)) return [];
      return content.length > 0 ? fault("absent", 0.8, "expanded") : flips ? fault("absent", 0.6, "pressed") : [];
    }
    const staysChosen = /^(tab|radio|menuitemradio|treeitem)$/.test(role) && before.states[state] === "true";
    if (staysChosen) return [];
    if (state === "expanded") return content.length > 0 ? fault("stale", 0.92, state) : changed.length > 0 ? fault("stale", 0.55, state) : [];
    const reacts = flips || before.marks !== pressed.marks || before.words !== pressed.words || changed.length > 0;
    return fault("stale", reacts ? 0.9 : state === "checked" ? 0.75 : 0.55, state);
  };

  return {
    /** @param {string[]} within CSS selectors that narrow the list. */
    list(within) {
      probeKit.refresh();
      const isWanted = (/** @type {Element} */ one) => within.length === 0 || within.some((css) => closest(one, css));
      const controls = probeControls.inventory().filter(({ element }) => isWanted(element) && probeKit.inScope(element));
      return controls.map(({ element, sureness }) => ({
        element: probeKit.describe(element),
        look: [element.localName, element.className, element.parentElement?.className].join(),
        isWorthPressing: isWorthPressing(element),
        isOpener: element.matches(OPENER),
        faults: [...probeControls.roleFaults(element, sureness), ...nameFaults(element), ...missingState(element)],
      }));
    },

    /** Whether the frame that holds these is one of `within`, or inside one. @param {number} index @param {string[]} within */
    takesFrame: (index, within) =>
      below(document).some((one) => probeKit.frameIndex(one) === index && within.some((css) => closest(one, css))),

    /** @param {number} id */
    begin: (id) => void (history = [snapshot(at(id))]),

    /** Whether the press has changed anything yet, and whether the control has said so. @param {number} id @param {number} press */
    look(id, press) {
      const [previous, now] = [history[press - 1], (history[press] = snapshot(at(id)))];
      const isStated = JSON.stringify(previous.states) !== JSON.stringify(now.states);
      const hasChanged = isStated || previous.marks !== now.marks || previous.words !== now.words || toggled(previous, now).length > 0;
      const isRestored = JSON.stringify(history[0].states) === JSON.stringify(now.states) && toggled(history[0], now).length === 0;
      return { isStated, hasChanged, isRestored, hasState: Object.keys(now.states).some((name) => name !== "haspopup") };
    },

    /** @param {number} id @param {boolean} wasHeld */
    judge: (id, wasHeld) => stateFaults(at(id), wasHeld),
  };
})();
