// Remembers what is asked of the page many times, for as long as the page cannot change.

/** Null between looks. @type {Map<unknown, any> | null} */
let answers = null;

export const isLooking = () => answers !== null;

/** `look` must not wait for anything, so that no script of the page runs meanwhile. @template T @param {() => T} look */
export function inOneLook(look) {
  answers = new Map();
  try {
    return look();
  } finally {
    answers = null;
  }
}

/** Worked out once in a look, and afresh outside one. @template T @param {() => T} compute @returns {() => T} */
export function once(compute) {
  return () => {
    if (answers && !answers.has(compute)) answers.set(compute, compute());
    return answers ? answers.get(compute) : compute();
  };
}

/** As `once`, for each key. @template K, T @param {(key: K) => T} compute @returns {(key: K) => T} */
export function remembered(compute) {
  const known = once(() => new Map());
  return (key) => {
    let answer = answers ? known().get(key) : compute(key);
    if (answer === undefined && answers) known().set(key, (answer = compute(key)));
    return answer;
  };
}
