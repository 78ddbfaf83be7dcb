// Serves one build of the application, and its API, on the loopback address.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, realpath, symlink } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { startVite } from "../frameworks/vite.mjs";
import { createApi, PASSWORD, USERNAME } from "./api.mjs";

export { PASSWORD, USERNAME };
/** The pages behind the login. */
export const ROUTES = ["/", "/orders", "/orders/1001", "/customers/new", "/settings", "/reports"];

const BUILDS = ["correct", "faulty"];
const CONTENT_TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript", ".svg": "image/svg+xml" };

function send(response, status, contentType, body) {
  response.writeHead(status, { "content-type": contentType, "cache-control": "no-store" }).end(body);
}

async function serveApi(api, path, request, response) {
  const token = request.headers.authorization?.match(/^Bearer (.+)$/)?.[1];
  const sent = await text(request);
  const answer = api({ method: request.method, path, token, body: sent ? JSON.parse(sent) : undefined });
  send(response, answer.status, "application/json", JSON.stringify(answer.body));
}

/** A path without an extension is a route, which the application's router resolves. */
async function serveFile(root, path, response, prelude) {
  const file = extname(path) ? path : "index.html";
  const bytes = await readFile(join(root, file)).catch(() => null);
  const content = prelude && file === "index.html" ? String(bytes).replace("<title>", `${prelude}<title>`) : bytes;
  if (content) send(response, 200, CONTENT_TYPES[extname(file)] ?? "application/octet-stream", content);
  else send(response, 404, "text/plain", "Not found");
}

/** What logs a visitor in as the page loads. */
function loginScript(api) {
  const { token } = api({ method: "POST", path: "/api/login", body: { username: USERNAME, password: PASSWORD } }).body;
  return `<script>localStorage.setItem("token", "${token}")</script>`;
}

function serveBuilt(build, prelude) {
  const root = join(import.meta.dirname, "dist", build);
  if (!existsSync(root)) throw new Error(`${root} is missing: run "npm ci && npm run build" in tests/app.`);
  return { answer: (path, _request, response) => serveFile(root, path, response, prelude) };
}

/** Links each package, not their folder, so that a copy of the application has its own cache. */
async function lendPackages(root) {
  const [ours, theirs] = [join(import.meta.dirname, "node_modules"), join(root, "node_modules")];
  if (existsSync(theirs)) return;
  await mkdir(theirs);
  const names = (await readdir(ours)).filter((name) => !name.startsWith("."));
  await Promise.all(names.map((name) => symlink(join(ours, name), join(theirs, name))));
}

async function serveSources(build, folder, server) {
  const root = await realpath(folder);
  await lendPackages(root);
  const vite = await startVite(await import("vite"), server, "/src/main.jsx", {
    root,
    mode: build,
    cacheDir: join(root, "node_modules/.vite", build),
    oxc: { jsx: { runtime: "automatic" } },
  });
  const { moduleGraph } = vite.environments.client;
  function answer(_path, request, response) {
    // Each load of a page reads the sources again. A watcher could learn of an edit after the load that follows it.
    if (request.headers.accept?.includes("text/html")) {
      for (const file of moduleGraph.fileToModulesMap.keys()) {
        if (!file.includes("/node_modules/")) moduleGraph.onFileChange(file);
      }
    }
    vite.middlewares(request, response);
  }
  return { answer, close: () => vite.close() };
}

/**
 * Resolves to `{ url, requests, close }`. `url` has no final slash; `requests` grows by a "METHOD PATH" a request.
 * With `isOpen`, a built application logs every visitor in, so that tools which cannot do that see the same pages.
 */
export async function serveApp({ build, edition, port = 0, development, isOpen, folder = import.meta.dirname }) {
  if (!BUILDS.includes(build)) throw new Error(`The build must be ${BUILDS.join(" or ")}, not ${build}.`);
  const server = createServer();
  const api = createApi(edition);
  const files = development ? await serveSources(build, folder, server) : serveBuilt(build, isOpen && loginScript(api));

  const requests = [];
  server.on("request", async (request, response) => {
    try {
      // Parsing resolves ".." and nothing decodes the path afterwards, so it cannot leave `root`.
      const path = new URL(`http://127.0.0.1${request.url}`).pathname;
      requests.push(`${request.method} ${path}`);
      if (path.startsWith("/api/")) await serveApi(api, path, request, response);
      else await files.answer(path, request, response);
    } catch (error) {
      send(response, 400, "application/json", JSON.stringify({ error: error.message }));
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  async function close() {
    await files.close?.();
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  }
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

if (process.argv[1] === import.meta.filename) {
  const [build, port = 0] = process.argv.slice(2);
  if (!BUILDS.includes(build)) {
    console.error(`Usage: node server.mjs ${BUILDS.join("|")} [PORT]`);
    process.exit(2);
  }
  console.log((await serveApp({ build, port: Number(port) })).url);
}
