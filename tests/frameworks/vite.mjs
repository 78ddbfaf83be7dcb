// Vite's development server as a request handler. tests/app uses it too, with its own copy of Vite.

/** Compiles what the page will ask for, and waits for the dependencies' bundles: a late one would reload the page. */
async function warmUp(client, entry) {
  const modules = new Set([await client.moduleGraph.ensureEntryFromUrl(entry)]);
  await client.depsOptimizer.scanProcessing;
  for (const module of modules) {
    if (client.depsOptimizer.isOptimizedDepFile(module.id)) continue;
    await client.transformRequest(module.url);
    for (const imported of module.importedModules) if (imported.id) modules.add(imported);
  }
  await Promise.all(client.depsOptimizer.metadata.depInfoList.map(({ processing }) => processing));
}

/** Resolves to Vite's server, whose `middlewares` answer requests. Its WebSocket shares the port of `httpServer`. */
export async function startVite({ createServer }, httpServer, entry, config) {
  const vite = await createServer({
    configFile: false,
    logLevel: "error",
    optimizeDeps: { holdUntilCrawlEnd: false },
    server: { middlewareMode: true, hmr: { server: httpServer }, watch: null },
    ...config,
  });
  try {
    await warmUp(vite.environments.client, entry);
  } catch (error) {
    await vite.close();
    throw error;
  }
  return vite;
}
