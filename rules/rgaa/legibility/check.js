import { WIDE_SPACING, withDoubledText, withStyle } from "#act/restyle.js";
import { CONTROLS, drivenBy } from "#dom/controls.js";
import { seenTexts, troublesOf } from "#dom/legibility.js";
import { textHolders } from "#dom/markup.js";
import { styleOf } from "#dom/style.js";
import { holderOf } from "#dom/text.js";
import { all, holds, within } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { eventualNameOf } from "#dom/wording.js";
import { excerpt, tidy } from "#dom/words.js";
import { cantTell, leftOut } from "#finding";
/** @import { Check, Finding } from "#finding" */
/** @import { Trouble } from "#dom/legibility.js" */

/** Text is enlarged on a desktop: a phone's layout is what zooming leads to. */
const MIN_DESKTOP_PX = 1000;
/** One fault of layout is seen in its first texts. */
const MAX_TOLD = 10;
/** Of a text that was partly cut from the start, such as a teaser. */
const MIN_SHARE_LOST = 0.02;
const MAY_SCROLL = "table, pre, [role=table], [role=grid], [role=tablist], textarea";

/**
 * The page at its first size, kept for the later stages.
 * @type {{ texts: Text[], controls: Element[], troubles: Map<Text, Trouble>, enlarged: Finding[] } | undefined}
 */
let desktop;

/** @param {Map<Text, Trouble>} now @param {Map<Text, Trouble>} before @param {string} key */
function worsened(now, before, key) {
  const worse = [...now].filter(([node, { share }]) => share > (before.get(node)?.share ?? -1) + MIN_SHARE_LOST);
  const told = worse.slice(0, MAX_TOLD);
  return told.map(([node, { kind }]) =>
    cantTell(holderOf(node), key, { trouble: kind, text: excerpt(tidy(node.data)) }),
  );
}

/** What the controls in sight say that they open. */
const foldedAway = () =>
  all("[aria-controls], [data-target], [data-bs-target]")
    .filter(isSeen)
    .flatMap((toggle) => {
      const id = toggle.getAttribute("data-bs-target") ?? toggle.getAttribute("data-target") ?? "";
      return [...drivenBy(toggle), ...(id.startsWith("#") ? [document.getElementById(id.slice(1)) ?? []] : [])].flat();
    });

/** What a smaller window has cut, garbled or dropped. @param {NonNullable<typeof desktop>} before @param {string} key */
function lossesSince(before, key) {
  const texts = seenTexts();
  const controls = all(CONTROLS).filter(isSeen);
  const said = new Set([...texts.map((node) => tidy(node.data)), ...controls.map(eventualNameOf)]);
  const folds = foldedAway();
  const isLost = (/** @type {Element} */ element, /** @type {string} */ words) => {
    // An icon may stand for a control's words.
    const control = within(element, CONTROLS) ?? element;
    return !said.has(words) && !isSeen(control) && !folds.some((fold) => holds(fold, element));
  };
  const shown = [
    ...before.texts.map((node) => ({ element: holderOf(node), words: tidy(node.data) })),
    ...before.controls.map((element) => ({ element, words: eventualNameOf(element) })),
  ];
  const lost = shown.filter(({ element, words }) => element && isLost(element, words)).slice(0, MAX_TOLD);
  return [
    ...lost.map(({ element, words }) => cantTell(element, key, { trouble: "vanishes", text: excerpt(words) })),
    ...worsened(troublesOf(texts), before.troubles, key),
  ];
}

/** @param {Element} pane */
function scrollsSideways(pane) {
  const isPage = pane === document.scrollingElement;
  const mayScroll = !isPage && (pane.matches(MAY_SCROLL) || pane.querySelector(`:scope > :is(${MAY_SCROLL})`));
  return (
    (isPage || /auto|scroll/.test(styleOf(pane).overflowX)) && !mayScroll && pane.scrollWidth > pane.clientWidth + 1
  );
}

function* restyled() {
  const texts = seenTexts();
  const troubles = troublesOf(texts);
  yield* worsened(
    withStyle(WIDE_SPACING, () => troublesOf(texts)),
    troubles,
    "spaced",
  );
  if (innerWidth < MIN_DESKTOP_PX && window === top) return;
  const doubled = withDoubledText(textHolders().filter(isRendered), () => troublesOf(texts));
  const enlarged = worsened(doubled, troubles, "enlarged");
  // What a state shows is not zoomed, so it has only this way to pass.
  if (desktop) yield* enlarged;
  else desktop = { texts, controls: all(CONTROLS).filter(isSeen), troubles, enlarged };
}

/** @type {Check} */
export default function* ({ stage }) {
  if (stage === "page") return yield* restyled();
  if (!desktop) return yield leftOut("the page at its first size");
  if (stage === "narrow") {
    yield* lossesSince(desktop, "narrow");
    for (const pane of all("*").filter(scrollsSideways)) yield cantTell(pane, "narrow", { trouble: "scrolls" });
    return;
  }
  // Either way of enlarging text satisfies the test.
  const zoomed = desktop.enlarged.length > 0 ? lossesSince(desktop, "enlarged") : [];
  if (zoomed.length > 0) yield* [...zoomed, ...desktop.enlarged];
}
