// What exploring asks of the keyboard beyond opening a widget: arrows, shortcuts and skip links.

import { idle } from "../act/time.js";
import { forgetTree } from "../dom/axe.js";
import { CONTROLS, isTabbable } from "../dom/controls.js";
import { inOneLook } from "../dom/look.js";
import { nameOf } from "../dom/name.js";
import { targetOf } from "../dom/navigation.js";
import { ANY_CHANGE, active, all, holds, roots, shownBelow, within } from "../dom/tree.js";
import { isDisabled, isRendered, isSeen } from "../dom/visibility.js";
import { elementAt, idOf } from "../elements.js";
import { partsOf } from "./sight.js";
import { currentTrial } from "./trial.js";

const WIDGETS = "[role=tablist], [role=menu], [role=listbox], [role=tree]";
const ITEMS = "[role=tab], [role^=menuitem], [role=option], [role=treeitem]";

let hasChanged = false;
let lastScroll = 0;
/** Libraries mark what has focus once a key has been pressed. */
const observer = new MutationObserver(
  (records) =>
    (hasChanged ||= records.some(
      ({ target }) => !(target instanceof Element && holds(active() ?? document.head, target)),
    )),
);

/** Those whose arrows were tried. @type {WeakSet<Element>} */
const tried = new WeakSet();

/** The widget that the control is part of or has opened, the stops to start from, and its items that Tab does not reach. */
export function widgetForArrows() {
  const { control, revealed, stops } = currentTrial();
  const opened = partsOf(revealed).find((one) => one.matches(WIDGETS) && isSeen(one));
  const widget = control.matches("[role=tab]")
    ? within(control, WIDGETS)
    : opened?.matches("[role=tablist]")
      ? null
      : opened;
  if (!widget || tried.has(widget)) return null;
  tried.add(widget);
  const items = /** @type {HTMLElement[]} */ (shownBelow(widget)).filter(
    (one) => one.matches(ITEMS) && isSeen(one) && !isDisabled(one),
  );
  // Choosing a tab by mouse may have made it the stop.
  const isStop = (/** @type {HTMLElement} */ one) =>
    holds(widget, control) ? stops.has(one) : isTabbable(one) || one === active();
  const hasStop = (/** @type {HTMLElement} */ item) =>
    /** @type {HTMLElement[]} */ ([item, ...shownBelow(item)]).some(isStop);
  const leaders = [...new Set([active(), items.find(isTabbable)])].filter((one) => one !== null && one !== undefined);
  if (items.length < 2 || leaders.length === 0) return null;
  hasChanged = false;
  observer.disconnect();
  observer.observe(widget, ANY_CHANGE);
  const unreached = items.filter((one) => !hasStop(one));
  return { id: idOf(widget), leaders: leaders.map(idOf), unreached: unreached.map(idOf) };
}

/** Since `widgetForArrows`. A list may show its current item by a class alone. */
export const hasWidgetChanged = () => hasChanged;

/** Whether anything has changed, scrolled or taken focus since the last call. */
export async function hasStirred() {
  await idle();
  const answer = hasChanged || active() !== null || scrollY !== lastScroll;
  [hasChanged, lastScroll] = [false, scrollY];
  for (const root of roots()) observer.observe(root, ANY_CHANGE);
  return answer;
}

/** Takes focus off any control, and gives the document's element. */
export function leaveControls() {
  active()?.blur();
  return idOf(document.documentElement);
}

/** Whether the page speaks of its shortcuts, and so may have a way to turn them off. */
export function mentionsShortcuts() {
  forgetTree();
  const words = /shortcut|hotkey|raccourci|tastenk|atajo|scorciato|sneltoets/i;
  return inOneLook(() => all(CONTROLS).some((one) => words.test(`${nameOf(one)} ${one.textContent}`)));
}

/** Whether Tab now goes on from somewhere else than this skip link. @param {number} id */
export function hasSkipped(id) {
  const [link, focused] = [elementAt(id), active()];
  // A target that takes no focus is still where the browser goes on from.
  return focused ? focused !== link : isRendered(targetOf(link) ?? document.head);
}
