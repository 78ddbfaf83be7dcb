import "@material/web/all.js";
import { styles } from "@material/web/typography/md-typescale-styles.js";

document.adoptedStyleSheets.push(styles.styleSheet);

const byId = (id) => document.getElementById(id);
byId("open-dialog").addEventListener("click", () => byId("cancel").show());

const menu = byId("formats");
byId("export").addEventListener("click", () => (menu.open = !menu.open));
menu.addEventListener("opening", () => (byId("export").ariaExpanded = "true"));
menu.addEventListener("closing", () => (byId("export").ariaExpanded = "false"));

const tabs = document.querySelector("md-tabs");
tabs.addEventListener("change", () => {
  for (const panel of document.querySelectorAll("[role=tabpanel]")) {
    panel.hidden = panel.getAttribute("aria-labelledby") !== tabs.activeTab.id;
  }
});
