// The buttons that copy a selector, a fix or the report's own address.
(() => {
  "use strict";

  const SHOWN_MS = 1500;
  const announcer = /** @type {HTMLElement} */ (document.querySelector("#copied"));

  /** A report that is served over plain HTTP has no clipboard but through the `copy` event. @param {string} text */
  function copy(text) {
    /** @param {ClipboardEvent} event */
    const hand = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", hand);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", hand);
    return isCopied;
  }

  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest(".copy") : null;
    const code = button?.closest("[data-copies]")?.querySelector("code");
    if (!(button instanceof HTMLElement) || !copy(code?.textContent ?? location.href)) return;
    button.dataset.done = announcer.textContent = announcer.dataset.done ?? "";
    setTimeout(() => {
      delete button.dataset.done;
      announcer.textContent = "";
    }, SHOWN_MS);
  });
})();
