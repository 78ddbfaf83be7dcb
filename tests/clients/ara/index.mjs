// A stateful stand-in for Ara's HTTP API, on loopback. README.md describes how tests use it.
import { once } from "node:events";
import { createServer } from "node:http";
import { Accounts } from "./accounts.mjs";
import { WRITE_RESULTS, dispatch, resolve } from "./routes.mjs";
import { Store } from "./store.mjs";
import { createSwitches } from "./switches.mjs";
import { readRequest, writeReply } from "./wire.mjs";

export { CRITERIA } from "./catalogue.mjs";
export { WRITE_RESULTS } from "./routes.mjs";
export { BODY_LIMIT } from "./wire.mjs";

const HOST = "127.0.0.1";

const SAMPLE_AUDIT = {
  auditType: "FULL",
  procedureName: "Médiathèque",
  pages: [
    { name: "Catalogue", url: "https://library.example/catalogue" },
    { name: "Horaires", url: "https://library.example/horaires" },
  ],
  auditorName: "Alex Martin",
  auditorEmail: "alex@example.org",
  pageElements: { frame: true, multimedia: true, table: true, form: true },
};

/** A listener that can stop, and come back on the same port until it is closed. */
function createListener(onRequest, port) {
  // Idle connections stay open: a test should only lose one through a switch.
  const server = createServer({ keepAliveTimeout: 0 }, onRequest);
  let closed = false;
  return {
    origin: () => `http://${HOST}:${port}`,
    async start() {
      if (server.listening || closed) return;
      await once(server.listen(port, HOST), "listening");
      port = server.address().port;
    },
    async stop({ forGood = false } = {}) {
      closed ||= forGood;
      if (!server.listening) return;
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

export async function startAra({ port = 0, tokenLifetimeSeconds = 24 * 3600 } = {}) {
  const store = new Store();
  const accounts = new Accounts(tokenLifetimeSeconds);
  const listener = createListener(serve, port);
  const { switches, run } = createSwitches(listener);
  const ara = { store, accounts, switches };
  const requests = [];
  const awaited = new Set();

  const identified = (request) => ({
    ...request,
    ...resolve(request.method, request.path),
    caller: request.token === null ? null : accounts.identify(request.token),
  });

  // Nothing is caught here: a bug in the stand-in must fail the test, not pass for one of Ara's 500s.
  async function serve(incoming, outgoing) {
    const received = await readRequest(incoming);
    if (!received) return;
    const request = { ...identified(received), status: null, applied: false, dropped: false };
    if (request.route === WRITE_RESULTS) {
      request.otherWriters = [...awaited].filter(({ id }) => id === request.id).length;
      awaited.add(request);
      outgoing.on("close", () => awaited.delete(request));
    }
    requests.push(request);

    const reply = await run(request, (transaction) => {
      const answer = dispatch(ara, { ...request, transaction });
      request.applied = answer.status < 300;
      return answer;
    });
    awaited.delete(request);
    if (reply) {
      Object.assign(request, { status: reply.status, reason: reply.reason });
      writeReply(outgoing, reply);
    } else {
      request.dropped = true;
      incoming.socket.destroy();
    }
  }

  function call(method, path, { body, token = null } = {}) {
    const reply = dispatch(ara, identified({ method, path: `/api${path}`, token, body }));
    if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.reason}`);
    return reply.body;
  }

  await listener.start();
  return {
    url: `${listener.origin()}/api`,
    origin: listener.origin(),
    requests,
    mails: store.mails,
    switches,
    addAccount: (email, password, options) => accounts.add(email, password, options),
    issueToken: (email, options) => accounts.issueToken(email, options),
    revokeTokens: () => accounts.revokeTokens(),
    call,
    createAudit: (fields, { token } = {}) => call("POST", "/audits", { body: { ...SAMPLE_AUDIT, ...fields }, token }),
    async close() {
      await listener.stop({ forGood: true });
      await switches.reset();
    },
  };
}
