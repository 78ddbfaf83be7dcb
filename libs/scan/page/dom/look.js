// Remembers what is asked of the page many times, for as long as the page cannot change.

/** Null between looks. @type {Map<unknown, any> | null} */
let answers = null;
/** What forgets the answers that are kept elsewhere. @type {(() => void)[]} */
const endings = [];

export const isLooking = () => answers !== null;

/** @param {Map<unknown, any> | null} fresh */
function begin(fresh) {
  answers = fresh;
  for (const end of endings.splice(0)) end();
}

/** `look` must not wait for anything, so that no script of the page runs meanwhile. @template T @param {() => T} look */
export function inOneLook(look) {
  begin(new Map());
  try {
    return look();
  } finally {
    begin(null);
  }
}

/** Worked out once in a look, and afresh outside one. @template T @param {() => T} compute @returns {() => T} */
export function once(compute) {
  return () => {
    if (!answers) return compute();
    if (!answers.has(compute)) answers.set(compute, compute());
    return answers.get(compute);
  };
}

/** As `once`, for each key. @template K, T @param {(key: K) => T} compute @returns {(key: K) => T} */
export function remembered(compute) {
  /** @type {Map<K, T> | undefined} */
  let known;
  return (key) => {
    if (!answers) return compute(key);
    if (!known) {
      known = new Map();
      endings.push(() => (known = undefined));
    }
    let answer = known.get(key);
    if (answer === undefined) known.set(key, (answer = compute(key)));
    return answer;
  };
}
