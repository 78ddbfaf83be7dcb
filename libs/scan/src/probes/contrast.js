// Finds where text is drawn, and hides it so that the pixels behind it can be seen.
/* global probeKit */
/* exported contrastProbe */
var contrastProbe = (() => {
  const { select, lineage, colourOf, isLargeText, area, addStyle, pause, below } = probeKit;
  const MAX_LINES = 12;
  const IMAGE_WAIT_MS = 1500;
  const LOGO = '[class*="logo" i]:not([class*="logout" i]), [id*="logo" i]:not([id*="logout" i]), [class*="brand" i]';
  const MAX_LOGO_LENGTH = 40;
  const FIELD = "input:not([type=hidden]), select, textarea, [role=slider], [role=switch], [role=combobox]";

  /** @type {Range[]} */
  let ranges = [];
  let unstyle = () => {};

  /** @param {DOMRect} one @param {DOMRect} other */
  const meet = (one, other) =>
    one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

  /** @param {Element} element */
  const mayBeLogo = (element) => (probeKit.closest(element, LOGO)?.textContent?.trim().length ?? Infinity) <= MAX_LOGO_LENGTH;

  /** Whether the controls that it is wrapped up with are all disabled, as a slider's figures are. @param {Element} element */
  const mayBeInactive = (element) => {
    const wrapper = lineage(element).slice(1, 3).find((one) => one.querySelector(FIELD));
    return wrapper !== undefined && [...wrapper.querySelectorAll(FIELD)].every((one) => one.matches(":disabled, [aria-disabled=true]"));
  };

  /** @param {Element} element */
  const textRanges = (element) =>
    [...element.childNodes]
      .filter((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data))
      .map((node) => {
        const range = new Range();
        range.selectNodeContents(node);
        return range;
      });

  return {
    /**
     * For each element, its text's colour and lines; null where pixels would prove nothing.
     * @param {string[][]} paths
     */
    async texts(paths) {
      const elements = paths.map(select);
      const linesOf = (/** @type {Element} */ element) =>
        textRanges(element).flatMap((range) => [...range.getClientRects()].filter((box) => box.width > 2));
      const lines = elements.flatMap((element) => (element ? linesOf(element) : []));
      // Lazy images wait for a scroll, and text would be judged against the blank behind them.
      const awaited = below(document)
        .filter((image) => image instanceof HTMLImageElement)
        .filter((image) => !image.complete && lines.some((line) => meet(line, image.getBoundingClientRect())));
      for (const image of awaited) image.loading = "eager";
      await Promise.race([Promise.allSettled(awaited.map((image) => image.decode())), pause(IMAGE_WAIT_MS)]);
      const missing = awaited.filter((image) => !image.complete).map((image) => image.getBoundingClientRect());

      ranges = [];
      return elements.map((element) => {
        if (!element || element instanceof SVGElement) return null;
        const [style, lines] = [getComputedStyle(element), linesOf(element).slice(0, MAX_LINES)];
        const [colour, styles] = [colourOf(style.webkitTextFillColor), lineage(element).map((one) => getComputedStyle(one))];
        const isAltered = styles.some(({ mixBlendMode, filter }) => mixBlendMode !== "normal" || !/^(none|drop-shadow)/.test(filter));
        const isUnready = lines.some((line) => missing.some((image) => meet(line, image)));
        if (!colour?.[3] || isAltered || isUnready || parseFloat(style.webkitTextStrokeWidth) > 0) return null;
        ranges.push(...textRanges(element));
        return {
          colour: colour.slice(0, 3),
          alpha: colour[3],
          opacity: styles.reduce((product, { opacity }) => product * Number(opacity), 1),
          size: parseFloat(style.fontSize),
          isLarge: isLargeText(style),
          hasShadow: style.textShadow !== "none",
          mayBeExempt: mayBeLogo(element) || mayBeInactive(element),
          lines: lines.map(area),
        };
      });
    },

    /** A highlight changes no element, so it starts no transition and wakes no observer. */
    hide() {
      const roots = ranges.map((range) => range.startContainer.getRootNode());
      unstyle = addStyle(roots, "::highlight(a11yfarm) { color: transparent }");
      CSS.highlights.set("a11yfarm", new Highlight(...ranges));
    },

    show() {
      CSS.highlights.delete("a11yfarm");
      unstyle();
    },
  };
})();
