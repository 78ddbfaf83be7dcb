#!/usr/bin/env node
// Runs the program of this platform's package with our own streams, and ends as it does.
import { spawn } from "node:child_process";
import { constants } from "node:os";

import { findProgram, programEnvironment } from "./program.cjs";

const isWindows = process.platform === "win32";

/** @type {NodeJS.Signals[]} */
const SIGNALS = isWindows ? ["SIGINT", "SIGBREAK", "SIGHUP"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * Exit code 2 is the program's own for wrong usage or settings: 1 would read as "findings".
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findProgramOrFail() {
  try {
    return findProgram();
  } catch (error) {
    fail(/** @type {Error} */ (error).message);
  }
}

const program = findProgramOrFail();

/** @param {NodeJS.Signals} signal */
function passOn(signal) {
  // There, the console tells the program too, and `kill` would end it without its report.
  if (!isWindows) child.kill(signal);
}
for (const signal of SIGNALS) process.on(signal, passOn);

const child = spawn(program, process.argv.slice(2), { stdio: "inherit", env: programEnvironment() });
child.on("error", (error) => fail(`${program} did not start (${error.message}). Install a11yfarm again.`));
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  // As a shell reports it, should this signal be one that Node ignores.
  process.exitCode = 128 + constants.signals[signal];
  process.off(signal, passOn);
  process.kill(process.pid, signal);
});
