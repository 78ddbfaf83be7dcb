// What a scan calls in each frame, once axe-core is there.

export { aim, dropFocus, moveFocus, showFocus } from "../act/move.js";
export { holdStill, letGo, putBack } from "../act/stay.js";
export { finishAnimations, pause, settle } from "../act/time.js";
export { axeRules, finishAxe, runAxe } from "../axe-run.js";
export { runChecks } from "../checks.js";
export { noteListeners } from "../dom/controls.js";
export { customElement, describeAll, describeEach, frameAt, idOf, ownDocument } from "../elements.js";
export { areasOf, extent, frameArea, viewport } from "../geometry.js";
export { takeInventory } from "../inventory/take.js";
export { findTexts, hideTexts, showTexts } from "../stages/contrast.js";
export { kindsOf, showUnfocused, tryFocus } from "../stages/focus.js";
export { imagesToJudge } from "../stages/images.js";
export {
  announcedKeys,
  beginWalk,
  contrastNow,
  exitsAmong,
  focusedStop,
  hasSticky,
  unreachedControls,
} from "../stages/keyboard.js";
export {
  closersOf,
  detectDialog,
  expectDialog,
  focusInside,
  focusPlace,
  hasFocus,
  hasUntried,
  isOpen,
  partsOfDialog,
  removeDialog,
} from "../stages/modal.js";
export { beginPresses, listControls, lookAfterPress, takesFrame } from "../stages/operate.js";
