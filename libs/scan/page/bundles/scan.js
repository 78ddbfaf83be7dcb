// What a scan calls in each frame, once axe-core is there.

export { endHold, leave } from "../act/leave.js";
export { aim, landTab, moveFocus, steerTab } from "../act/move.js";
export { undoRepaint } from "../act/repaint.js";
export { holdStill, letGo, putBack } from "../act/stay.js";
export { freeze, hearTimers, rest, thaw } from "../act/time.js";
export { beginTour, endTour, renderSkippedContent, scrollBack, scrollOn, showFrame } from "../act/tour.js";
export { axeRules, enterHiddenFrame, finishAxe, runAxe } from "../axe-run.js";
export { runChecks } from "../checks.js";
export { hearDelegated, noteListeners } from "../dom/controls.js";
export { openRoots } from "../dom/shadow.js";
export { customElement, describeAll, describeHosts, elementAt, frameAt, idOf, ownDocument } from "../elements.js";
export { areasOf, extent, frameArea, viewport } from "../geometry.js";
export { takeInventory } from "../inventory/take.js";
export * from "../stages/contrast.js";
export * from "../stages/focus.js";
export * from "../stages/images.js";
export * from "../stages/keyboard.js";
export * from "../stages/modal.js";
export * from "../stages/operate.js";
export * from "../stages/place.js";
export * from "../stages/reach.js";
export * from "../stages/tree.js";
export * from "../stages/unseen.js";
