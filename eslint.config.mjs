import js from "@eslint/js";
import globals from "globals";

/** ESLint 9 does not count `<Name />` as a use of `Name`, so `no-unused-vars` would report every component. */
const jsxUsesVars = {
  create: ({ sourceCode }) => ({
    "JSXOpeningElement > JSXIdentifier[name=/^[A-Z]/]": (node) => sourceCode.markVariableAsUsed(node.name, node),
  }),
};

export default [
  { ignores: ["**/target/", ".tools/", "tests/app/dist/"] },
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
  {
    files: ["tests/app/src/**/*.jsx"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
    plugins: { jsx: { rules: { "uses-vars": jsxUsesVars } } },
    rules: { "jsx/uses-vars": "error" },
  },
];
