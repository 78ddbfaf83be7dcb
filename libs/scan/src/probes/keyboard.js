// Tells where focus is during a walk with Tab, and what the walk left out.
/* global axe, probeKit, probeControls, focusProbe */
/* exported keyboardProbe */
var keyboardProbe = (() => {
  const { idOf, at, parentOf, lineage, closest, holds, below, active, surfaceOf, hitAt, listens, suspect } = probeKit;
  const { NATIVE, CONTROL, COMPOSITE } = probeControls;

  /** Several tab stops that a script cannot tell apart. */
  const MANY_STOPS = `input:is([type="date"], [type="time"], [type="datetime-local"], [type="month"], [type="week"]),
    audio, video`;
  /** Long enough for a handler that moves focus back from a timer. */
  const HANDLER_MS = 40;

  /** @type {HTMLElement | null} */
  let last = null;
  /** What has lost focus since. A script may have moved it there after the last look. @type {Set<Element>} */
  const blurred = new Set();
  addEventListener("focusout", (event) => blurred.add(/** @type {Element} */ (event.composedPath()[0])), true);

  /** The opaque fixed or sticky element that hides all of this one. @param {Element} element */
  const stickyCover = (element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const points = [0.05, 0.5, 0.95].flatMap((down) => [0.05, 0.5, 0.95].map((across) => [across, down]));
    const hits = points.map(([across, down]) => hitAt(left + width * across, top + height * down)).filter((hit) => hit !== null);
    const covers = hits.map((hit) => {
      const above = lineage(hit).filter((one) => !holds(one, element));
      const styles = above.map((one) => getComputedStyle(one));
      const isOpaque = styles.some((style) => (probeKit.colourOf(style.backgroundColor)?.[3] ?? 0) > 0.95);
      const isFaded = styles.some((style) => Number(style.opacity) < 0.95);
      const isOver = !holds(element, hit) && isOpaque && !isFaded;
      return isOver ? above.find((_, place) => /fixed|sticky/.test(styles[place].position)) : undefined;
    });
    return covers.every(Boolean) ? covers[0] : undefined;
  };

  /** @param {HTMLElement} element @param {Set<Element>} reached @returns {boolean} */
  const isReachedOtherwise = (element, reached) => {
    const stops = [...reached];
    const composite = closest(element, COMPOSITE);
    const points = (/** @type {Element} */ stop) =>
      `${stop.getAttribute("aria-controls")} ${stop.getAttribute("aria-owns")}`.split(/\s+/);
    // Arrow keys move within one tab stop.
    if (composite && stops.some((stop) => holds(composite, stop) || points(stop).includes(composite.id))) return true;
    if (stops.some((stop) => holds(element, stop) || (holds(stop, element) && stop.matches(`${CONTROL}, [aria-activedescendant]`)))) {
      return true;
    }
    /** @param {string} name */
    const shares = (name) => stops.some((stop) => stop.getAttribute(name) === element.getAttribute(name));
    if (element.matches('input[type="radio"][name]')) return shares("name");
    if (element.matches('[href]:not([href="#"], [href=""], [href^="javascript:"])') && shares("href")) return true;
    const roves = (/** @type {Element} */ stop) =>
      stop.localName === element.localName &&
      stop.getAttribute("tabindex") === "0" &&
      lineage(stop).slice(1, 3).some((group) => lineage(element).slice(1, 3).includes(group)) &&
      lineage(stop).slice(0, 4).some((one) => listens(one, /^key/));
    return element.hasAttribute("tabindex") && stops.some(roves);
  };

  /** @param {HTMLElement} element @param {number} sureness @returns {[string, number]} */
  const whyUnreachable = (element, sureness) => {
    if (probeKit.isTabbable(element)) return ["skipped", 0.6];
    if (sureness < 1) return ["mouse-only", sureness];
    // Clear and step buttons repeat what keys do in the field beside them.
    const besideField = parentOf(element)?.querySelector("input:not([tabindex='-1']), [role=combobox]");
    if (besideField || closest(element, '[aria-hidden="true"]')) return ["removed", 0.5];
    return element.matches(`${NATIVE}, [tabindex]`) ? ["removed", 0.8] : ["mouse-only", 0.92];
  };

  /** The contrast of an element's text on plain colours; null if there is more behind it. @param {Element} element */
  const plainContrast = (element) => {
    const text = [element, ...below(element)].find((one) =>
      [...one.childNodes].some((node) => node instanceof Text && /\p{L}/u.test(node.data)) && probeKit.isSeen(one));
    const styles = lineage(text ?? null).map((one) => getComputedStyle(one));
    const layers = [styles[0]?.color, ...styles.map((style) => style.backgroundColor), "white"].map((css) => probeKit.colourOf(css ?? ""));
    const opaque = layers.findIndex((colour, place) => place > 0 && colour?.[3] === 1);
    const isPlain = styles.slice(0, opaque).every((style) => style.backgroundImage === "none" && style.opacity === "1");
    const isPainted = (/** @type {string} */ part) => getComputedStyle(element, part).position === "absolute";
    if (!text || !isPlain || layers.includes(null) || isPainted("::before") || isPainted("::after")) return null;
    const { color } = /** @type {any} */ (axe.commons);
    const stack = /** @type {number[][]} */ (layers).slice(0, opaque + 1).map((parts) => new color.Color(...parts));
    const background = stack.slice(1).reduceRight((under, over) => color.flattenColors(over, under));
    return {
      ratio: Math.floor(color.getContrast(background, stack[0]) * 100) / 100,
      expected: probeKit.isLargeText(styles[0]) ? 3 : 4.5,
      foreground: /** @type {string} */ (color.flattenColors(stack[0], background).toHexString()),
      background: /** @type {string} */ (background.toHexString()),
    };
  };

  return {
    /** The focused element, once the page has reacted; null if it has none. */
    async where() {
      const reacts = (/** @type {Element | null} */ one) =>
        lineage(one).some((node) => !node.matches("html, body") && listens(node, /focus|blur|key/));
      const involved = [last, active(), ...blurred];
      blurred.clear();
      if (involved.some(reacts)) await probeKit.pause(HANDLER_MS);
      probeKit.finishAnimations(active() ?? undefined);
      const focused = active();
      if (focused && !(surfaceOf(focused) && probeKit.exposedPoint(focused))) {
        await probeKit.pause(HANDLER_MS);
        probeKit.finishAnimations(focused);
      }
      const element = (last = active());
      if (!element) return null;
      const surface = surfaceOf(element);
      const isSealed = element.matches("iframe, frame, embed, object") || (!element.matches(probeKit.FOCUSABLE) && element.localName.includes("-"));
      const cover = surface && stickyCover(surface);
      return {
        id: idOf(element),
        frame: probeKit.frameIndex(element),
        patience: isSealed ? 300 : element.matches(MANY_STOPS) ? 15 : 1,
        isHidden: !surface,
        isAriaHidden: Boolean(closest(element, '[aria-hidden="true" i]')),
        hasFocusHandler: listens(element, /^focus/),
        isNativeField: element.matches("input, select"),
        cover: cover ? `<${cover.localName}${cover.id ? `#${cover.id}` : ""}>` : null,
        contrast: element.matches(CONTROL) ? plainContrast(element) : null,
        contextChanges: probeKit.contextChanges(),
      };
    },

    /** Of these stops, those whose Enter may close what holds focus. @param {number[]} ids */
    exits: (ids) => {
      const isButton = (/** @type {number} */ id) => at(id).matches("button, a[href], summary, [role=button], [type=button], [type=submit]");
      const buttons = ids.filter((id) => isButton(id) && !probeControls.looksHarmful(at(id)));
      return buttons.sort((a, b) => Number(probeControls.looksLikeClosing(at(b))) - Number(probeControls.looksLikeClosing(at(a))));
    },

    /** Keys that the page's text names, one of which may be its way out of a trap. */
    announcedKeys() {
      const chords = /\b(?:(?:ctrl|control|alt|shift|maj)\s*[+-]\s*)+(?:F\d{1,2}|\w+)|\bF\d{1,2}\b|(?<=\b(?:press|touche)\s+(?:the\s+)?["«“]?\s?)\w(?=\b)/gi;
      const found = [...(document.body?.innerText ?? "").matchAll(chords)].map(([keys]) =>
        keys.toLowerCase().replace(/\s*[+-]\s*/g, "+").replace("maj", "shift").replace("ctrl", "control"));
      return [...new Set(found)].slice(0, 4);
    },

    hasSticky: () =>
      document.documentElement.scrollHeight > innerHeight &&
      below(document).some((one) => /fixed|sticky/.test(getComputedStyle(one).position) && probeKit.isSeen(one)),

    /** @param {number} ms */
    async settle(ms) {
      await probeKit.pause(ms);
      probeKit.finishAnimations();
    },

    /** @param {number} id */
    focus: (id) => at(id).focus(),

    /** The text's contrast as it is now. @param {number} id */
    contrast(id) {
      probeKit.finishAnimations(at(id));
      return plainContrast(at(id));
    },

    /** One of each kind among these stops. @param {number[]} ids */
    kinds: (ids) => ids.map((id) => focusProbe.kindOf(at(id))),

    /**
     * @param {number[]} ids The stops of the walk.
     * @param {boolean} isWhole Whether it went round the whole page.
     */
    faults(ids, isWhole) {
      probeKit.refresh();
      const reached = new Set(ids.map(at));
      const ofStops = [...reached].flatMap((stop) => {
        const sureness = stop.isConnected && !stop.matches(CONTROL) ? probeControls.clickability(stop) : 0;
        return sureness > 0 ? probeControls.roleFaults(stop, sureness) : [];
      });
      const unreached = (isWhole ? probeControls.inventory() : []).filter(
        ({ element }) =>
          !reached.has(element) &&
          probeKit.inScope(element) &&
          !isReachedOtherwise(element, reached) &&
          // What a dialog covers is out of the mouse's reach too.
          probeKit.expose(surfaceOf(element) ?? element),
      );
      const toSuspect = (/** @type {(typeof unreached)[0]} */ { element, sureness }) =>
        suspect("keyboard-inaccessible", ...whyUnreachable(element, sureness), element);
      return [...ofStops, ...unreached.map(toSuspect)];
    },
  };
})();
