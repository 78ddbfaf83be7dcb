// Scrolls through the window and its panes as a visitor would, so that what waits for that is there to be scanned.

import { CONTROLS } from "../dom/controls.js";
import { floatingLayerOf, layerOverAll, pageCover } from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { boxOf, floats, styleOf } from "../dom/style.js";
import { ANY_CHANGE, all, below, holds, lineage, parentOf, pathOf, roots } from "../dom/tree.js";
import { exposedPoint, isRendered, isSeen } from "../dom/visibility.js";
import { frameAt } from "../elements.js";
import { addStyle } from "./restyle.js";
import { rememberScroll, scrollsAlong, windowScroller } from "./scroll.js";
import { awaitImages, pause } from "./time.js";

const MAX_STOPS = 150;
/** A scroller that has grown this often as its end came near is a feed. */
const MAX_EXTENSIONS = 5;
/** Of a scroller's size. Stops overlap, since an element may wait to be wholly in view. */
const STRIDE = 0.75;
const MIN_PANE = 60;
const LOADING_SCREEN_MS = 2000;
const IMAGES_MS = 1500;

/**
 * One scroller, along one axis.
 * @typedef {{ element: Element, axis: "x" | "y", at?: number, length: number, extensions: number, isDone: boolean }} Leg
 * @typedef {{ reason: "feed" | "long" | "virtual" | "unanswered" | "popup", element: Element }} Shortfall
 */

/** @type {Leg[]} */
const legs = [];
/** What the tour could not bring into the page. @type {Shortfall[]} */
export const shortfalls = [];
/** The elements that a script restyled meanwhile, as reveal effects do. @type {WeakSet<Node>} */
export const restyledOnScroll = new WeakSet();

/** Since the last stop. @type {Element[]} */
let added = [];
/** What was there at some stop, in the page's flow, with the element that held it. @type {Map<Element, Element>} */
const met = new Map();
let [stops, hasGrown, address] = [0, false, ""];
let putScrollBack = () => {};

const observer = new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records) {
    if (type === "attributes") restyledOnScroll.add(target);
    added.push(...[...addedNodes].filter((node) => node instanceof Element));
  }
});

/** What `content-visibility` skips has no true layout until it is near the viewport, and loses it again after. */
export function renderSkippedContent() {
  const skipping = below(document).filter((one) => styleOf(one).contentVisibility === "auto");
  for (const [root, some] of Map.groupBy(skipping, (one) => one.getRootNode()))
    addStyle(
      [root],
      `${some.map((one) => pathOf(one).at(-1)).join()} { content-visibility: visible !important; contain: content }`,
    );
}

/** @param {Element} element @param {"x" | "y"} axis */
const lengthOf = (element, axis) => (axis === "y" ? element.scrollHeight : element.scrollWidth);

/** @param {Element} element @param {"x" | "y"} axis */
function addLeg(element, axis) {
  if (!legs.some((leg) => leg.element === element && leg.axis === axis))
    legs.push({ element, axis, length: lengthOf(element, axis), extensions: 0, isDone: false });
}

function findLegs() {
  for (const root of roots()) observer.observe(root, ANY_CHANGE);
  if (windowScroller().scrollHeight > innerHeight) addLeg(windowScroller(), "y");
  // Nothing waits to be scrolled to in a field, a line of code or a table's columns.
  const mayWait = (/** @type {Element} */ one) =>
    one.clientHeight >= MIN_PANE && one.firstElementChild && !one.matches("select, pre, code, pre *");
  for (const pane of below(document).filter(mayWait)) {
    if (scrollsAlong(pane, "y") && isRendered(pane)) addLeg(pane, "y");
    if (scrollsAlong(pane, "x") && isRendered(pane) && !pane.querySelector("table, pre")) addLeg(pane, "x");
  }
}

/** A screen that covers the page and offers no control usually goes by itself. */
async function awaitLoadingScreen() {
  const deadline = performance.now() + LOADING_SCREEN_MS;
  const loadingScreen = () => {
    const cover = pageCover();
    return cover && !cover.isDeclared && !all(CONTROLS).some(exposedPoint) ? cover.element : null;
  };
  for (let screen; performance.now() < deadline && (screen = inOneLook(loadingScreen));) {
    // Telling a loading screen is slow, so that is done again only once the same layer is no longer over all.
    do await pause(50);
    while (performance.now() < deadline && layerOverAll() === screen && !screen.querySelector(CONTROLS));
  }
}

/** Menus and tooltips often close when the page scrolls. */
function hasPopup() {
  const popups = all("[role=menu], [role=listbox], [role=tooltip], :popover-open").filter(isSeen);
  return popups.some((popup) => lineage(popup).slice(0, 4).some(floats));
}

