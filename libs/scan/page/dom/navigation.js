// The ways around a site and within a page: menus, search, site map and skip links.

import { BUTTONS, LINKS } from "./controls.js";
import { isInListedLanguage } from "./language.js";
import { once } from "./look.js";
import { attributeOf, everywhere } from "./markup.js";
import { all, comesBefore } from "./tree.js";
import { isRendered, isSeen } from "./visibility.js";
import { eventualNameOf } from "./wording.js";

export const MAIN = "main, [role=main]";
export const MENUS = "nav, [role=navigation]";
export const ZONES = `${MAIN}, ${MENUS}, header, footer, search, [role=banner], [role=contentinfo], [role=search]`;
export const SITE_MAP_WORDS = /plan.d[ue].site|site.?(map|index)|index.du.site/i;
const SKIPPING = /\bskip|\bjump|contenu|content|aller (au|à)|passer|[ée]vit|acc[èe]s (rapide|direct)|inhalt|saltar/i;
const TOGGLES = "[role=tab], [aria-expanded], [data-toggle], [data-bs-toggle], [data-slide], [data-bs-slide]";

export const mainZone = once(() => all(MAIN).find(isRendered));

/** @param {Element} link */
export const addressOf = (link) => URL.parse(link.getAttribute("href") ?? "", document.baseURI);

/** Whether following it loads no other document. A button has no address, and so stays. @param {Element} control */
export const staysInPage = (control) =>
  /^(#|javascript:)/i.test(control.getAttribute("href") ?? "#") ||
  addressOf(control)?.href.split("#")[0] === location.href.split("#")[0];

/** @param {Element} link */
export const leadsToOtherPage = (link) => !staysInPage(link) && addressOf(link)?.origin === location.origin;

/** What the fragment of its address names. @param {Element} link */
export function targetOf(link) {
  // Unlike decodeURIComponent, this takes a stray percent sign.
  const id = new URLSearchParams(`id=${addressOf(link)?.hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get("id");
  return id ? (document.getElementById(id) ?? document.getElementsByName(id)[0]) : undefined;
}

/** @param {Element} control */
export const soundsLikeSkipping = (control) =>
  eventualNameOf(control).length < 60 && SKIPPING.test(eventualNameOf(control));

/** Whether a control with no target may skip, for all that its name tells us. @param {Element} control */
export const maySkipByScript = (control) =>
  !isInListedLanguage(control) ||
  /\bmain\b|principal/i.test(eventualNameOf(control)) ||
  (control.matches(LINKS) && !isSeen(control));

/** All that may be meant as a skip link, whether or not it works. */
export const skipLinks = once(() =>
  all(`${LINKS}, ${BUTTONS}`).filter((control, index) => {
    if (!staysInPage(control) || control.matches(TOGGLES)) return false;
    const target = control.hasAttribute("href") && targetOf(control);
    if (target && (comesBefore(control, target) || target === mainZone())) return true;
    if (SKIPPING.test(attributeOf(control, "class")) || soundsLikeSkipping(control)) return true;
    if (index >= 3 || !eventualNameOf(control)) return false;
    return /#[\p{L}_]/u.test(attributeOf(control, "href")) || maySkipByScript(control);
  }),
);

export const menuLinks = once(() =>
  all(`:is(${MENUS}, header, ul, [role=banner]) a[href]`).filter((link) => leadsToOtherPage(link) && isRendered(link)),
);

/** To how many other pages the menus before the content lead. From two, the RGAA's exception for a site of one page is ruled out. */
export function pagesInMenu() {
  const main = mainZone();
  const ahead = menuLinks().filter((link) => !main || comesBefore(link, main));
  return new Set(ahead.map((link) => addressOf(link)?.href.split("#")[0])).size;
}

export const searchFields = () =>
  everywhere("search, [role=search], [role=searchbox], input").filter(
    (element) => !element.matches("input") || /search|recherch|name="[qs]"/i.test(element.outerHTML),
  );

export const siteMapLinks = () =>
  everywhere("a[href]").filter((link) => SITE_MAP_WORDS.test(`${link.textContent} ${link.getAttribute("href")}`));
