// What Linux's /proc says of processes: who descends from whom, and what they have used.

import { readFileSync, readdirSync } from "node:fs";

/** USER_HZ, which is 100 on every architecture that Chromium runs on. */
const TICKS_PER_SECOND = 100;

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {number} parent
 * @property {string} name
 * @property {string} identity Tells it from a later process with the same pid.
 * @property {boolean} isAlive False for one that only waits to be reaped.
 * @property {number} seconds CPU time of its own threads.
 * @property {number} reapedSeconds CPU time of its children that have ended.
 */

/**
 * Empty if the process has gone, or is another user's.
 * @param {number | string} pid
 * @param {string} file
 */
function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** @returns {Process[]} */
export function processes() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const [, name, rest] = /\((.*)\) (.*)/s.exec(read(pid, "stat")) ?? [];
      if (!rest) return [];
      // Numbered as in proc(5).
      const fields = ["", pid, name, ...rest.split(" ")];
      const seconds = (/** @type {number} */ at) => (Number(fields[at]) + Number(fields[at + 1])) / TICKS_PER_SECOND;
      return {
        pid: Number(pid),
        parent: Number(fields[4]),
        name,
        identity: `${pid}@${fields[22]}`,
        isAlive: fields[3] !== "Z",
        seconds: seconds(14),
        reapedSeconds: seconds(16),
      };
    });
}

/**
 * A process, then all its descendants.
 * @param {number} pid
 */
export function family(pid) {
  const all = processes();
  const found = all.filter((one) => one.pid === pid);
  for (const member of found) found.push(...all.filter((one) => one.parent === member.pid));
  return found;
}

/**
 * CPU seconds of a process, and of its descendants, living or not.
 * @param {number} pid
 */
export function cpu(pid) {
  const [head, ...rest] = family(pid);
  const descendants = rest.reduce((sum, one) => sum + one.seconds + one.reapedSeconds, head.reapedSeconds);
  return { own: head.seconds, descendants };
}

/**
 * Memory of a process and its descendants, with each shared page counted once (PSS).
 * @param {number} pid
 */
export function memoryBytes(pid) {
  const bytes = (/** @type {Process} */ one) =>
    1024 * Number(/^Pss: *(\d+)/m.exec(read(one.pid, "smaps_rollup"))?.[1] ?? 0);
  return family(pid).reduce((sum, one) => sum + bytes(one), 0);
}

/**
 * Whether its command line or environment holds `text`.
 * @param {Process} one
 * @param {string} text
 */
export function mentions(one, text) {
  return ["cmdline", "environ"].some((file) => read(one.pid, file).includes(text));
}
