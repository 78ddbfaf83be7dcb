import { namesakesInContext } from "#dom/links.js";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default () => namesakesInContext();
