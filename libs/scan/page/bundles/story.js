// How far Storybook has got with its story. It runs among the page's own scripts.

const { __STORYBOOK_PREVIEW__: preview, __STORYBOOK_ADDONS_CHANNEL__: channel } = /** @type {any} */ (window);

function error() {
  if (document.body?.classList.contains("sb-show-errordisplay"))
    return document.querySelector("#error-message")?.textContent || "Storybook shows an error";
  // A play function's error leaves no trace in the page.
  const thrown = channel?.last?.("playFunctionThrewException")?.[0];
  return thrown ? `${thrown.message}` : null;
}

export default {
  phase: preview?.currentRender?.phase ?? null,
  error: error()?.trim().slice(0, 300).toWellFormed() ?? null,
};
