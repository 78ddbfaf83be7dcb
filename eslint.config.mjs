import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", ".tools/"] },
  js.configs.recommended,
  {
    // Classic scripts evaluated in a page. They share names through `exported` and `global` comments.
    files: ["libs/**/src/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    // A script may be a lone function expression, which the Rust side calls.
    rules: { "no-unused-expressions": "off" },
  },
  {
    files: ["**/*.mjs"],
    languageOptions: { globals: globals.nodeBuiltin },
  },
  {
    // Tests hand callbacks to a browser, and their fixture pages load scripts.
    files: ["tests/**/*.{js,mjs}"],
    languageOptions: { globals: globals.browser },
  },
];
