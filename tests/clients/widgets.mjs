// A page with 30 distinct widgets of ten kinds. Each shows one fault, which a scan at rest does not see.

const SUBJECTS = `Billing Shipping Returns Loyalty Privacy Invoices Vouchers Delivery Payments Profile Security Devices
  Language Currency Receipts Wishlist Reviews Support Warranty Stores Careers Partners Newsletter Rewards Gifts Samples
  Repairs Recycling Addresses Calendar`.split(/\s+/);

const picture = (id) =>
  `<img id="${id}-fault" width="24" height="24" src="data:image/gif;base64,R0lGODlhAQABAAAAACw=">`;
const field = (id) => `<p>Tell us more.</p><input id="${id}-fault">`;
const pale = (id, text) => `<span id="${id}-fault" style="color: #ccc">${text}</span>`;
const item = (role, text) =>
  `<div role="${role}" tabindex="-1" ${role === "option" ? 'aria-selected="false"' : ""}>${text}</div>`;

const KINDS = [
  (id, name) =>
    `<button aria-expanded="false" aria-controls="${id}" data-toggles>${name}</button><div id="${id}" hidden>${field(id)}</div>`,
  (id, name) => `<details><summary>${name}</summary>${field(id)}</details>`,
  (id, name) => `<div role="tablist" aria-label="${name}">
      <button role="tab" aria-selected="true" aria-controls="${id}-first">Summary</button>
      <button role="tab" aria-selected="false" aria-controls="${id}" tabindex="-1">${name}</button></div>
    <div role="tabpanel" id="${id}-first">In brief.</div><div role="tabpanel" id="${id}" hidden>${field(id)}</div>`,
  (id, name) => `<button aria-haspopup="menu" aria-expanded="false" aria-controls="${id}" data-toggles>${name}</button>
    <div role="menu" id="${id}" class="layer" hidden>${item("menuitem", "Print")}${item("menuitem", `Share ${picture(id)}`)}</div>`,
  (
    id,
    name,
  ) => `<button aria-haspopup="listbox" aria-expanded="false" aria-controls="${id}" data-toggles>${name}</button>
    <div role="listbox" aria-label="${name}" id="${id}" class="layer" hidden>${item("option", "Newest")}${item("option", pale(id, "Oldest"))}</div>`,
  (id, name) => `<button popovertarget="${id}">${name}</button><div popover id="${id}">${field(id)}</div>`,
  (id, name) =>
    `<span class="hint"><button aria-describedby="${id}">${name}</button><span role="tooltip" id="${id}" class="layer" hidden>${pale(id, "About this.")}</span></span>`,
  (id, name) => `<button aria-haspopup="dialog" onclick="${id}.showModal()">${name}</button>
    <dialog id="${id}" aria-label="${name}">${field(id)}<button onclick="${id}.close()">Close</button></dialog>`,
  (id, name) => `<button onclick="mount(this, '${id}')">${name}</button><template id="${id}">${field(id)}</template>`,
  (id, name) => `<form novalidate><label>${name} <input required aria-describedby="${id}-fault"></label>
    <button>Check ${name}</button><p id="${id}-fault" role="alert" style="color: #f99"></p></form>`,
];

const SCRIPT = `
for (const opener of document.querySelectorAll("[data-toggles]")) {
  const part = document.getElementById(opener.getAttribute("aria-controls"));
  const show = (isOpen) => {
    [part.hidden, opener.ariaExpanded] = [!isOpen, String(isOpen)];
    if (part.role) (isOpen ? part.firstElementChild : opener).focus();
  };
  opener.onclick = () => show(part.hidden);
  if (part.role) part.onkeydown = ({ key, target }) => {
    if (key === "Escape") show(false);
    if (key.startsWith("Arrow")) (target.nextElementSibling ?? part.firstElementChild).focus();
  };
}
for (const list of document.querySelectorAll("[role=tablist]")) {
  const choose = (chosen) => {
    for (const tab of list.children) {
      [tab.ariaSelected, tab.tabIndex] = [String(tab === chosen), tab === chosen ? 0 : -1];
      document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    chosen.focus();
  };
  list.onclick = ({ target }) => target.role === "tab" && choose(target);
  list.onkeydown = ({ key, target }) => key.startsWith("Arrow") && choose(target.nextElementSibling ?? list.firstElementChild);
}
for (const hint of document.querySelectorAll(".hint")) {
  hint.onmouseenter = () => (hint.lastChild.hidden = false);
  hint.onmouseleave = () => (hint.lastChild.hidden = true);
  addEventListener("keydown", ({ key }) => key === "Escape" && hint.onmouseleave());
}
for (const form of document.forms) form.onsubmit = (event) => {
  event.preventDefault();
  form.lastElementChild.textContent = "This field is required.";
};
function mount(opener, id) {
  const dialog = Object.assign(document.createElement("dialog"), { ariaLabel: opener.textContent, onclose: () => dialog.remove() });
  dialog.append(document.getElementById(id).content.cloneNode(true));
  document.body.appendChild(dialog).showModal();
}`;

/** The id of the element at fault in each widget. */
export const FAULTS = SUBJECTS.map((_, at) => `w${at}-fault`);

export const WIDGETS_PAGE = `<!doctype html><html lang="en"><title>Your account</title>
<style>
  section { position: relative; margin: 12px } button, summary, input, [role=menuitem], [role=option] { padding: 8px }
  .layer { position: absolute; z-index: 1; padding: 8px; border: 1px solid; background: #fff }
</style>
<main><h1>Your account</h1>
${SUBJECTS.map((name, at) => `<section>${KINDS[at % KINDS.length](`w${at}`, name)}</section>`).join("\n")}
</main><script>${SCRIPT}</script></html>`;
