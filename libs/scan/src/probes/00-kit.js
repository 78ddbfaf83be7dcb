// What the probes share. They act on a page where rules only read it, one frame each, driven from Rust.
/* global axe */
/* exported probeKit */
/**
 * @typedef {{ x: number, y: number, width: number, height: number }} ProbeArea
 * @typedef {{ id: number, selector: string[], html: string, tagName: string, role: string | null, name: string,
 *   states: Record<string, string>, inScope: boolean }} ProbeElement
 * @typedef {{ rule: string, key: string, confidence: number, element: ProbeElement,
 *   measured: Record<string, string | number> }} ProbeSuspect
 */
var probeKit = (() => {
  /** Left by axe.js in our isolated world. */
  const kept = /** @type {{ context?: any, frameElements?: (Element | null)[] }} */ (globalThis);

  const STATES = ["expanded", "pressed", "checked", "selected", "current", "disabled", "haspopup", "valuenow"];
  const FOCUSABLE = `a[href], area[href], button, input:not([type="hidden" i]), select, textarea, summary, iframe,
    audio[controls], video[controls], [tabindex], [contenteditable]:not([contenteditable="false" i])`;

  /** @type {HTMLElement[]} */
  const numbered = [];
  /** @type {Map<Element, number>} */
  const numbers = new Map();
  /** @type {WeakMap<Element, string[]>} */
  const listeners = new WeakMap();

  /** @param {Element} element */
  const idOf = (element) => {
    if (!numbers.has(element)) numbers.set(element, numbered.push(/** @type {HTMLElement} */ (element)) - 1);
    return numbers.get(element) ?? -1;
  };

  /** @param {Element} element @returns {Element | null} */
  const parentOf = (element) =>
    element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot} */ (element.getRootNode()).host ?? null;

  /** The element, then its ancestors as they are rendered. @param {Element | null} element */
  const lineage = (element) => {
    const found = [];
    for (; element; element = parentOf(element)) found.push(element);
    return found;
  };

  /** @param {Element} element @param {string} css */
  const closest = (element, css) => lineage(element).find((ancestor) => ancestor.matches(css)) ?? null;

  /** @param {Element} outer @param {Element | null} inner */
  const holds = (outer, inner) => lineage(inner).includes(outer);

  /** Every element below, through open shadow roots. @param {ParentNode} root @param {HTMLElement[]} found */
  const below = (root, found = []) => {
    if (root instanceof Element && root.shadowRoot) below(root.shadowRoot, found);
    for (const element of root.querySelectorAll("*")) {
      found.push(/** @type {HTMLElement} */ (element));
      if (element.shadowRoot) below(element.shadowRoot, found);
    }
    return found;
  };

  const active = () => {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    const isNothing = element === document.body || element === document.documentElement;
    return isNothing ? null : /** @type {HTMLElement | null} */ (element);
  };

  /** @param {Element} element */
  const isRendered = (element) => element.checkVisibility({ visibilityProperty: true });

  /** Whether a sighted user can see it, after scrolling if need be. @param {Element} element @returns {boolean} */
  const isSeen = (element) => {
    if (element.matches("area")) return true;
    if (getComputedStyle(element).display === "contents") return [...element.children].some(isSeen);
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
    let { left, top, right, bottom } = element.getBoundingClientRect();
    if (right - left <= 1 || bottom - top <= 1) {
      // A link may be given its size by a floated or positioned child, or by a pseudo-element.
      const isDrawn = (/** @type {string} */ part) => getComputedStyle(element, part).content !== "none";
      const spills = getComputedStyle(element).overflowX === "visible";
      const hasText = Boolean(element.textContent?.trim()) && getComputedStyle(element).fontSize !== "0px";
      if (!spills || !(hasText || [...element.children].some(isSeen) || isDrawn("::before") || isDrawn("::after"))) {
        return false;
      }
      [right, bottom] = [Math.max(right, left + 2), Math.max(bottom, top + 2)];
    }
    let position = "static";
    for (const ancestor of lineage(element).filter((one) => !one.matches("html, body"))) {
      const style = getComputedStyle(ancestor);
      const isOutOfFlow = style.position === "absolute" || style.position === "fixed";
      if (isOutOfFlow && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return false;
      if (/^inset\((50|100)%\)$/.test(style.clipPath)) return false;
      if (position === "fixed" || (position === "absolute" && style.position === "static")) continue;
      position = style.position;
      if (ancestor === element || style.overflowX === "visible" || style.display === "inline") continue;
      const box = ancestor.getBoundingClientRect();
      if (/auto|scroll/.test(style.overflow)) ({ left, top, right, bottom } = box);
      [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
      [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
      if (right - left <= 1 || bottom - top <= 1) return false;
    }
    if (position === "fixed") return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    const isRightToLeft = getComputedStyle(document.documentElement).direction === "rtl";
    const leftEdge = isRightToLeft ? innerWidth - document.documentElement.scrollWidth : 0;
    return right + scrollX > leftEdge && bottom + scrollY > 0;
  };

  /** What shows for a control: styled checkboxes hide their input behind its label. @param {Element} element */
  const surfaceOf = (element) => {
    const labels = element instanceof HTMLInputElement || element instanceof HTMLSelectElement ? element.labels : null;
    return [element, ...(labels ?? [])].find(isSeen) ?? null;
  };

  /** @param {number} x @param {number} y */
  const hitAt = (x, y) => {
    let hit = document.elementFromPoint(x, y);
    for (let inner; hit?.shadowRoot && (inner = hit.shadowRoot.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
    return hit;
  };

  /** A point in the viewport where the mouse meets the element, if there is one. @param {Element} element */
  const exposedPoint = (element) => {
    for (const box of element.getClientRects()) {
      const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
      const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
      const hit = hitAt(x, y);
      if (holds(element, hit) || hit?.shadowRoot?.contains(element)) return { x, y };
    }
    return null;
  };

  /** Scrolls only if it must. @param {Element} element */
  const expose = (element) => {
    const point = exposedPoint(element);
    if (!point) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return point ?? exposedPoint(element);
  };

  /** @param {Element} element */
  const isDisabled = (element) => element.matches(":disabled") || closest(element, '[aria-disabled="true"], [inert]');

  /** @param {HTMLElement} element */
  const isTabbable = (element) =>
    element.matches(FOCUSABLE) &&
    (element.tabIndex >= 0 || (element.isContentEditable && !element.hasAttribute("tabindex"))) &&
    !element.matches(":disabled") &&
    isRendered(element) &&
    !closest(element, "[inert]");

  /** Whether the `selector` and `exclude` arguments take it in: the nearest of the two decides. @param {Element} element */
  const inScope = (element) => {
    const { include = [], exclude = [] } = kept.context ?? {};
    if (include.length + exclude.length === 0) return true;
    /** @param {any[]} paths @returns {Element[]} */
    const here = (paths) =>
      paths.filter((path) => path.length === 1).flatMap(([css]) => /** @type {any} */ (axe.utils).shadowSelectAll(css));
    const [included, excluded] = [here(include), here(exclude)];
    const nearest = lineage(element).find((one) => included.includes(one) || excluded.includes(one));
    return nearest ? !excluded.includes(nearest) : include.length === 0;
  };

  /** Names and selectors come from axe-core's copy of the tree, which is made again once the page has changed. */
  const refresh = () => {
    axe.teardown();
    axe.setup(document);
  };

  /** @param {Element} element */
  const roleOf = (element) => {
    const { commons, utils } = /** @type {any} */ (axe);
    if (!utils.getNodeFromTree(element) && element.isConnected) refresh();
    return element.isConnected ? /** @type {string | null} */ (commons.aria.getRole(element)) : null;
  };

  /** @param {Element} element @returns {string} */
  const nameOf = (element) => {
    roleOf(element);
    return element.isConnected ? axe.commons.text.accessibleText(element).replace(/\s+/g, " ").trim() : "";
  };

  /** @param {Element} element */
  const statesOf = (element) => {
    const states = STATES.map((state) => [state, element.getAttribute(`aria-${state}`)]);
    if (element.matches("[type=checkbox], [type=radio]")) states.push(["checked", String(element.matches(":checked"))]);
    if (element.matches("details > summary")) states.push(["expanded", String(element.matches("[open] > *"))]);
    if (element.matches(":disabled")) states.push(["disabled", "true"]);
    return /** @type {Record<string, string>} */ (Object.fromEntries(states.filter(([, value]) => value !== null)));
  };

  /** @param {Element} element @returns {ProbeElement} */
  const describe = (element) => {
    const [role, name] = [roleOf(element), nameOf(element).slice(0, 300)];
    const { selector, source } = new /** @type {any} */ (axe.utils).DqElement(element);
    return {
      id: idOf(element),
      selector: selector.flat(Infinity),
      html: source ?? "",
      tagName: element.localName,
      role,
      name,
      states: statesOf(element),
      inScope: inScope(element),
    };
  };

  /** Jumps to the end of every transition, to see what a user would see a moment later. @param {Element} [near] */
  const finishAnimations = (near) => {
    for (const root of new Set([document, /** @type {ShadowRoot} */ (near?.getRootNode() ?? document)])) {
      for (const animation of root.getAnimations?.() ?? []) {
        const isFinite = Number.isFinite(animation.effect?.getComputedTiming().endTime);
        if (isFinite && animation.playState === "running" && animation.playbackRate !== 0) animation.finish();
      }
    }
  };

  /** Style that no content security policy refuses. Returns its undoing. @param {Iterable<Node>} roots @param {string} css */
  const addStyle = (roots, css) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    const styled = /** @type {ShadowRoot[]} */ ([...new Set(roots)]);
    for (const root of styled) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    return () => {
      for (const root of styled) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    };
  };

  /** Red, green and blue to 255, and alpha to 1. @param {string} css */
  const colourOf = (css) => {
    const colour = new /** @type {any} */ (axe.commons).color.Color();
    try {
      colour.parseString(css);
    } catch {
      return null;
    }
    return /** @type {number[]} */ ([colour.red, colour.green, colour.blue, colour.alpha]);
  };

  /** @param {CSSStyleDeclaration} style */
  const isLargeText = ({ fontSize, fontWeight }) => parseFloat(fontSize) >= (Number(fontWeight) >= 700 ? 18.66 : 24);

  /** @param {{ x: number, y: number, width: number, height: number }} box @returns {ProbeArea} */
  const area = ({ x, y, width, height }) => ({ x, y, width, height });

  /** @type {{ focused: HTMLElement | null, x: number, y: number } | null} */
  let before = null;
  let contextChanges = 0;
  let isHeld = false;

  return {
    FOCUSABLE, idOf, parentOf, lineage, closest, holds, below, active, isRendered, isSeen, surfaceOf, hitAt,
    exposedPoint, expose, isDisabled, isTabbable, inScope, refresh, roleOf, nameOf, statesOf, describe,
    finishAnimations, addStyle, colourOf, isLargeText, area,

    /** @param {number} id */
    at: (id) => numbered[id],

    /** @param {string[]} path Through shadow roots, as a finding gives it. @returns {HTMLElement | null} */
    select: (path) => /** @type {HTMLElement | null} */ (axe.utils.shadowSelect(/** @type {any} */ (path))),

    /** Timers do not fire where scripts are sandboxed away. @param {number} ms */
    pause: (ms) => new Promise((resolve) => AbortSignal.timeout(ms).addEventListener("abort", () => resolve(null))),

    /**
     * @param {string} rule @param {string} key @param {number} confidence @param {Element} element
     * @param {Record<string, string | number>} measured
     * @returns {ProbeSuspect}
     */
    suspect: (rule, key, confidence, element, measured = {}) => ({
      rule, key, confidence, measured, element: describe(element),
    }),

    /** @param {number[]} ids */
    describeAll: (ids) => ids.map((id) => describe(numbered[id])),

    document: () => document,

    /** @param {string[][]} events @param {Element[]} nodes */
    noteListeners: (events, ...nodes) => nodes.forEach((node, at) => listeners.set(node, events[at])),

    /** @param {Element} element @param {RegExp} events */
    listens: (element, events) => listeners.get(element)?.some((event) => events.test(event)) ?? false,

    /** Its place among this frame's scanned frames, or -1. @param {Element} element */
    frameIndex: (element) => kept.frameElements?.indexOf(element) ?? -1,

    /** Where a frame's viewport is in this one. @param {number} at @param {boolean} reveal */
    frameArea(at, reveal) {
      const frame = /** @type {Element} */ (kept.frameElements?.[at]);
      if (reveal) frame.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      const [box, { paddingLeft, paddingTop }] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
      const [x, y] = [box.x + frame.clientLeft + parseFloat(paddingLeft), box.y + frame.clientTop + parseFloat(paddingTop)];
      return { x, y, width: frame.clientWidth, height: frame.clientHeight };
    },

    /** In the document's coordinates. */
    viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }),

    extent: () => {
      const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
      return { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) };
    },

    /** In the viewport's coordinates; null for one that has gone. @param {string[][]} paths */
    areasOf: (paths) =>
      paths.map((path) => {
        const box = axe.utils.shadowSelect(/** @type {any} */ (path))?.getBoundingClientRect();
        return box && box.width * box.height > 0 ? area(box) : null;
      }),

    /** Stops the page from leaving, which the browser's own hold would only do after `beforeunload` had run. */
    holdStill() {
      before = { focused: active(), x: scrollX, y: scrollY };
      isHeld = true;
      /** @param {Event} event */
      const stop = (event) => {
        if (!isHeld) return;
        event.preventDefault();
        contextChanges += 1;
      };
      // The page's own handlers have run by the time an event has bubbled up to the window.
      addEventListener("submit", stop);
      addEventListener("a11yfarm-popup", stop);
      addEventListener("click", (event) => {
        const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
        if (link?.matches('[href]:not([href^="#"], [href^="javascript:" i])') && !event.defaultPrevented) stop(event);
      });
      // A new window is beyond the browser's hold, so that cannot wait for an event which may never bubble up.
      const baseTarget = document.querySelector("base")?.target ?? "";
      for (const [type, kind] of /** @type {const} */ ([["click", HTMLAnchorElement], ["submit", HTMLFormElement]])) {
        addEventListener(type, (event) => {
          const source = /** @type {Element | undefined} */ (event.composedPath().find((node) => node instanceof kind));
          if (source && !/^(_self|_top|_parent)?$/i.test(source.getAttribute("target") ?? baseTarget)) stop(event);
        }, true);
      }
      /** @type {any} */ (globalThis).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
        if (!event.destination.sameDocument) stop(event);
      });
    },

    letGo: () => void (isHeld = false),

    /** Where to press; null if it cannot be reached now. @param {number} id */
    aim(id) {
      const surface = numbered[id].isConnected ? surfaceOf(numbered[id]) : null;
      return surface && expose(surface);
    },

    /** How many times the page has tried to leave, submit or open a window. */
    contextChanges: () => contextChanges,

    /** Puts focus and scrolling back as they were found. */
    putBack() {
      if (!before) return;
      if (before.focused) before.focused.focus({ preventScroll: true });
      else active()?.blur();
      scrollTo({ left: before.x, top: before.y, behavior: "instant" });
    },
  };
})();
