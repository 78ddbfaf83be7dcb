// Getting to the page to scan: steps in Playwright's spelling, the navigate step, and saved logins.
import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";

import { answerOf, AXE_ONLY, Harness, listen, named } from "./harness.mjs";

const patience = { timeout: 200_000 };
const [PASSWORD, SESSION, TOKEN] = ["open-sesame-4471", "session-value-9182", "token-value-7730"];

const page = (body) => `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;

/** Each click leaves a nameless image in the top page, so that the findings tell which elements were hit. */
const RECORDER = `<div id="hits"></div><script>
  addEventListener("click", (event) => {
    const { id } = event.composedPath().find((node) => node.id);
    top.hits.insertAdjacentHTML("beforeend", \`<img src="data:," data-hit="\${id}">\`);
  });
</script>`;

const PAGES = {
  "/controls": page(`
    <button hidden id="hidden">Sign in</button>
    <button id="later">Sign in later</button>
    <button id="sign-in">Sign   in</button>
    <a href="#" id="link">Sign in</a>
    <button id="close" aria-label="Close">×</button>
    <button id="plain" aria-pressed="false">Bold</button><button id="pressed" aria-pressed="true">Bold</button>
    <button id="quote">Don't say "no" >> now</button>
    <h2 id="second">Prices</h2><h3 id="third">Prices</h3>
    <label for="email">Email address</label><input id="email">
    <p id="sentence">Read the terms first</p><p id="word">terms</p>
    <ul><li>Tea <button id="tea">Remove</button><li>Coffee <button id="coffee">Remove</button><li>Milk <button id="milk">Remove</button></ul>
    <div id="host"><template shadowrootmode="open"><button id="shadowed">Subscribe</button></template></div>
    <iframe title="Payment" src="/frame"></iframe>${RECORDER}`),
  "/frame": page(`<button id="framed">Pay</button>${RECORDER}`),
  "/login": page(`<form>
    <p><label>Email <input name="email" autocomplete="username"></label></p>
    <p><label>Password <input name="password" type="password"></label></p>
    <p><button>Sign in</button></p></form>
    <script>document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      fetch("/session", { method: "POST", body: event.target.password.value });
    };</script>`),
  "/news": page('<p><a href="/help">Help</a></p>'),
  "/help": page('<img id="map" src="data:,">'),
  // Its faults repeat the secrets, as a careless page might.
  "/account": page(`<img id="avatar" src="data:," data-session="${SESSION}"><div id="slot"></div>
    <script>if (localStorage.token) slot.innerHTML = \`<img id="badge" src="data:," data-token="\${localStorage.token}">\`;</script>`),
};

async function answer(request, response) {
  if (request.url === "/session") {
    const isRight = (await text(request)) === PASSWORD;
    // Slow on purpose: a step that left at once would lose the cookie.
    return setTimeout(() => response.writeHead(204, isRight ? { "set-cookie": `session=${SESSION}` } : {}).end(), 300);
  }
  if (request.url === "/account" && request.headers.cookie !== `session=${SESSION}`) {
    return response.writeHead(302, { location: "/login" }).end();
  }
  response.writeHead(request.url in PAGES ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(PAGES[request.url]);
}

const harness = new Harness({ ...AXE_ONLY, LOG_LEVEL: "warn", BROWSER_TIMEOUT_MS: "20000" });
let origin, mcp, state;
before(async () => {
  const site = await listen(answer);
  harness.defer(site.close);
  origin = site.origin;
  state = {
    cookies: [{ name: "session", value: SESSION, domain: "127.0.0.1", path: "/", expires: -1, httpOnly: true, secure: false, sameSite: "Lax" }],
    origins: [{ origin, localStorage: [{ name: "token", value: TOKEN }] }],
  };
  const surroundings = await harness.surroundings();
  for (const file of ["logins/clerk.json", ".auth/user.json"]) {
    await mkdir(join(surroundings.cwd, file, ".."));
    await writeFile(join(surroundings.cwd, file), JSON.stringify(state));
  }
  mcp = await harness.connect("2025-11-25", surroundings);
}, patience);
after(() => harness.close());

const call = (path, args, server = mcp) => server.call("analyze", { url: origin + path, rules: ["image-alt"], ...args }, patience);
const analyze = async (path, args) => answerOf(await call(path, args));
const click = (selector) => ({ action: "click", selector });
const navigate = (url) => ({ action: "navigate", url });

function errorOf({ isError, content }) {
  assert.ok(isError, content[0].text);
  return JSON.parse(content[0].text).error;
}

describe("a step finds its element", () => {
  /** `cases` are pairs of a selector and the id of the element that it means. */
  async function assertHits(cases) {
    const { data } = await analyze("/controls", { before: cases.map(([selector]) => click(selector)), detail: "full" });
    const hits = data.map(({ source }) => source.match(/data-hit="(.+?)"/)[1]);
    assert.deepEqual(hits.map((id, place) => [cases[place]?.[0], id]), cases);
  }

  it("by role and name, by text, and in a chain", patience, () =>
    assertHits([
      ['role=button[name="Sign in"]', "sign-in"],
      ["role=link[name='Sign in']", "link"],
      ['role=button[name="SIGN IN"i]', "sign-in"],
      ["role=button[name=/later$/]", "later"],
      ["role=button[name=Close]", "close"],
      ['role=button[name="Bold"][pressed]', "pressed"],
      ['role=heading[name="Prices"][level=3]', "third"],
      [String.raw`role=button[name="Don't say \"no\" >> now"]`, "quote"],
      ["text=READ THE", "sentence"],
      ['text="terms"', "word"],
      ["text=/^Read.*first$/", "sentence"],
      ["text=Don't say", "quote"],
      ['button:has-text("later")', "later"],
      ['li:has-text("Coffee") >> role=button[name="Remove"]', "coffee"],
      ["text=Remove >> nth=1", "coffee"],
      ["li >> nth=-1 >> button", "milk"],
    ]),
  );

  it("by Playwright's calls, and in shadow roots and frames", patience, () =>
    assertHits([
      ["getByRole('button', { name: 'later' })", "later"],
      ['page.getByRole("button", { name: "Sign in", exact: true })', "sign-in"],
      ["getByRole('heading', { level: 2 })", "second"],
      ["getByRole('button', { name: /remove/i }).last()", "milk"],
      ["getByRole('listitem').nth(1).getByRole('button')", "coffee"],
      ["getByLabel('email')", "email"],
      ["getByText('terms', { exact: true })", "word"],
      ['role=button[name="Subscribe"]', "shadowed"],
      ["text=Subscribe", "shadowed"],
      [["#host", "role=button"], "shadowed"],
      [["iframe", 'role=button[name="Pay"]'], "framed"],
      [["iframe", "text=Pay"], "framed"],
    ]),
  );

  it("by a name in any case", patience, () => assertHits([['role=button[name="SIGN IN" i]', "sign-in"]]));

  it("below an element that has a text", patience, () => assertHits([['li:has-text("Milk") button', "milk"]]));

  it("by the label that aria-label gives a button", patience, () => assertHits([["getByLabel('Close')", "close"]]));

  it("by the spelling that the tool's schema gives", () => {
    const { selector } = mcp.tools.find(({ name }) => name === "analyze").inputSchema.properties.before.items.properties;
    assert.ok(selector.description.includes('role=button[name="Save"]'), selector.description);
  });

  it("or says which names are there", patience, async () => {
    const hasty = await harness.connect("2025-11-25", await harness.surroundings({ BROWSER_TIMEOUT_MS: "4000" }));
    const { code, message } = errorOf(await call("/login", { before: [click('role=button[name="Log in"]')] }, hasty));
    assert.equal(code, "step_failed");
    assert.match(message, /before\[0\].*Log in.*has the names \["Sign in"\]/);
  });

  it("or says at once what it cannot read", patience, async () => {
    const { message } = errorOf(await call("/login", { before: [click("getByRole('button').filter({ hasText: 'Sign' })")] }));
    assert.match(message, /a step takes getByRole/);
  });
});

describe("the navigate step", () => {
  const logIn = (password) => [
    { action: "fill", selector: "getByLabel('Email')", value: "clerk@example.org" },
    { action: "fill", selector: "getByLabel('Password')", value: password },
    click('role=button[name="Sign in"]'),
  ];

  it("waits for a login by fetch, then opens a relative address", patience, async () => {
    const answer = await analyze("/login", { before: [...logIn(PASSWORD), navigate("account")] });
    assert.deepEqual([answer.pageUrl, answer.loginRequired], [`${origin}/account`, undefined]);
    assert.deepEqual(named(answer.data), ["image-alt #avatar"]);
    assert.ok(!JSON.stringify(answer).includes(PASSWORD));
  });

  it("says so if it lands on the login form", patience, async () => {
    const answer = await analyze("/login", { before: [...logIn("not-the-one"), navigate("/account")] });
    assert.equal(Object.keys(answer)[0], "loginRequired");
    assert.ok(answer.loginRequired.includes(`instead of ${origin}/account`), answer.loginRequired);
  });

  it("opens web addresses only", patience, async () => {
    for (const url of ["javascript:document.title='x'", " JavaScript:void 0", "file:///no-such-page.html", "data:text/html,x"]) {
      const { code, field } = errorOf(await call("/news", { before: [navigate(url)] }));
      assert.deepEqual([url, code, field], [url, "invalid_argument", "before[0].url"]);
    }
  });
});

it("steps that end on another page say so, and those that come back do not", patience, async () => {
  const away = await analyze("/news", { before: [click("text=Help"), { action: "waitFor", selector: "#map", state: "attached" }] });
  const said = `After the steps, ${origin}/help was scanned, and not ${origin}/news. To scan that one, end with a navigate step.`;
  assert.deepEqual(away.messages, [said]);
  const back = await analyze("/news", { before: [navigate(`${origin}/help`), navigate("/news")] });
  assert.deepEqual([back.messages, back.pageUrl], [[], `${origin}/news`]);
});

describe("storageState", () => {
  for (const [form, given] of [
    ["its content", () => state],
    ["a name", () => "clerk"],
    ["a file", () => ".auth/user.json"],
  ]) {
    it(`logs in by ${form}, and its values are in no result`, patience, async () => {
      const answer = await analyze("/account", { storageState: given() });
      assert.deepEqual(named(answer.data), ["image-alt #avatar", "image-alt #badge"]);
      const stored = answerOf(await mcp.call("list_findings", { jobId: answer.jobId }));
      assert.deepEqual([SESSION, TOKEN].filter((secret) => JSON.stringify([answer, stored]).includes(secret)), []);
    });
  }

  it("does not last to the next call", patience, async () => {
    assert.match((await analyze("/account")).loginRequired, /storageState/);
  });

  it("lists the saved logins for an unknown name, or a file outside the source root", patience, async () => {
    const outside = join(await harness.folder(), "login.json");
    await writeFile(outside, JSON.stringify(state));
    for (const storageState of [TOKEN, outside]) {
      const { field, message } = errorOf(await call("/account", { storageState }));
      assert.equal(field, "storageState");
      assert.match(message, /Saved: \[clerk\]/);
      assert.ok(!message.includes(storageState), message);
    }
  });
});

it("a step by role may lead to a page whose findings the accessibility tree confirms", patience, async () => {
  const before = [{ action: "click", selector: 'role=link[name="Help"]' }];
  const { data } = answerOf(await mcp.call("analyze", { url: `${origin}/news`, before, advancedRules: "balanced" }, patience));
  assert.deepEqual(named(data), ["image-alt #map"]);
});