/** Whether there is anything to scroll for. @param {boolean} followsSteps What they have opened must stay open. */
export async function beginTour(followsSteps) {
  const hasScripts = all("script, [onscroll], [onload]").length > 0;
  if (hasScripts && window === window.top) await awaitLoadingScreen();
  renderSkippedContent();
  [putScrollBack, address] = [rememberScroll(), location.href];
  if (!hasScripts && all("img[loading=lazy i]").length === 0) return false;
  findLegs();
  if (followsSteps && legs.length > 0 && hasPopup()) {
    shortfalls.push({ reason: "popup", element: windowScroller() });
    legs.length = 0;
  }
  if (legs.length === 0) observer.disconnect();
  return legs.length > 0;
}

/** Whether it moved. @param {Leg} leg @returns {boolean} */
function advance(leg) {
  const { element, axis } = leg;
  const isWindow = element === windowScroller();
  const [edge, place] =
    axis === "y" ? /** @type {const} */ (["top", "scrollTop"]) : /** @type {const} */ (["left", "scrollLeft"]);
  const size = axis === "y" ? Math.min(element.clientHeight, innerHeight) : element.clientWidth;
  const length = lengthOf(element, axis);
  const wasNearEnd = leg.at !== undefined && leg.at + size * 3 >= leg.length;
  if (wasNearEnd && length > leg.length + MIN_PANE) leg.extensions += 1;
  leg.length = length;
  if (leg.extensions >= MAX_EXTENSIONS) {
    shortfalls.push({ reason: "feed", element: [...met.values()].at(-1) ?? element });
    return false;
  }
  if (!isWindow) element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // A pane may start at its end, as a chat does, and positions are negative where it runs backwards.
  const [from, before] = [leg.at, element[place]];
  element.scrollTo({ [edge]: from === undefined ? -length : from + size * STRIDE, behavior: "instant" });
  leg.at = element[place];
  if (from !== undefined) return leg.at > from;
  return !isWindow || leg.at !== before || advance(leg);
}

function noteAdded() {
  const present = added.filter((one) => one.isConnected);
  added = [];
  if (present.length === 0) return;
  hasGrown = true;
  for (const element of present) {
    const isContent = element.textContent?.trim() || element.matches(`img, ${CONTROLS}, :has(img, input)`);
    const holder = parentOf(element);
    const isInPane = legs.some((leg) => leg.element !== windowScroller() && holds(leg.element, element));
    if (holder && isContent && isRendered(element) && (isInPane || !floatingLayerOf(element))) met.set(element, holder);
  }
  findLegs();
}

/** Goes to the next stop: the panes in view come before the scroller that holds them. False when all has been seen. */
export function scrollOn() {
  inOneLook(noteAdded);
  for (;;) {
    const open = legs.filter((leg) => !leg.isDone && leg.element.isConnected);
    if (open.length === 0) return false;
    if (stops >= MAX_STOPS) {
      shortfalls.push({ reason: "long", element: open[0].element });
      return false;
    }
    const isInView = (/** @type {Leg} */ { element }) => boxOf(element).top < innerHeight && boxOf(element).bottom > 0;
    const leg = open.findLast((one) => one.element !== windowScroller() && isInView(one)) ?? open[0];
    leg.isDone = !advance(leg);
    if (!leg.isDone) return Boolean((stops += 1));
  }
}

/** What waits in a frame to be seen waits for the frame too. @param {number} index */
export const showFrame = (index) => void frameAt(index).scrollIntoView({ block: "nearest", behavior: "instant" });

/** @param {boolean} isCutShort */
export function scrollBack(isCutShort) {
  if (isCutShort) shortfalls.push({ reason: "long", element: windowScroller() });
  putScrollBack();
}

/** Once the page is at rest where it began. Whether it has grown. @param {boolean} isStarved A request has had no answer. */
export async function endTour(isStarved) {
  observer.disconnect();
  if (isStarved) shortfalls.push({ reason: "unanswered", element: windowScroller() });
  // A virtual list takes its rows away again, and puts others in their place.
  const textsIn = (/** @type {Element} */ holder) => holder.textContent ?? "";
  const gone = [...met].filter(([one, holder]) => !one.isConnected && !textsIn(holder).includes(textsIn(one).trim()));
  const left = Map.groupBy(gone, ([, holder]) => holder);
  for (const [holder, some] of left) if (some.length > 2) shortfalls.push({ reason: "virtual", element: holder });
  // A table of contents writes the section in view into the address.
  const [page, section] = location.href.split("#");
  if (location.href !== address && page === address.split("#")[0] && document.getElementById(section))
    history.replaceState(history.state, "", address);
  if (hasGrown) renderSkippedContent();
  await awaitImages(
    /** @type {HTMLImageElement[]} */ (all("img").filter((one) => met.has(one) || restyledOnScroll.has(one))),
    IMAGES_MS,
  );
  return hasGrown;
}
