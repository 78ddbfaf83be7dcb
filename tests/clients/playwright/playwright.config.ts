import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  reporter: [["json", { outputFile: "results.json" }]],
  // Playwright's own launch, but for the browser's path. Its headless shell keeps all sites in one process unless told.
  use: { launchOptions: { executablePath: process.env.CHROMIUM, args: ["--site-per-process"] } },
});
