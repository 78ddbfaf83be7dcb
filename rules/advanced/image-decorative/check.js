import { judgeOrnament, namedImages } from "#dom/images.js";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default () => namedImages().flatMap((image) => judgeOrnament(image) ?? []);
