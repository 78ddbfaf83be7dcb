// Scrolls, and puts the window and its panes back where they were.

import { styleOf } from "../dom/style.js";
import { below, lineage } from "../dom/tree.js";

export const windowScroller = () => document.scrollingElement ?? document.documentElement;

/** Whether a visitor can scroll it, the window aside. @param {Element} element @param {"x" | "y"} axis */
export function scrollsAlong(element, axis) {
  const hidden = axis === "y" ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (hidden < 2 || element === windowScroller() || element === document.documentElement) return false;
  return /auto|scroll/.test(styleOf(element)[axis === "y" ? "overflowY" : "overflowX"]);
}

/** Gives the function that puts every scroll position back. */
export function rememberScroll() {
  const scrolled = () => below(document).filter((one) => one.scrollTop !== 0 || one.scrollLeft !== 0);
  const places = new Map(scrolled().map((one) => [one, { left: one.scrollLeft, top: one.scrollTop }]));
  return () => {
    for (const one of new Set([...places.keys(), ...scrolled()]))
      one.scrollTo({ left: 0, top: 0, ...places.get(one), behavior: "instant" });
  };
}

/** @param {Element} element */
export const centre = (element) => element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

/** Clear of a header, and with room for what follows it. @param {Element} element */
export function bringNearTop(element) {
  centre(element);
  const pane = lineage(element).find((one) => scrollsAlong(one, "y"));
  const [top, height] = pane ? [pane.getBoundingClientRect().top, pane.clientHeight] : [0, innerHeight];
  const surplus = element.getBoundingClientRect().top - top - height / 4;
  if (surplus > 0) (pane ?? window).scrollBy({ top: surplus, behavior: "instant" });
}
