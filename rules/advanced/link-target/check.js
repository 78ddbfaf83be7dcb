import { namedLinks } from "#dom/links.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const link of namedLinks()) {
    const [, id] = link.getAttribute("href")?.match(/^#([\p{L}][\p{L}\p{N}_.:-]*)$/u) ?? [];
    if (!id || id.toLowerCase() === "top" || document.getElementById(id) || document.getElementsByName(id).length > 0)
      continue;
    // A script may take the fragment for a route, or for what to open.
    const isScripted = link
      .getAttributeNames()
      .some((name) =>
        /^(on|aria-(controls|expanded|haspopup)|data-.*(toggle|target|action|open|modal|tab|slide|route|box))/.test(
          name,
        ),
      );
    if (!isScripted) yield failed(link, "nowhere", 0.6, { id: excerpt(id) });
  }
}
