// Finds a dialog, and tells what is inside it and whether it is still open.
/* global probeKit, probeControls */
/* exported modalProbe */
var modalProbe = (() => {
  const { idOf, at, parentOf, closest, holds, below, active, isSeen, isTabbable, finishAnimations, suspect } = probeKit;

  const DIALOG = 'dialog, [role~="dialog" i], [role~="alertdialog" i]';
  const NAMED_AS_ONE = /modal|dialog|popup|popin|lightbox|overlay/i;

  /** @type {Set<Element>} */
  let seenBefore = new Set();

  /** @param {Element} element */
  const isShown = (element) => element.isConnected && (isSeen(element) || below(element).some(isSeen));

  /** @param {Element} element */
  const floats = (element) => /fixed|absolute/.test(getComputedStyle(element).position);

  /** @param {Element} element */
  const coversPage = (element) => {
    const { width, height } = element.getBoundingClientRect();
    return floats(element) && width * height > innerWidth * innerHeight * 0.8;
  };

  const candidates = () => {
    finishAnimations();
    return below(document).filter((one) => one.checkVisibility() && (one.matches(DIALOG) || floats(one)) && isSeen(one));
  };

  /** @param {Element} dialog */
  const stopsIn = (dialog) => below(dialog).filter(isTabbable);

  return {
    /** @param {boolean} byLook Whether to take something that only looks like a dialog. */
    detect(byLook) {
      const fresh = candidates().filter((one) => !seenBefore.has(one));
      const declared = fresh.findLast((one) => one.matches(DIALOG));
      if (declared || !byLook) return declared ? idOf(declared) : null;
      const hasBackdrop = fresh.some(coversPage);
      const looksLikeOne = (/** @type {HTMLElement} */ one) =>
        (one.innerText?.trim() || stopsIn(one).length > 0) &&
        !one.matches("[role=menu], [role=listbox], [role=tooltip], [role=status], [role=alert], nav, header") &&
        (NAMED_AS_ONE.test(`${one.id} ${one.className}`) ||
          one.matches("[aria-modal=true]") ||
          // Without a trigger, any fixed layout would pass for a backdrop.
          (seenBefore.has(document.documentElement) && (hasBackdrop || getComputedStyle(one).position === "fixed")));
      const found = fresh.find(looksLikeOne);
      return found ? idOf(found) : null;
    },

    /** Before a trigger is pressed: from now on, only what appears counts. */
    expect: () => void (seenBefore = new Set([document.documentElement, ...candidates()])),

    /** @param {number} id */
    isShown: (id) => (finishAnimations(at(id)), isShown(at(id))),

    /** Whether a dialog now keeps the rest of the page from being used. */
    isOneOpen: () => below(document).some((one) => one.matches(':modal, [aria-modal="true"]') && isSeen(one)),

    /** @param {number} id */
    structure(id) {
      probeKit.refresh();
      const declared = closest(at(id), DIALOG) ?? below(at(id)).find((one) => one.matches(DIALOG) && isSeen(one));
      const parts = [declared ?? at(id), ...stopsIn(at(id))].map(probeKit.describe);
      if (!declared) return { parts, faults: [suspect("custom-dialog", "role", 0.95, at(id))] };
      const isUnnamed = probeKit.nameOf(declared) === "";
      const confidence = declared.matches("dialog") ? 0.6 : 0.85;
      return { parts, faults: isUnnamed ? [suspect("aria-name-missing-incorrect", "dialog", confidence, declared)] : [] };
    },

    /** Where focus is: "nowhere" is the browser's own interface, or a hidden guard about to send it back. @param {number} id */
    focusPlace(id) {
      const [focused, dialog] = [active(), closest(at(id), DIALOG) ?? at(id)];
      if (focused && (holds(dialog, focused) || (holds(focused, dialog) && floats(focused)))) return "inside";
      return focused && probeKit.surfaceOf(focused) ? "outside" : "nowhere";
    },

    /** @param {number} id */
    stopCount: (id) => stopsIn(at(id)).length,

    /** @param {number} id */
    focusInside: (id) => (stopsIn(at(id))[0] ?? at(id)).focus(),

    /** Controls that may close it, the likeliest first. @param {number} id */
    closers(id) {
      const controls = probeControls.inventory(at(id)).map(({ element }) => element).filter((one) => !probeControls.looksHarmful(one));
      const buttons = controls.filter((one) => !one.matches("input:not([type=button], [type=submit]), select, textarea"));
      const named = buttons.filter(probeControls.looksLikeClosing);
      // In a question, any answer closes the dialog. Requests are held back meanwhile.
      const others = buttons.filter((one) => !named.includes(one) && one.matches("button, [role=button], input"));
      return [...named, ...others.reverse()].slice(0, 4).map((one) => ({ id: idOf(one), isTabbable: isTabbable(one) }));
    },

    /** Whether it has a button that is never pressed, and so may close it for all we know. @param {number} id */
    hasUntried: (id) => stopsIn(at(id)).some(probeControls.looksHarmful),

    /** @param {number} id */
    hasFocus: (id) => holds(at(id), active()) || (active() !== null && parentOf(at(id)) === active()),

    /** So that a dialog which will not close does not spoil the next test. @param {number} id */
    remove(id) {
      const dialog = at(id);
      if (dialog instanceof HTMLDialogElement) dialog.close();
      for (const one of candidates().filter((one) => !seenBefore.has(one))) one.style.setProperty("display", "none", "important");
    },
  };
})();
