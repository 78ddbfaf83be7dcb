// The application's JSON API. Each server has its own tokens and orders, in memory.
import { randomUUID } from "node:crypto";

export const USERNAME = "clerk";
export const PASSWORD = "open-the-desk";

const STATUSES = ["Open", "Paid", "Shipped"];
const PRODUCTS = ["Desk lamp", "Notebook", "Office chair", "Paper tray", "Whiteboard"];

const CUSTOMERS = ["Harbour Books", "North Mill", "Old Forge", "Riverside Clinic"];

/** Each `edition` after the first has other orders, customers and totals, and more rows. */
const sampleOrders = (edition) =>
  Array.from({ length: 25 + 3 * edition }, (_, index) => ({
    id: 1001 + 4000 * edition + index,
    customer: edition ? CUSTOMERS[index % CUSTOMERS.length] : `Customer ${(index % 8) + 1}`,
    product: PRODUCTS[(index + edition) % PRODUCTS.length],
    total: 20 + ((index * 37 + edition * 91) % 180),
    status: STATUSES[(index + edition) % STATUSES.length],
  }));

const ok = (body) => ({ status: 200, body });
const refuse = (status, error) => ({ status, body: { error } });

/** Returns a function from `{ method, path, token, body }` to `{ status, body }`. */
export function createApi(edition = 0) {
  const tokens = new Set();
  const orders = sampleOrders(edition);

  function logIn(credentials) {
    if (credentials?.username !== USERNAME || credentials?.password !== PASSWORD) {
      return refuse(401, "The username or password is wrong.");
    }
    const token = randomUUID();
    tokens.add(token);
    return ok({ token });
  }

  function answerForOrder(method, id, action) {
    const order = orders.find((candidate) => candidate.id === id);
    if (!order) return refuse(404, "There is no such order.");
    if (method !== (action ? "POST" : "GET")) return refuse(405, "That method is not allowed.");
    if (action) order.status = action === "pay" ? "Paid" : "Cancelled";
    return ok(order);
  }

  return ({ method, path, token, body }) => {
    const route = `${method} ${path}`;
    if (route === "POST /api/login") return logIn(body);
    if (!tokens.has(token)) return refuse(401, "Sign in first.");
    switch (route) {
      case "POST /api/logout":
        tokens.delete(token);
        return ok({});
      case "GET /api/me":
        return ok({ username: USERNAME });
      case "GET /api/orders":
        return ok(orders);
      case "POST /api/customers":
        return body?.name && body?.email ? ok(body) : refuse(422, "A customer needs a name and an email address.");
    }
    const [, id, action] = path.match(/^\/api\/orders\/(\d+)(?:\/(pay|cancel))?$/) ?? [];
    return id ? answerForOrder(method, Number(id), action) : refuse(404, "There is no such resource.");
  };
}
