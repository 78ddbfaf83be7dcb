// What a page still has pending, as far as its DOM shows.
(() => {
  /**
   * What lasts from one call to the next. Under a plain name, an element with that id would be found in its place.
   * @type {{ lastChange?: number, changes?: MutationObserver, startedFrames?: WeakSet<Element> }}
   */
  const kept = (/** @type {any} */ (globalThis)[Symbol.for("a11yfarm ready")] ??= {});

  /**
   * The document with its open shadow roots and the frames that it can see into.
   * @param {Document | ShadowRoot} root
   * @returns {(Document | ShadowRoot)[]}
   */
  const roots = (root) => {
    const found = [root];
    for (const element of root.querySelectorAll("*")) {
      const inner = element.shadowRoot ?? (element.localName === "iframe" ? /** @type {HTMLIFrameElement} */ (element).contentDocument : null);
      if (inner) found.push(...roots(inner));
    }
    return found;
  };

  /** @param {Animation} animation */
  const timeLeft = (animation) => {
    // An animation driven by scrolling has no time of its own.
    if (animation.playState !== "running" || typeof animation.currentTime !== "number") return 0;
    const end = Number(animation.effect?.getComputedTiming().endTime ?? 0);
    const distance = animation.playbackRate < 0 ? animation.currentTime : end - animation.currentTime;
    return distance / Math.abs(animation.playbackRate);
  };

  const started = (kept.startedFrames ??= new WeakSet());

  /**
   * Lazy frames would wait for a scroll that never comes. The attribute is put back as it was.
   * @param {Document | ShadowRoot} root
   */
  const startLazyFrames = (root) => {
    for (const frame of root.querySelectorAll('iframe[loading="lazy" i]')) {
      if (started.has(frame)) continue;
      started.add(frame);
      const written = frame.getAttribute("loading") ?? "lazy";
      frame.setAttribute("loading", "eager");
      frame.setAttribute("loading", written);
    }
  };

  /** @param {Document | ShadowRoot} root */
  const observe = (root) => {
    kept.changes ??= new MutationObserver(() => (kept.lastChange = performance.now()));
    kept.changes.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  };

  return {
    watch() {
      startLazyFrames(document);
      observe(document);
    },

    pending() {
      const all = roots(document);
      all.forEach(startLazyFrames);
      all.forEach(observe);
      return {
        hasScripts: all.some((root) => root.querySelector("script, [onload]") !== null),
        isBusy: all.some((root) => [...root.querySelectorAll('[aria-busy="true"]')].some((region) => region.checkVisibility())),
        loadsFonts: [...document.fonts].some((font) => font.status === "loading"),
        animationsMs: all
          .flatMap((root) => root.getAnimations())
          .map(timeLeft)
          .filter((ms) => ms > 0 && Number.isFinite(ms)),
        quietMs: performance.now() - (kept.lastChange ?? 0),
      };
    },

    /** @returns {Promise<void>} */
    nextFrame: () =>
      new Promise((resolve) => {
        requestAnimationFrame(() => setTimeout(resolve));
        // A page that is not being drawn gets no frames, and one without scripts no timers.
        AbortSignal.timeout(200).addEventListener("abort", () => resolve());
      }),
  };
})();
