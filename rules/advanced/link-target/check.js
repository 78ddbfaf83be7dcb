import { namedLinks } from "#dom/links.js";
import { hasScripts } from "#dom/markup.js";
import { addressOf, pagesInMenu, skipLinks, soundsLikeSkipping, targetOf } from "#dom/navigation.js";
import { isTopDocument } from "#dom/tree.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Audit, Check } from "#finding" */

/** Whether the page needs a skip link, and none of those that it has can lead anywhere. @param {Audit | null} audit */
const hasOnlyDeadSkipLinks = (audit) =>
  skipLinks().every((link) => addressOf(link)?.hash && !targetOf(link)) && pagesInMenu() >= 2 && !hasScripts(audit);

/** @type {Check} */
export default function* ({ audit }) {
  for (const link of namedLinks()) {
    const [, id] = link.getAttribute("href")?.match(/^#([\p{L}][\p{L}\p{N}_.:-]*)$/u) ?? [];
    if (!id || id.toLowerCase() === "top" || targetOf(link)) continue;
    // A script may take the fragment for a route, or for what to open.
    const isScripted = link
      .getAttributeNames()
      .some((name) =>
        /^(on|aria-(controls|expanded|haspopup)|data-.*(toggle|target|action|open|modal|tab|slide|route|box))/.test(
          name,
        ),
      );
    if (isScripted) continue;
    const isSkip = isTopDocument() && skipLinks().includes(link);
    const isBroken = isSkip && soundsLikeSkipping(link) && hasOnlyDeadSkipLinks(audit);
    yield failed(link, isSkip ? "skip" : "nowhere", isBroken ? 0.9 : 0.6, { id: excerpt(id) });
  }
}
