/** @param {import("../finding.js").Audit} audit */
export const takeInventory = (audit) => ({ listings: [], errors: [String(audit.isTop)] });
