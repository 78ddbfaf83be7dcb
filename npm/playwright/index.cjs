// a11yfarm/playwright. It is CommonJS because Node 18 cannot require a module; index.mjs gives the same to `import`.
const { expect, matchers } = require("./matchers.cjs");
const { scan } = require("./scan.cjs");

module.exports = { expect, matchers, scan };
