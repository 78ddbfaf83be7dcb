const { printable } = require("./text.cjs");

/**
 * @param {string} reason It may quote the page.
 * @param {string} [code]
 * @returns {import("./index.js").ScanError}
 */
function scanError(reason, code) {
  const message = `a11yfarm could not scan the page: ${reason.split("\n").map(printable).join("\n")}`;
  return Object.assign(new Error(message), code && { code });
}

module.exports = { scanError };
