// Finds the program in this platform's package.
const { dirname, join } = require("node:path");
const process = require("node:process");

const OTHER_WAYS = "Use the container image, or build a11yfarm with cargo.";

/** @returns {boolean} */
function lacksGlibc() {
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return process.platform === "linux" && !report.header.glibcVersionRuntime;
}

/**
 * Throws an error that says how to get the program, if it is not there.
 * @returns {string}
 */
function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@a11yfarm/${platform}`;
  const { version, optionalDependencies } = require("./package.json");
  if (!(name in optionalDependencies)) throw new Error(`a11yfarm has no package for ${platform}. ${OTHER_WAYS}`);
  try {
    const folder = dirname(require.resolve(`${name}/package.json`));
    return join(folder, process.platform === "win32" ? "a11yfarm.exe" : "a11yfarm");
  } catch {
    if (lacksGlibc()) throw new Error(`a11yfarm's Linux packages need glibc, which this system lacks. ${OTHER_WAYS}`);
    throw new Error(
      `${name} is not installed. npm leaves it out with --omit=optional, and from a node_modules made on another ` +
        `system. Run: npm install --no-save ${name}@${version}`,
    );
  }
}

/**
 * The program stops when the process named here is gone, since nothing can pass SIGKILL on.
 * @returns {NodeJS.ProcessEnv}
 */
function programEnvironment() {
  return { ...process.env, A11YFARM_LAUNCHER_PID: String(process.pid) };
}

module.exports = { findProgram, programEnvironment };
