// Gives the page back to its own scripts.

import { undoRepaint } from "./repaint.js";
import { removeStyles } from "./restyle.js";
import { letGo, putBack } from "./stay.js";
import { thaw } from "./time.js";

export const endHold = () => void dispatchEvent(new Event("a11yfarm-end-hold"));

/** For a tab that lives on after the scan, at whatever point that ended. */
export function leave() {
  undoRepaint();
  thaw();
  removeStyles();
  putBack();
  // The hold wrapped the watched timers, so it goes first.
  endHold();
  dispatchEvent(new Event("a11yfarm-end-watch"));
  letGo();
}
