// Keeps the filters in the address, after its #, so that they outlast a reload and can be shared.
(() => {
  "use strict";

  const form = /** @type {HTMLFormElement} */ (document.querySelector("#filters"));
  const fields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]")]);
  const impacts = fields.filter(({ name }) => name === "impact");

  function save() {
    const chosen = new URLSearchParams();
    for (const { name, type, checked, value } of fields.filter((field) => !impacts.includes(field))) {
      if (type === "checkbox" ? checked : value) chosen.set(name, value);
    }
    const ticked = impacts.filter(({ checked }) => checked).map(({ value }) => value);
    if (ticked.length < impacts.length) chosen.set("impact", ticked.join(" "));
    history.replaceState(null, "", `#${chosen}`);
  }

  function restore() {
    // Any other is a place in the report.
    if (location.hash && !location.hash.includes("=")) return;
    const chosen = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) {
      const given = chosen.get(field.name);
      if (field.type === "checkbox") field.checked = given?.split(" ").includes(field.value) ?? field.defaultChecked;
      else field.value = given ?? "";
    }
    form.dispatchEvent(new Event("input"));
  }

  // A link within the report must not replace the filters.
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
    const target = link && document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
    if (!target || event.defaultPrevented) return;
    event.preventDefault();
    if (!target.checkVisibility()) form.reset();
    // A reset takes effect after its event.
    setTimeout(() => (target.focus({ preventScroll: true }), target.scrollIntoView()));
  });

  if (location.hash) restore();
  form.addEventListener("input", save);
  form.addEventListener("reset", () => history.replaceState(null, "", "#"));
  addEventListener("hashchange", restore);
})();
