// Runs among the page's own scripts, and tells ours of its short timers: a page that has put something off, such as a
// debounced layout or the end of a transition, has not finished reacting.

const LONGEST_MS = 1000;
const INSTALLED = Symbol.for("a11yfarm.timers");

if (!Reflect.has(window, INSTALLED)) {
  Reflect.set(window, INSTALLED, true);
  const { setTimeout: set, clearTimeout: clear, CustomEvent: Report } = window;
  const dispatch = window.dispatchEvent.bind(window);
  /** No `Set`, which the page may have replaced. @type {Record<string, boolean>} */
  const pending = {};

  /** Only plain values reach our scripts. @param {unknown} timer @param {number | ""} delay Empty once it is over. */
  const tell = (timer, delay) => dispatch(new Report("a11yfarm-timer", { detail: `${timer} ${delay}` }));
  const end = (/** @type {unknown} */ timer) => pending[`${timer}`] && delete pending[`${timer}`] && tell(timer, "");

  /** @param {TimerHandler} task @param {number} [delay] @param {unknown[]} given */
  const watchedSet = (task, delay = 0, ...given) => {
    if (typeof task !== "function" || delay > LONGEST_MS) return set.call(window, task, delay, ...given);
    const run = (/** @type {unknown[]} */ ...values) => {
      end(timer);
      task.apply(window, values);
    };
    const timer = set.call(window, run, delay, ...given);
    pending[timer] = true;
    tell(timer, Number(delay) || 0);
    return timer;
  };

  /** @param {number} [timer] */
  const watchedClear = (timer) => {
    end(timer);
    clear.call(window, timer);
  };

  Reflect.set(window, "setTimeout", watchedSet);
  Reflect.set(window, "clearTimeout", watchedClear);

  const endWatch = () => {
    if (Reflect.get(window, "setTimeout") !== watchedSet) return;
    Reflect.set(window, "setTimeout", set);
    Reflect.set(window, "clearTimeout", clear);
    Reflect.deleteProperty(window, INSTALLED);
  };
  addEventListener("a11yfarm-end-watch", endWatch, { once: true });
}
