// Serves one application in development mode on the loopback address.
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { startVite } from "./vite.mjs";

async function withVite(version, server, root, entry, plugin) {
  // The cache is where it would be if the application had its own package.json.
  const config = { root, cacheDir: join(root, "node_modules/.vite"), plugins: [plugin] };
  const vite = await startVite(await import(version), server, entry, config);
  server.on("request", vite.middlewares);
  return () => vite.close();
}

async function bundle(context) {
  const { default: webpack } = await import("webpack");
  const path = await mkdtemp(join(tmpdir(), "a11yfarm-webpack-"));
  const presets = [["@babel/preset-react", { runtime: "automatic", development: true }]];
  try {
    const stats = await promisify(webpack)({
      mode: "development",
      devtool: "eval-source-map",
      context,
      entry: "./src/main.jsx",
      output: { path, uniqueName: "seed-shop" },
      resolve: { alias: { react: "react19", "react-dom": "react-dom19" } },
      module: {
        rules: [
          { test: /\.jsx$/, loader: "babel-loader", options: { cwd: context, presets } },
          { test: /\.css$/, use: ["style-loader", "css-loader"] },
        ],
      },
    });
    if (stats.hasErrors()) throw new Error(stats.toString("errors-only"));
    return await readFile(join(path, "main.js"));
  } finally {
    await rm(path, { recursive: true });
  }
}

/** Each makes `server` answer with the application in `folder`, and may resolve to a function that ends its work. */
const STARTERS = {
  async vue(server, folder) {
    const { default: vue } = await import("@vitejs/plugin-vue");
    // Vue would copy the comments that mark the faults into the page.
    return withVite("vite", server, folder, "/src/main.js", vue({ template: { compilerOptions: { comments: false } } }));
  },
  async svelte(server, folder) {
    const { svelte } = await import("@sveltejs/vite-plugin-svelte");
    // Svelte names files from the current folder, which for a developer is the application's.
    const plugin = svelte({ configFile: false, compilerOptions: { rootDir: folder }, onwarn() {} });
    return withVite("vite", server, folder, "/src/main.js", plugin);
  },
  async react18(server, folder) {
    const { default: react } = await import("@vitejs/plugin-react");
    return withVite("vite6", server, folder, "/src/main.jsx", react());
  },
  async webpack(server, folder) {
    const page = await readFile(join(folder, "index.html"), "utf8");
    const files = new Map([
      ["/", ["text/html", page.replace('type="module" src="/src/main.jsx"', 'src="/main.js"')]],
      ["/main.js", ["text/javascript", await bundle(folder)]],
    ]);
    server.on("request", (request, response) => {
      const [type, content] = files.get(request.url) ?? [];
      if (content) response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(content);
      else response.writeHead(404).end();
    });
  },
};

export const APPLICATIONS = Object.keys(STARTERS);

/** Resolves to `{ url, folder, close }`. `url` has no final slash; `folder` holds the application's `src`. */
export async function serveInDevelopment(name) {
  if (!APPLICATIONS.includes(name)) throw new Error(`The application must be one of ${APPLICATIONS.join(", ")}, not ${name}.`);
  const folder = join(import.meta.dirname, name === "webpack" ? "react18" : name);
  const server = createServer();
  const stop = await STARTERS[name](server, folder);
  await once(server.listen(0, "127.0.0.1"), "listening");

  async function close() {
    await stop?.();
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  }
  return { url: `http://127.0.0.1:${server.address().port}`, folder, close };
}

if (process.argv[1] === import.meta.filename) {
  if (!APPLICATIONS.includes(process.argv[2])) {
    console.error(`Usage: node server.mjs ${APPLICATIONS.join("|")}`);
    process.exit(2);
  }
  console.log((await serveInDevelopment(process.argv[2])).url);
}
