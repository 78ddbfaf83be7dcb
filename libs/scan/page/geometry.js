// Where things are, for screenshots and for the mouse.

import { areaOf, boxOf, styleOf } from "./dom/style.js";
import { frameAt, select } from "./elements.js";

/** Where a frame's viewport is in this one. @param {number} index */
export function frameArea(index) {
  const frame = frameAt(index);
  const [box, { paddingLeft, paddingTop }] = [boxOf(frame), styleOf(frame)];
  const [x, y] = [box.x + frame.clientLeft + parseFloat(paddingLeft), box.y + frame.clientTop + parseFloat(paddingTop)];
  return { x, y, width: frame.clientWidth, height: frame.clientHeight };
}

/** In the document's coordinates. */
export const viewport = () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight });

export function extent() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) };
}

/** In the viewport's coordinates; null for one that has gone. @param {string[][]} paths */
export const areasOf = (paths) =>
  paths.map((path) => {
    const box = select(path)?.getBoundingClientRect();
    return box && box.width * box.height > 0 ? areaOf(box) : null;
  });
