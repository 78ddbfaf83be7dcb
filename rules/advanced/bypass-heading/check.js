import { judgeWayPast } from "#dom/bypass.js";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default () => judgeWayPast("heading");
