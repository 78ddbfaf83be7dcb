import { soundsAtLoad } from "#dom/media.js";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default () => soundsAtLoad().flatMap(({ canBeStopped, finding }) => (canBeStopped ? [] : finding));
