/** Loaded into our isolated world before the scan bundle. */
declare const axe: typeof import("axe-core");
