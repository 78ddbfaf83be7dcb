// Serves the built corpus on the loopback address.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import process from "node:process";

/** With `hasDialog`, `#open-dialog` opens a modal dialog. */
export const PAGES = [
  { name: "mui", hasDialog: true },
  { name: "radix", hasDialog: true },
  { name: "tailwind", hasDialog: true },
  { name: "shoelace", hasDialog: true },
  { name: "material-web", hasDialog: true },
  { name: "bootstrap", hasDialog: true },
  { name: "govuk", hasDialog: false },
  { name: "dsfr", hasDialog: true },
];

const ROOT = join(import.meta.dirname, "dist");
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".woff": "font/woff",
  ".woff2": "font/woff2",
};

async function serveFile(request, response) {
  try {
    // Parsing resolves ".." and nothing decodes the path afterwards, so it cannot leave ROOT.
    const path = new URL(`http://127.0.0.1${request.url}`).pathname;
    const content = await readFile(join(ROOT, path));
    const type = CONTENT_TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "cache-control": "no-store" }).end(content);
  } catch {
    response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
  }
}

/** Resolves to `{ origin, pages: [{ name, url, hasDialog }], close }`. */
export async function serveCorpus({ port = 0 } = {}) {
  if (!existsSync(ROOT)) throw new Error(`${ROOT} is missing: run "npm ci && npm run build" in tests/corpus.`);

  const server = createServer(serveFile);
  await once(server.listen(port, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;

  async function close() {
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  }
  return { origin, pages: PAGES.map((page) => ({ ...page, url: `${origin}/${page.name}.html` })), close };
}

if (process.argv[1] === import.meta.filename) {
  const { pages } = await serveCorpus({ port: Number(process.argv[2] ?? 0) });
  for (const { url } of pages) console.log(url);
}
