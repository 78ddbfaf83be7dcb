import "@shoelace-style/shoelace/dist/themes/light.css";
import { registerIconLibrary } from "@shoelace-style/shoelace";

const ICONS = { plus: "M11 4h2v7h7v2h-7v7h-2v-7H4v-2h7z", flag: "M5 3h14l-4 5 4 5H7v8H5z" };
const svg = (name) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>`;
registerIconLibrary("inline", {
  resolver: (name) => `data:image/svg+xml,${encodeURIComponent(svg(name))}`,
  mutator: (icon) => icon.setAttribute("fill", "currentColor"),
});

const dialog = document.querySelector("sl-dialog");
document.getElementById("open-dialog").addEventListener("click", () => dialog.show());
for (const button of dialog.querySelectorAll("sl-button")) button.addEventListener("click", () => dialog.hide());
