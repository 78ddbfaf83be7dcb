export { expect, matchers, scan } from "./index.cjs";
