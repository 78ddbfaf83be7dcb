/** Loaded into our isolated world before axe.js runs. */
declare const axe: typeof import("axe-core");
