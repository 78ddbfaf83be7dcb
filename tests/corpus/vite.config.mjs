import { join } from "node:path";
import tailwindcss from "@tailwindcss/vite";
import { defineConfig } from "vite";
import { PAGES } from "./server.mjs";

const here = (path) => join(import.meta.dirname, path);

export default defineConfig({
  root: here("pages"),
  logLevel: "warn",
  plugins: [tailwindcss()],
  oxc: { jsx: { runtime: "automatic" } },
  // GOV.UK Frontend's style sheet expects its fonts and images at /assets.
  resolve: { alias: { "/assets": here("node_modules/govuk-frontend/dist/govuk/assets") } },
  build: {
    outDir: here("dist"),
    emptyOutDir: true,
    // The scanner should meet each library's CSS as it is published.
    cssMinify: false,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      input: PAGES.map(({ name }) => here(`pages/${name}.html`)),
      // "use client" means nothing without server components.
      checks: { moduleLevelDirective: false, pluginTimings: false },
    },
  },
});
