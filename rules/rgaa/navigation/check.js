import { attributeOf, everywhere, kindOfDoctype, textHolders } from "#dom/markup.js";
import { MAIN, MENUS, menuLinks, pagesInMenu, searchFields, siteMapLinks } from "#dom/navigation.js";
import { all, isTopDocument } from "#dom/tree.js";
import { isExposed, isRendered } from "#dom/visibility.js";
import { allCantTell, allFail, cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const TAGS_OF_ZONES = { banner: "header", navigation: "nav", contentinfo: "footer" };

function* judgeZones() {
  const mains = all("main").filter(isExposed);
  if (everywhere("main").length === 0) yield failed(document.body, "top-main-missing", 1);
  if (mains.length > 1) yield* allFail(mains, "top-main-repeated");
  for (const [role, tag] of Object.entries(TAGS_OF_ZONES)) {
    const untagged = all(`[role=${role}]`).filter((zone) => !zone.closest(tag) && !zone.querySelector(tag));
    yield* allFail(untagged.filter(isExposed), "top-zone-untagged");
  }
}

/** @type {Check} */
export default function* () {
  const promoted = everywhere("[tabindex]").filter((element) => Number(attributeOf(element, "tabindex")) > 0);
  yield* allCantTell(promoted, "tabindex-positive");
  if (!isTopDocument()) return;
  const systems = [[...everywhere(MENUS), ...menuLinks()], searchFields(), siteMapLinks()].filter(
    (some) => some.length > 0,
  );
  if (pagesInMenu() >= 2 && systems.length < 2) yield cantTell(document.body, "top-navigation-single");
  if (!all(MAIN).some(isRendered)) yield cantTell(document.body, "top-main-landmark-missing");
  // A page that only holds a frame may have its zones in there.
  const hasOwnContent = textHolders().some(isRendered) && all("iframe:only-child, frame").length === 0;
  if (kindOfDoctype() === "html5" && hasOwnContent) yield* judgeZones();
}
