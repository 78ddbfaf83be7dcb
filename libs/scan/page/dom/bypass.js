// Ways past the blocks that open a page. One page cannot show what a site repeats: its navigation is taken to be.

import { failed } from "../finding.js";
import { once } from "./look.js";
import { attributeOf } from "./markup.js";
import { nameOf, roleOf } from "./name.js";
import {
  MAIN,
  MENUS,
  addressOf,
  leadsToOtherPage,
  maySkipByScript,
  skipLinks,
  soundsLikeSkipping,
  targetOf,
} from "./navigation.js";
import { HEADINGS, holderOf, passageOf, passages } from "./text.js";
import { all, comesBefore, isTopDocument, within } from "./tree.js";
import { isExposed, isRendered, isSeen } from "./visibility.js";
import { lengthInLetters } from "./words.js";
/** @import { Passage } from "./text.js" */

const SITE_BLOCKS =
  "nav, aside, [role=navigation], [role=complementary], [role=banner], [role=search], header:not(:is(main, article, section) *)";

/** The blocks that open the page and the content after them, or null if the page does not open with any. */
const opening = once(() => {
  if (!isTopDocument() || all("dialog:modal, [aria-modal=true]").some(isRendered)) return null;
  const links = all("a[href]").filter((link) => isRendered(link) && leadsToOtherPage(link));
  const menus = new Set(links.map((link) => within(link, "ul, ol")));
  const isSkipLink = (/** @type {Passage} */ { nodes }) =>
    nodes.every((node) => within(holderOf(node), "a[href^='#']"));
  // A main landmark that holds the whole page holds its header and navigation too.
  const first = passages().find((passage) => !isSkipLink(passage));
  const isAllMain = first && within(first.block, `${MENUS}, header`) && within(first.block, MAIN);
  /** @param {Passage} passage */
  const isSiteWide = (passage) => {
    const { nodes, text } = passage;
    const holder = holderOf(nodes[0]);
    if (within(holder, MAIN)) {
      const isBanner = within(holder, "header:not(:is(article, section) *)") && !within(holder, HEADINGS);
      return isAllMain && (within(holder, MENUS) || isBanner || isSkipLink(passage));
    }
    const list = within(holder, "ul, ol");
    const isMenuEntry = list !== null && menus.has(list) && text.length < 50;
    return (
      isMenuEntry ||
      within(holder, SITE_BLOCKS) ||
      nodes.every((node) => within(holderOf(node), "a, button, [role=link], [role=button], label"))
    );
  };
  const own = passages().filter(
    (passage) => !isSiteWide(passage) && !within(passage.block, "footer, [role=contentinfo]"),
  );
  // A site's name or motto may come before its menu, so the content starts at the first real text.
  const isSubstantial = (/** @type {Passage} */ { text, block }) =>
    lengthInLetters(text) >= 50 || within(block, `${MAIN}, ${HEADINGS}`);
  const content = own.find(isSubstantial);
  if (!content) return null;
  const isOwn = new Set(own);
  const last = passages()
    .slice(0, content.at)
    .findLast((passage) => !isOwn.has(passage) && within(passage.block, `${SITE_BLOCKS}, ul, ol`));
  const ahead = links.filter((link) => comesBefore(link, content.nodes[0]));
  // Order cannot be compared across shadow roots.
  const isComparable = last && last.nodes[0].getRootNode() === document && content.nodes[0].getRootNode() === document;
  return last && ahead.length > 0 && isComparable ? { last, content, own: isOwn, ahead } : null;
});

export const waysPast = once(() => {
  const found = opening();
  if (!found) return null;
  const { last, content, own, ahead } = found;
  const [end, start] = [last.nodes[last.nodes.length - 1], content.nodes[0]];
  const isAfter = (/** @type {Element} */ element) => comesBefore(end, element) && isExposed(element);
  const controls = all("a[href], button, summary, [role=link], [role=button], [onclick], input[type=button]").filter(
    (control) => comesBefore(control, start) && isRendered(control),
  );
  const leadsPast = (/** @type {Element} */ link) => {
    // Where a script leads cannot be seen, so its name is believed.
    if (!/#./.test(attributeOf(link, "href")) || link.hasAttribute("onclick")) return soundsLikeSkipping(link);
    const target = targetOf(link) ?? document.querySelector(":target");
    return target && (comesBefore(end, target) || target.matches(MAIN));
  };
  const isContentHeading = (/** @type {Element} */ heading) => {
    const passage = passageOf(heading);
    return passage && !heading.querySelector("a") ? own.has(passage) : !within(heading, SITE_BLOCKS);
  };
  const lastInMenu = ahead.findLast((link) => within(link, `${MENUS}, ul, ol`));
  return {
    count: ahead.length,
    doubts: {
      link: skipLinks().some((link) => controls.includes(link) && !addressOf(link)?.hash && maySkipByScript(link)),
      // A header below the menu holds the page's own title as often as the site's name.
      heading: all("header h1").some((title) => lastInMenu && comesBefore(lastInMenu, title) && isExposed(title)),
      landmark: false,
    },
    link: skipLinks().some((link) => controls.includes(link) && leadsPast(link)),
    heading: all(HEADINGS).some(
      (heading) => isAfter(heading) && isContentHeading(heading) && roleOf(heading) === "heading" && isSeen(heading),
    ),
    landmark:
      all(MAIN).some((main) => isExposed(main) && !main.contains(end)) ||
      all("section, form, [role=region], [role=form]").some((region) => nameOf(region) && isAfter(region)),
    toggle: controls.some((control) => control.matches(":not(a[href]), [href='#'], [onclick], [aria-expanded]")),
    // Screen reader users do reach a heading that is off screen.
    hiddenHeading: all(HEADINGS).some((heading) => isAfter(heading) && isContentHeading(heading)),
  };
});

/** @param {NonNullable<ReturnType<typeof waysPast>>} ways */
export const hasNoWayPast = ({ link, hiddenHeading, landmark, toggle }) =>
  !(link || hiddenHeading || landmark || toggle);

/** For a page that has some way past its navigation, and lacks this one. @param {"link" | "heading" | "landmark"} way */
export function* judgeWayPast(way) {
  const ways = waysPast();
  if (!ways || ways[way] || hasNoWayPast(ways)) return;
  const isSure = ways.count >= 4 && !ways.doubts[way];
  yield failed(document.documentElement, "missing", isSure ? 0.8 : 0.6, { count: ways.count });
}
