// Carries raw DevTools messages to a page over Playwright's own connection, so that no port is opened.
// A CDPSession cannot address the sessions of frames. A target attached without `flatten` can: it takes any message as text.
const { setTimeout: pause } = require("node:timers/promises");

/** @import { CDPSession, Page } from "playwright-core" */

/** A page whose script never yields answers none of our last commands. */
const CLOSING_MS = 5000;

/**
 * @typedef {object} Listener
 * @property {(message: string) => void} onMessage A reply or an event.
 * @property {(reason: string) => void} onLost No further message will come.
 */

class Tunnel {
  #page;
  #session;
  #sessionId;
  /** @type {Listener | undefined} */
  #listener;
  /** @type {Promise<unknown>} */
  #sent = Promise.resolve();
  #onClose = () => this.#listener?.onLost("the page was closed during the scan");
  #onCrash = () => this.#listener?.onLost("the page crashed during the scan");

  /** @param {Page} page */
  static async open(page) {
    const session = await page.context().newCDPSession(page);
    const { targetInfo } = await session.send("Target.getTargetInfo");
    const { sessionId } = await session.send("Target.attachToTarget", { targetId: targetInfo.targetId, flatten: false });
    return new Tunnel(page, session, sessionId);
  }

  /**
   * @param {Page} page
   * @param {CDPSession} session
   * @param {string} sessionId
   */
  constructor(page, session, sessionId) {
    this.#page = page;
    this.#session = session;
    this.#sessionId = sessionId;
    session.on("Target.receivedMessageFromTarget", ({ message }) => this.#listener?.onMessage(message));
    page.on("close", this.#onClose).on("crash", this.#onCrash);
  }

  /** @param {Listener} listener */
  listen(listener) {
    this.#listener = listener;
  }

  /** @param {string} message */
  send(message) {
    // One by one, as Playwright promises no order. The browser acknowledges a message before it acts on it.
    this.#sent = this.#sent
      .then(() => this.#session.send("Target.sendMessageToTarget", { sessionId: this.#sessionId, message }))
      .catch((error) => (this.#page.isClosed() ? this.#onClose() : this.#listener?.onLost(error.message)));
  }

  /** Never fails: with the page gone there is nothing to put back. */
  async close() {
    this.#listener = undefined;
    this.#page.off("close", this.#onClose).off("crash", this.#onCrash);
    await Promise.race([this.#detach().catch(() => {}), pause(CLOSING_MS, undefined, { ref: false })]);
  }

  async #detach() {
    await this.#sent;
    await this.#session.send("Target.detachFromTarget", { sessionId: this.#sessionId });
    await this.#session.detach();
  }
}

module.exports = { Tunnel };
