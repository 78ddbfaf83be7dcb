// Keeps the page from leaving, and puts it back as it was found.

import { expectActs } from "../dom/axe.js";
import { active } from "../dom/tree.js";
import { rememberScroll } from "./scroll.js";

/** @type {{ focused: HTMLElement | null, putScrollBack: () => void } | null} */
let before = null;
let attempts = 0;
let isHeld = false;
/** @type {string | null} */
let destination = null;

/** @param {Event} event */
function stop(event) {
  if (!isHeld) return;
  event.preventDefault();
  attempts += 1;
}

/** Where focus and scrolling are, for `putBack`. */
export const rememberPlace = () => void (before = { focused: active(), putScrollBack: rememberScroll() });

/** Such a form only closes its dialog. @param {SubmitEvent} event */
const closesDialog = ({ target, submitter }) =>
  /^dialog$/i.test(
    submitter?.getAttribute("formmethod") ?? /** @type {Element} */ (target).getAttribute("method") ?? "",
  );

/** Stops the page from leaving, which the browser's own hold would only do after `beforeunload` had run. */
export function holdStill() {
  rememberPlace();
  expectActs();
  isHeld = true;
  // The page's own handlers have run by the time an event has bubbled up to the window.
  addEventListener("submit", (event) => closesDialog(event) || stop(event));
  addEventListener("a11yfarm-popup", stop);
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.matches('[href]:not([href^="#"], [href^="javascript:" i])') && !event.defaultPrevented) stop(event);
  });
  // A new window is beyond the browser's hold, so that cannot wait for an event which may never bubble up.
  const baseTarget = document.querySelector("base")?.target ?? "";
  for (const [type, kind] of /** @type {const} */ ([
    ["click", HTMLAnchorElement],
    ["submit", HTMLFormElement],
  ])) {
    addEventListener(
      type,
      (event) => {
        const source = /** @type {Element | undefined} */ (event.composedPath().find((node) => node instanceof kind));
        if (source && !/^(_self|_top|_parent)?$/i.test(source.getAttribute("target") ?? baseTarget)) stop(event);
      },
      true,
    );
  }
  /** @type {any} */ (globalThis).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.destination.sameDocument) return;
    destination = event.destination.url;
    stop(event);
  });
}

export const letGo = () => void (isHeld = false);

/** How many times the page has tried to leave, submit or open a window. */
export const contextChanges = () => attempts;

/** Where a script last tried to send the page, told once. */
export function takeDestination() {
  const last = destination;
  destination = null;
  return last;
}

/** Puts focus and scrolling back as they were found. */
export function putBack() {
  if (!before) return;
  if (before.focused) before.focused.focus({ preventScroll: true });
  else active()?.blur();
  before.putScrollBack();
}
