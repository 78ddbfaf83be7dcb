// Draws an element on its page's screenshot. A `.shot` button asks for that with a `picture` event.
(() => {
  "use strict";

  /** @typedef {[page: number, x: number, y: number, width: number, height: number]} Spot */
  /** @typedef {{image: HTMLImageElement, width: number, height: number}} Shot Its size is in the page's own pixels. */

  const THUMBNAIL = [720, 450];

  const viewer = /** @type {HTMLDialogElement} */ (document.querySelector("#viewer"));
  /** @param {string} selector */
  const inViewer = (selector) => /** @type {HTMLElement} */ (viewer.querySelector(selector));

  /** By page. All are loaded at once, since printing does not wait. @type {Map<number, Shot>} */
  const shots = new Map();
  for (const script of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("script[id^=shot-]"))) {
    const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${script.textContent}` });
    const [width, height] = [Number(script.dataset.width), Number(script.dataset.height)];
    shots.set(Number(script.id.replace("shot-", "")), { image, width, height });
  }

  /**
   * Draws the page's screenshot with the element outlined: all of it, or only the element's surroundings.
   * @param {HTMLElement} parent
   * @param {Spot} spot
   * @param {boolean} whole
   */
  function drawShot(parent, [page, x, y, width, height], whole) {
    const shot = /** @type {Shot} */ (shots.get(page));
    const [left, top] = [Math.max(x - 6, 2), Math.max(y - 6, 2)];
    const [right, bottom] = [Math.min(x + width + 6, shot.width - 2), Math.min(y + height + 6, shot.height - 2)];
    const canvas = /** @type {HTMLCanvasElement} */ (parent.querySelector("canvas"));
    [canvas.width, canvas.height] = whole ? [shot.width, shot.height] : THUMBNAIL;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    let stroke = 3;
    if (!whole) {
      const across = Math.min(shot.width, Math.max(380, (right - left) * 1.15, (bottom - top) * 1.8));
      const scale = canvas.width / across;
      /** Centred on the element, or from its start if it does not fit. @type {(...numbers: number[]) => number} */
      const origin = (from, to, span, limit) => Math.max(0, Math.min((from + to - span) / 2, from, limit - span));
      pen.scale(scale, scale);
      pen.translate(-origin(left, right, across, shot.width), -origin(top, bottom, canvas.height / scale, shot.height));
      stroke = across / 120;
    }
    const paint = () => {
      pen.drawImage(shot.image, 0, 0, shot.width, shot.height);
      // White around red shows on any background.
      Object.assign(pen, { lineJoin: "round", strokeStyle: "#fff", lineWidth: 2 * stroke });
      pen.strokeRect(left, top, right - left, bottom - top);
      Object.assign(pen, { strokeStyle: "#e0124a", lineWidth: stroke });
      pen.strokeRect(left, top, right - left, bottom - top);
    };
    if (shot.image.complete) paint();
    else shot.image.addEventListener("load", paint);
  }

  /** @param {Spot} spot @param {string} label */
  function view(spot, label) {
    const [, x, y] = spot;
    inViewer("h2").textContent = label;
    drawShot(viewer, spot, true);
    viewer.showModal();
    const scroller = inViewer(".scroller");
    scroller.scrollTo(x - scroller.clientWidth / 3, y - scroller.clientHeight / 3);
  }

  document.addEventListener("picture", (event) => {
    const { button, spot, label } = /** @type {CustomEvent<{button: HTMLElement, spot: Spot, label: string}>} */ (event)
      .detail;
    drawShot(button, spot, false);
    button.addEventListener("click", () => view(spot, label));
  });
  inViewer("button").addEventListener("click", () => viewer.close());
  viewer.addEventListener("click", (event) => event.target === viewer && viewer.close());
})();
