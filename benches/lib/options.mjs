import { parseArgs } from "node:util";

import { usage } from "./farm.mjs";

/**
 * Reads the command line's `--name N` flags.
 * @template {string} Name
 * @param {string} command
 * @param {Record<Name, {default: number, min: number, max: number}>} flags
 * @returns {Record<Name, number>}
 */
export function wholeNumbers(command, flags) {
  const names = /** @type {Name[]} */ (Object.keys(flags));
  const help = `usage: ${command} ${names.map((name) => `[--${name} N]`).join(" ")}`;
  let given;
  try {
    given = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) }).values;
  } catch {
    usage(help);
  }
  const read = (/** @type {Name} */ name) => {
    const { min, max } = flags[name];
    const text = String(given[name] ?? flags[name].default);
    if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max) {
      usage(`--${name} must be a whole number from ${min} to ${max}\n${help}`);
    }
    return [name, Number(text)];
  };
  return Object.fromEntries(names.map(read));
}
