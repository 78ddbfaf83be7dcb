// Runs the command line of @modelcontextprotocol/conformance on Node 20 too. It imports fs.globSync, which came
// with Node 22 and which its server scenarios never call.
import fs from "node:fs";
import { register } from "node:module";

const source = (text) => `data:text/javascript,${encodeURIComponent(text)}`;

if (!fs.globSync) {
  const widened = source(`
    export * from "node:fs";
    export { default } from "node:fs";
    export const globSync = () => { throw new Error("fs.globSync needs Node 22"); };`);
  const hooks = source(`
    const widened = ${JSON.stringify(widened)};
    export const resolve = (name, context, next) => next(name === "fs" ? widened : name, context);`);
  register(hooks);
}
await import("@modelcontextprotocol/conformance/dist/index.js");
