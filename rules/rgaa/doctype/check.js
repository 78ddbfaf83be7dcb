import { kindOfDoctype } from "#dom/markup.js";
import { isTopDocument } from "#dom/tree.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ audit }) {
  if (!isTopDocument()) return;
  const [root, kind] = [document.documentElement, kindOfDoctype()];
  const measured = { doctype: document.doctype && new XMLSerializer().serializeToString(document.doctype) };
  // The parser drops a doctype that comes after anything else.
  if (kind === "none") yield failed(root, audit?.served?.hasDoctype ? "doctype-late" : "doctype-absent", 1);
  if (kind === "invalid") yield failed(root, "top-doctype-invalid", 1, measured);
  // The parser takes one that is badly written for no doctype at all.
  if (kind === "unknown" || (kind === "html5" && document.compatMode === "BackCompat"))
    yield cantTell(root, "top-doctype-unknown", measured);
}
