// Accounts, and the HS256 tokens that stand for them.
import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { Refusal } from "./replies.mjs";

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const nowInSeconds = () => Math.floor(Date.now() / 1000);

export class Accounts {
  #byEmail = new Map();
  #secret = randomBytes(32);
  #lifetime;

  constructor(tokenLifetimeSeconds) {
    this.#lifetime = tokenLifetimeSeconds;
  }

  add(email, password, { verified = true, name = null } = {}) {
    this.#byEmail.set(email, { sub: randomUUID(), password, verified, name });
  }

  isVerified(email) {
    return this.#byEmail.get(email)?.verified ?? false;
  }

  signIn(username, password) {
    if (!this.isVerified(username) || this.#byEmail.get(username).password !== password) throw new Refusal(401);
    return this.issueToken(username);
  }

  /** As in Ara, two tokens issued to one account within the same second are the same string. */
  issueToken(email, { expiresInSeconds = this.#lifetime } = {}) {
    const account = this.#byEmail.get(email);
    if (!account) throw new Error(`no account for ${email}: call addAccount first`);
    const exp = nowInSeconds() + expiresInSeconds;
    const claims = { sub: account.sub, email, name: account.name, iat: Math.min(nowInSeconds(), exp), exp };
    const signed = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
    return `${signed}.${this.#sign(signed)}`;
  }

  revokeTokens() {
    this.#secret = randomBytes(32);
  }

  /** The token's e-mail address, or null if it is expired, malformed or from elsewhere. */
  identify(token) {
    const [header, payload] = token.split(".");
    const signed = `${header}.${payload}`;
    if (token !== `${signed}.${this.#sign(signed)}`) return null;
    const { email, exp } = JSON.parse(Buffer.from(payload, "base64url").toString());
    return nowInSeconds() < exp ? email : null;
  }

  #sign(signed) {
    return createHmac("sha256", this.#secret).update(signed).digest("base64url");
  }
}
