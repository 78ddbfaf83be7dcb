import { defineConfig } from "vite";

export default defineConfig(({ mode }) => ({
  logLevel: "warn",
  oxc: { jsx: { runtime: "automatic" } },
  build: {
    outDir: `dist/${mode}`,
    // One large script is what a scanner meets in most applications of this kind.
    chunkSizeWarningLimit: 1000,
    // The "use client" lines of MUI and the router mean nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
}));
