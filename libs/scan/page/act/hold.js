// Runs among the page's own scripts, to close the ways out that interception of requests leaves open.

/** @type {(() => void)[]} */
const undoings = [];

/** @param {any} owner @param {string} name @param {(own: Function) => Function} replacement */
const replace = (owner, name, replacement) => {
  const own = owner[name];
  Reflect.set(owner, name, replacement(own));
  undoings.push(() => Reflect.set(owner, name, own));
};

// Another window's requests are not intercepted.
const refuseWindow = () => (dispatchEvent(new Event("a11yfarm-popup")), null);
replace(window, "open", () => refuseWindow);
for (const [owner, name] of /** @type {const} */ ([
  [HTMLFormElement.prototype, "submit"],
  [HTMLAnchorElement.prototype, "click"],
])) {
  replace(
    owner,
    name,
    (own) =>
      /** @this {HTMLFormElement | HTMLAnchorElement} */ function () {
        return /^(_self)?$/i.test(this.target) ? own.call(this) : refuseWindow();
      },
  );
}

for (const channel of [window.WebSocket, window.RTCDataChannel]) {
  if (channel) replace(channel.prototype, "send", () => () => {});
}

// For the rules that look for an error's message.
replace(
  window,
  "alert",
  (own) => (/** @type {unknown} */ message) => (dispatchEvent(new Event("a11yfarm-alert")), own.call(window, message)),
);

// Browsers refuse port 1 without dialling it, so the page sees a socket that fails.
replace(
  window,
  "WebSocket",
  (own) => new Proxy(own, { construct: (real) => Reflect.construct(real, ["wss://localhost:1"]) }),
);

// What focus or a key puts off, such as saving a field, must not happen once the hold has ended.
const OUR_DOING = /^(focus|blur|key|mouse|pointer|change)/;
let isPutOff = false;
/** @type {number[]} */
const putOff = [];
const cancelPutOff = () => putOff.splice(0).forEach((timer) => clearTimeout(timer));
addEventListener("a11yfarm-cancel", cancelPutOff);
undoings.push(cancelPutOff);
replace(window, "setTimeout", (own) => (/** @type {TimerHandler} */ task, /** @type {unknown[]} */ ...rest) => {
  if (!isPutOff && !OUR_DOING.test(window.event?.type ?? "")) return own.call(window, task, ...rest);
  const marked = (/** @type {unknown[]} */ ...given) => {
    isPutOff = true;
    try {
      /** @type {Function} */ (task)(...given);
    } finally {
      isPutOff = false;
    }
  };
  const timer = own.call(window, typeof task === "function" ? marked : task, ...rest);
  putOff.push(timer);
  return timer;
});

addEventListener("a11yfarm-end-hold", () => undoings.forEach((undo) => undo()), { once: true });
