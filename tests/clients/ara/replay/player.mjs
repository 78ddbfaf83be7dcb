// Sends recorded requests to the stand-in and checks its answers against Ara's.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Mapping } from "./mapping.mjs";

const PASSWORD = "correct horse";

/** The length that a shortened list or string had, or null if the exchange is whole. */
const fullLength = ({ trimmed }) => (trimmed ? Number(/ of (\d+) /.exec(trimmed[0])[1]) : null);

function readExchanges(folder) {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .flatMap((file) => {
      const { exchanges } = JSON.parse(readFileSync(join(folder, file), "utf8"));
      return exchanges.map((exchange) => ({ ...exchange, title: `${file.replace(".json", "")}: ${exchange.name}` }));
    });
}

function formOf(parts, mapping) {
  const form = new FormData();
  for (const [name, part] of Object.entries(mapping.translate(parts))) {
    if (typeof part !== "object") form.append(name, String(part));
    else form.append(name, new Blob([new Uint8Array(part.bytes)], { type: part.contentType }), part.filename);
  }
  return form;
}

export class Player {
  mapping = new Mapping();
  #ara;
  #test;
  #all;
  #played = new Set();
  #tokens;

  constructor(ara, test, folder) {
    this.#ara = ara;
    this.#test = test;
    this.#all = readExchanges(folder);
    const { username } = this.recorded("auth: signin").request.body;
    ara.addAccount(username, PASSWORD);
    this.#tokens = { valid: ara.issueToken(username), "not valid": ara.issueToken(username, { expiresInSeconds: -60 }) };
  }

  recorded(title) {
    return this.#all.find((exchange) => exchange.title === title) ?? assert.fail(`no recording named ${title}`);
  }

  get unplayed() {
    return this.#all.filter((exchange) => !this.#played.has(exchange)).map(({ title }) => title);
  }

  /** Plays the next exchange of each title. */
  async play(...titles) {
    for (const title of titles) await this.playWith(title, (body) => body);
  }

  /** Plays one exchange as a subtest. `restore` puts back what the recording left out of the request's body. */
  async playWith(title, restore) {
    const exchange = this.#all.find((candidate) => candidate.title === title && !this.#played.has(candidate));
    assert.ok(exchange, `no recording left named ${title}`);
    this.#played.add(exchange);
    await this.#test.test(title, async () => this.#check(exchange, await this.#send(exchange, restore)));
  }

  #send(exchange, restore) {
    const { method, path, bearer, body, multipart } = exchange.request;
    const request = { method, headers: bearer === "none" ? {} : { authorization: `Bearer ${this.#tokens[bearer]}` } };
    if (multipart) request.body = formOf(multipart, this.mapping);
    if (body) {
      const sent = this.mapping.translate(body);
      if (sent.password) sent.password = PASSWORD;
      request.body = JSON.stringify(restore(sent, fullLength(exchange)));
      request.headers["content-type"] = "application/json";
    }
    return fetch(this.#ara.origin + this.mapping.translate(path), request);
  }

  async #check(exchange, response) {
    const { status, contentType, body: recorded } = exchange.response;
    // Not `response.text()`, which drops a byte-order mark.
    const text = Buffer.from(await response.arrayBuffer()).toString();
    assert.equal(response.status, status, `status ${response.status}, where Ara has ${status}: ${text.slice(0, 300)}`);
    assert.equal(response.headers.get("content-type"), contentType);
    let actual = typeof recorded === "string" ? text : JSON.parse(text);
    if (exchange.trimmed && !exchange.request.body) {
      const shorten = (kept, all) => this.#shorten(kept, all, fullLength(exchange));
      actual = Array.isArray(recorded) ? shorten(recorded, actual) : { ...actual, results: shorten(recorded.results, actual.results) };
    }
    this.mapping.compare(recorded, actual);
  }

  /** Checks the length of a list of results, then keeps the same ones as the recording. */
  #shorten(kept, all, length) {
    assert.equal(all.length, length);
    return this.mapping
      .translate(kept)
      .map((wanted) => all.find((result) => ["pageId", "topic", "criterium"].every((field) => result[field] === wanted[field])));
  }
}
