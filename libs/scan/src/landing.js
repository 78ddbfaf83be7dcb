// What a page is and where it leads, for the scan that it is part of.
(() => {
  const MAX_LINKS = 5000;

  /**
   * Through open shadow roots.
   * @param {Document | ShadowRoot} root @param {string} css @returns {Element[]}
   */
  const all = (root, css) =>
    [...root.querySelectorAll("*")].flatMap((one) => [
      ...(one.matches(css) ? [one] : []),
      ...(one.shadowRoot ? all(one.shadowRoot, css) : []),
    ]);

  return {
    title: () => document.title.slice(0, 500).toWellFormed(),

    /** The visible password fields, and the form of the first. */
    loginForm() {
      const isShown = (/** @type {Element} */ one) => one.checkVisibility({ visibilityProperty: true });
      const passwords = /** @type {HTMLInputElement[]} */ (all(document, 'input[type="password" i]').filter(isShown));
      const around = passwords[0]?.form ?? /** @type {ParentNode | undefined} */ (passwords[0]?.getRootNode());
      const fields = [...(around?.querySelectorAll("input") ?? [])].filter(isShown);
      return {
        passwordFields: passwords.length,
        asksWho: fields.some(({ type }) => ["text", "email", "tel"].includes(type)),
        fields: fields.map(({ type, name }) => `${type}:${name}`).join().toWellFormed(),
      };
    },

    isPasswordFocused: () => all(document, 'input[type="password" i]:focus').length > 0,

    links: () =>
      all(document, "a[href], area[href], frame[src]").slice(0, MAX_LINKS).map((link) => ({
        url: URL.parse(link.getAttribute("href") ?? link.getAttribute("src") ?? "", link.baseURI)?.href ?? "",
        text: [link.textContent, link.ariaLabel, link.getAttribute("title"), link.querySelector("img")?.alt]
          .map((text) => text?.trim().slice(0, 200).toWellFormed())
          .find(Boolean) ?? "",
        download: link.hasAttribute("download"),
        rel: link.getAttribute("rel")?.toWellFormed() ?? "",
      })),
  };
})();
