// Ara's routes. A handler takes the instance `{store, accounts, switches}` and the request.
import * as audits from "./audits.mjs";
import { Refusal, empty, file, forbidden, json, text, unroutable } from "./replies.mjs";
import { reportView, statementView } from "./report.mjs";
import { writeResults } from "./results.mjs";
import { addEditorImage, addExampleImage, addNotesFile } from "./uploads.mjs";
import { BODIES, validate } from "./validation.mjs";
import { auditView, csvView, listEntryView, resultsView } from "./views.mjs";

export const WRITE_RESULTS = "PATCH /audits/{edit}/results";
const STATEMENT = "PUT /audits/{edit}/statement";
const DUPLICATE = "POST /audits/{edit}/duplicate";

function signedIn(caller) {
  if (!caller) throw forbidden();
  return caller;
}

function consulted(store, id, statusIfUnknown = 404) {
  const audit = store.find("consultUniqueId", id);
  if (!audit) throw new Refusal(statusIfUnknown);
  return audit;
}

const HANDLERS = {
  "GET /healthcheck": () => text("OK"),
  "POST /auth/signin": ({ accounts }, { body }) => text(accounts.signIn(body.username, body.password), 201),
  "POST /auth/refresh": ({ accounts }, { caller }) => text(accounts.issueToken(signedIn(caller)), 201),

  "GET /audits": ({ store }, { caller }) => {
    const email = signedIn(caller);
    return json(store.audits.filter(({ auditorEmail }) => auditorEmail === email).map(listEntryView));
  },
  "POST /audits": (ara, { body, caller }) => json(auditView(ara, audits.create(ara.store, body, caller)), 201),
  "GET /audits/{edit}": (ara, { audit }) => json(auditView(ara, audit)),
  "PUT /audits/{edit}": (ara, { audit, body }) =>
    audits.update(ara.store, ara.accounts, audit, body) ? json(auditView(ara, audit)) : empty(),
  "PATCH /audits/{edit}": ({ store }, { audit, body }) => {
    audits.setNotes(store, audit, body);
    return empty();
  },
  "DELETE /audits/{edit}": (_, { audit }) => {
    audits.remove(audit);
    return empty();
  },
  [DUPLICATE]: (ara, { audit, body, caller }) => json(auditView(ara, audits.duplicate(ara.store, audit, body, caller)), 201),
  "PUT /audits/{edit}/publish": (ara, { audit }) => {
    audits.publish(ara.store, audit);
    return json(auditView(ara, audit));
  },
  [STATEMENT]: (ara, { audit, body }) => {
    audits.setStatement(ara.store, audit, body);
    return json(auditView(ara, audit));
  },

  "GET /audits/{edit}/results": (ara, { audit }) => json(resultsView(ara, audit)),
  [WRITE_RESULTS]: ({ store }, { audit, body, transaction = (write) => write() }) => {
    transaction(() => writeResults(store, audit, body.data));
    return empty();
  },
  "GET /audits/{edit}/exports/csv": (_, { audit }) => file(csvView(audit)),

  "GET /reports/{consult}": ({ store }, { id }) => json(reportView(consulted(store, id))),
  "GET /reports/{consult}/declaration": ({ store }, { id }) => json(statementView(consulted(store, id))),
  "GET /reports/{consult}/exports/csv": ({ store }, { id }) => file(csvView(consulted(store, id, 500))),

  "POST /audits/editor/images": ({ store }, { form = {} }) => text(addEditorImage(store, form), 201),
  "POST /audits/{edit}/results/examples": ({ store }, { audit, form = {} }) => json(addExampleImage(store, audit, form), 201),
  "POST /audits/{edit}/notes/files": ({ store }, { audit, form = {} }) => json(addNotesFile(store, audit, form), 201),
  "GET /uploads/{key}": ({ store }, { id }) => {
    const found = [...store.files].find(([key]) => encodeURI(key) === id);
    if (!found) throw new Refusal(404);
    return file(found[1].bytes, found[1].type);
  },
};

const BODY_RULES = {
  "POST /auth/signin": BODIES.signIn,
  "POST /audits": BODIES.create,
  "PUT /audits/{edit}": BODIES.update,
  "PATCH /audits/{edit}": BODIES.notes,
  [DUPLICATE]: BODIES.duplicate,
  [STATEMENT]: BODIES.statement,
  [WRITE_RESULTS]: BODIES.results,
};

export const ROUTES = Object.keys(HANDLERS);

const PATTERNS = ROUTES.map((route) => {
  // Uploaded files are served outside /api.
  const source = route.includes("{key}") ? route.replace("{key}", "(.+)") : route.replace(" ", " /api").replace(/\{\w+\}/, "([^/]+)");
  return { route, pattern: new RegExp(`^${source}/?$`) };
});

/** The route's name, such as `"GET /audits/{edit}"`, and the id in the path; null for what is absent. */
export function resolve(method, path) {
  for (const { route, pattern } of PATTERNS) {
    const match = pattern.exec(`${method} ${path.split("?")[0]}`);
    if (match) return { route, id: match[1] ?? null };
  }
  return { route: null, id: null };
}

function editedAudit({ store, switches }, { route, id, caller }) {
  const audit = route === STATEMENT ? store.find("editUniqueId", id) : store.live(id);
  const reserved = switches.privateAudits && audit && (!audit.isPublic || route === DUPLICATE);
  if (reserved && caller !== audit.auditorEmail) throw forbidden();
  return audit;
}

/** Applies a request and returns the reply. Anything thrown is a bug in the stand-in. */
export function dispatch(ara, request) {
  const { route, token, caller, unreadable } = request;
  const body = request.body ?? {};
  try {
    if (unreadable) throw unroutable(request, unreadable);
    if (token !== null && caller === null) throw unroutable(request, "the token is expired or malformed");
    if (!route) throw unroutable(request, "unknown route");
    const audit = route.includes("{edit}") ? editedAudit(ara, request) : undefined;
    if (BODY_RULES[route]) validate(BODY_RULES[route], body);
    // Copied both ways, so that the log, the store and a reply that is held back never share an object.
    const reply = HANDLERS[route](ara, { ...request, audit, body: structuredClone(body) });
    return { ...reply, body: structuredClone(reply.body) };
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}
