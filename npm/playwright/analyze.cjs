// Runs `a11yfarm analyze --attach -`. Its output is DevTools commands, each ended by NUL, and then the report.
const { spawn } = require("node:child_process");
const { mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const process = require("node:process");
const { clearTimeout, setTimeout } = require("node:timers");

const { findProgram, programEnvironment } = require("../program.cjs");
const { scanError } = require("./error.cjs");

/** @import { Report, ScanOptions } from "./index.js" */
/** @typedef {InstanceType<typeof import("./tunnel.cjs").Tunnel>} Tunnel */
/** @typedef {{ status: number | string | null, output: string, errors: string }} Ending */

const END = "\0";
const GRACE_MS = 2000;
const NAME_ANOTHER = "The option `program`, or A11YFARM_BIN, names a program of your own.";

/**
 * @param {Tunnel} tunnel
 * @param {ScanOptions} options
 * @returns {Promise<Report>}
 */
async function analyze(tunnel, { program, sourceRoot, config, ...args }) {
  program ||= process.env.A11YFARM_BIN || installedProgram();
  // Steps may hold secrets. Only this user can read such a folder, while anyone can read a command line.
  const folder = mkdtempSync(join(tmpdir(), "a11yfarm-playwright-"));
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });
  process.on("exit", removeFolder);
  try {
    const file = join(folder, "args.json");
    writeFileSync(file, withoutVariables(JSON.stringify(args)), { mode: 0o600 });
    const words = ["analyze", "--attach", "-", "--format", "json", "--args", file];
    if (sourceRoot) words.push(`--source-root=${sourceRoot}`);
    if (config) words.push(`--config=${config}`);
    return reportOf(await run(program, words, tunnel));
  } finally {
    process.off("exit", removeFolder);
    removeFolder();
  }
}

function installedProgram() {
  try {
    return findProgram();
  } catch (error) {
    throw scanError(`${/** @type {Error} */ (error).message}\n${NAME_ANOTHER}`);
  }
}

/**
 * The program would replace `${NAME}` by an environment variable, and a test means its texts as they are.
 * @param {string} json
 */
function withoutVariables(json) {
  return json.replace(/\$\{[A-Z_][A-Z0-9_]*\}/g, (variable) => `$${variable}`);
}

/**
 * Settles only once the program has ended.
 * @param {string} program
 * @param {string[]} words
 * @param {Tunnel} tunnel
 * @returns {Promise<Ending>}
 */
function run(program, words, tunnel) {
  const child = spawn(program, words, { env: programEnvironment(), windowsHide: true });
  let output = "";
  let errors = "";
  /** @type {string | undefined} */
  let failure;
  /** @type {NodeJS.Timeout | undefined} */
  let lastResort;

  child.on("error", (error) => (failure ??= `${program} did not start (${error.message}). ${NAME_ANOTHER}`));
  // Events still come after the program has stopped reading. How it ends tells whether that is a fault.
  child.stdin.on("error", () => {});
  child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
  child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ text) => {
    const [rest, ...beginnings] = text.split(END);
    output += rest;
    for (const beginning of beginnings) {
      tunnel.send(output);
      output = beginning;
    }
  });

  tunnel.listen({
    onMessage: (message) => child.stdin.write(message + END),
    // This is also how a test's timeout reaches us, since the runner then closes the page.
    onLost(reason) {
      if (failure) return;
      failure = reason;
      child.stdin.end();
      child.kill();
      lastResort = setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
    },
  });

  const killAtExit = () => child.kill("SIGKILL");
  process.on("exit", killAtExit);
  return new Promise((done, fail) => {
    child.on("close", (code, signal) => {
      process.off("exit", killAtExit);
      clearTimeout(lastResort);
      if (failure) fail(scanError(failure));
      else done({ status: code ?? signal, output, errors });
    });
  });
}

/**
 * @param {Ending} ending
 * @returns {Report}
 */
function reportOf({ status, output, errors }) {
  const answer = parse(output);
  if (answer?.error) throw scanError([answer.error.message, ...(answer.messages ?? [])].join("\n"), answer.error.code);
  // 1 stands for findings.
  if (answer?.data && (status === 0 || status === 1)) return answer;
  throw scanError(errors.trim().replace(/^error: /, "") || `the program ended with ${status} and no report`);
}

/** @param {string} json */
function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

module.exports = { analyze };
