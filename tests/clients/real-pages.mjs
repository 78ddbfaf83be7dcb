// Serves the example pages of the npm packages installed beside this file, such that nothing leaves the machine.
import { readFile } from "node:fs/promises";
import { extname, join, posix } from "node:path";

import { listen, root } from "./harness.mjs";

/** Paths under node_modules, one a line. */
const LIST = "benches/pages.txt";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".jpg": "image/jpeg",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".woff": "font/woff",
  ".woff2": "font/woff2",
};

/** The start of an outside address that a browser would fetch: in `src`, a `link`, `url()` or `@import`. */
const OUTSIDE =
  /(\b(?:src|srcset|poster)=["']|<link\b[^>]*?\bhref=["']|url\(\s*["']?|@import\s*["'])(?:https?:)?\/\//gi;
/** Stops what rewriting cannot see, such as an address that a script puts together. */
const POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:";

/** Outside addresses become paths under /outside/, which is a 404. */
async function read(path) {
  const bytes = await readFile(join(import.meta.dirname, "node_modules", posix.join("/", decodeURIComponent(path))));
  return /\.(html|css)$/.test(path) ? Buffer.from(bytes.toString().replace(OUTSIDE, "$1/outside/")) : bytes;
}

/** Resolves with `{ origin, urls, close }`, where `urls` are the listed pages. */
export async function serveRealPages() {
  const lines = (await readFile(join(root, LIST), "utf8")).split("\n").map((line) => line.trim());
  const files = new Map();
  const server = await listen(async (request, response) => {
    const [path] = request.url.split("?");
    if (!files.has(path))
      files.set(
        path,
        read(path).catch(() => null),
      );
    const body = await files.get(path);
    if (!body) return response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "content-security-policy": POLICY }).end(body);
  });
  return {
    ...server,
    urls: lines.filter((line) => line && !line.startsWith("#")).map((line) => `${server.origin}/${line}`),
  };
}
