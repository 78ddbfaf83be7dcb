// Signing in to Ara, and which token each request carries.
import assert from "node:assert/strict";
import { mkdir, readFile, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { it } from "node:test";

import { Rig, resultsFor } from "./ara/rig.mjs";
import { patience } from "./harness.mjs";
import { launch } from "./plain-axe.mjs";

const [ALEX, SAM, PASSWORD] = ["alex@example.org", "sam@example.org", "s3same, ouvre-toi"];

async function rigWithAccounts(test) {
  const rig = await Rig.for(test);
  for (const email of [ALEX, SAM]) {
    rig.ara.addAccount(email, PASSWORD);
    rig.ara.createAudit({ auditorEmail: email, procedureName: email });
  }
  return rig;
}

/** Each account has one audit, named after it. */
const account = async (mcp) => (await mcp.json("list_audits")).audits[0].procedureName;

/** The files under a folder that hold a text. */
async function filesWith(folder, text) {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  const contents = await Promise.all(paths.map((path) => readFile(path, "utf8")));
  return paths.filter((_, index) => contents[index].includes(text));
}

it("the page refuses a wrong password, takes the right one, and serves no more", patience, async (test) => {
  const rig = await rigWithAccounts(test);
  const { stdout } = await rig.command(["doctor"]);
  const [, path] = /^ok +browser +(.+?) \(/m.exec(stdout) ?? assert.fail(stdout);
  const browser = await launch(path);
  rig.defer(() => browser.close());
  const { url, ended, lines } = await rig.loginPage();
  const [page, second] = [await browser.newPage({ locale: "fr-FR" }), await browser.newPage({ locale: "en-GB" })];
  assert.equal((await page.goto(new URL(url).origin)).status(), 404);
  await Promise.all([page.goto(url), second.goto(url)]);
  assert.match(await page.getByRole("contentinfo").innerText(), /ni affilié à la DINUM/);

  await page.getByLabel("Adresse e-mail").fill(ALEX);
  await page.getByLabel("Mot de passe").fill("wrong");
  await page.keyboard.press("Enter");
  assert.match(await page.getByRole("alert").innerText(), /mot de passe incorrect/);
  assert.equal(await page.getByLabel("Mot de passe").inputValue(), "");

  await page.getByLabel("Mot de passe").fill(PASSWORD);
  await page.getByRole("button", { name: "Se connecter" }).click();
  await page.getByRole("heading", { name: "Connexion réussie" }).waitFor();
  assert.equal(await ended, 0);

  await second.getByLabel("E-mail address").fill(SAM);
  await second.getByLabel("Password").fill(PASSWORD);
  await Promise.all([second.waitForEvent("requestfailed"), second.keyboard.press("Enter")]);
  assert.deepEqual(
    rig.ara.requests.map(({ status }) => status),
    [401, 201],
  );

  const [saved, ...others] = await filesWith(rig.home, '"eyJ');
  assert.deepEqual([(await stat(saved)).mode & 0o777, others], [0o600, []]);
  assert.deepEqual(await filesWith(rig.home, PASSWORD), []);
  assert.doesNotMatch(lines.join("\n"), /eyJ|s3same/);
});

it("a11yfarm finds no fault in the page, nor in its error and its thanks", { timeout: 150_000 }, async (test) => {
  const rig = await rigWithAccounts(test);
  const [{ url }, mcp] = [await rig.loginPage(), await rig.mcp()];
  const signIn = (value, selector) => [
    { action: "fill", selector: "#username", value: ALEX },
    { action: "fill", selector: "#password", value },
    { action: "click", selector: "button" },
    { action: "waitFor", selector },
  ];
  for (const before of [[], signIn("wrong", "#problem"), signIn(PASSWORD, "main:not(:has(form))")]) {
    const rules = { standard: "rgaa4", bestPractices: true, advancedRules: "thorough" };
    const { structuredContent, content } = await mcp.call("analyze", { url, before, ...rules });
    assert.deepEqual(structuredContent?.data, [], content[0].text);
  }
});

it("the page tells its time limit, a busy or absent Ara, and an account that outranks it", patience, async (test) => {
  const rig = await rigWithAccounts(test);
  const { match } = await rig.start(["login", "--no-browser"], /http:\S+/, { ARA_AUTH_TOKEN: rig.ara.issueToken(SAM) });
  const body = new URLSearchParams({ username: ALEX, password: PASSWORD });
  const signIn = async () => (await fetch(match[0], { method: "POST", body, headers: { "accept-language": "en" } })).text();
  await rig.ara.switches.down(429);
  assert.match(await signIn(), /too many attempts.*closes after 10 minutes|closes after 10 minutes.*too many attempts/s);
  await rig.ara.switches.down(503);
  assert.match(await signIn(), /Your password is not the cause/);
  await rig.ara.switches.up();
  assert.match(await signIn(), /is saved, but a11yfarm will use the account of <code>ARA_AUTH_TOKEN/);
});

it("a running server follows login and logout", patience, async (test) => {
  const rig = await rigWithAccounts(test);
  const mcp = await rig.mcp();
  const status = async () => (await rig.command(["status"])).stdout;
  assert.match(await mcp.refusal("auth_refresh"), /^Error: .*a11yfarm login/);

  for (const email of [ALEX, SAM]) {
    await rig.login(email, PASSWORD);
    assert.equal(await account(mcp), email);
    assert.ok((await status()).includes(email));
  }
  assert.equal((await mcp.json("auth_refresh")).authenticated, true);

  assert.equal((await rig.command(["logout"])).code, 0);
  assert.match(await mcp.refusal("list_audits"), /a11yfarm login/);
  assert.match(await status(), /Not signed in/);
  assert.deepEqual(await filesWith(rig.home, '"eyJ'), []);
});

it("ara-rgaa-mcp's token is refreshed at start, and named as expired when it is", patience, async (test) => {
  const rig = await rigWithAccounts(test);
  const folder = join(rig.home, ".config/ara-rgaa-mcp");
  await mkdir(folder, { recursive: true });
  const save = (expiresInSeconds) => {
    const token = rig.ara.issueToken(ALEX, { expiresInSeconds });
    return writeFile(join(folder, "credentials.json"), JSON.stringify({ token, baseUrl: rig.ara.url }));
  };

  await save(-60);
  assert.match(await (await rig.mcp()).refusal("list_audits"), /^Error: The Ara token expired .*a11yfarm login/);
  assert.deepEqual(rig.ara.requests, []);

  await save(3600);
  const refresh = rig.ara.switches.hold("POST /auth/refresh");
  const mcp = await rig.mcp();
  await refresh.arrived;
  refresh.release();
  assert.equal(await account(mcp), ALEX);
});

it("ARA_AUTH_TOKEN outranks a saved login, in batches too", patience, async (test) => {
  const rig = await rigWithAccounts(test);
  await rig.login(ALEX, PASSWORD);
  const mcp = await rig.mcp({ settings: { ARA_AUTH_TOKEN: rig.ara.issueToken(SAM) } });
  assert.equal(await account(mcp), SAM);

  const { editUniqueId: uniqueId, pages } = rig.ara.createAudit({ auditType: "FAST" });
  await mcp.json("update_audit_results", { uniqueId, results: resultsFor("FAST", [pages[0].id]) });
  assert.deepEqual(
    rig.writes.map(({ caller }) => caller),
    [SAM, SAM],
  );
});

it("on a gateway, each caller has its own token or its organisation's, and never the host's", patience, async (test) => {
  const rig = await rigWithAccounts(test);
  const [OFFICE, HOST] = ["office@example.org", "host@example.org"];
  for (const email of [OFFICE, HOST]) rig.ara.addAccount(email, PASSWORD);
  await rig.login(HOST, PASSWORD);
  const [tokenFile, config] = [join(rig.home, "office.token"), join(rig.home, "farm.toml")];
  await writeFile(tokenFile, `${rig.ara.issueToken(OFFICE)}\n`);
  await writeFile(config, `[organisations.office]\naraTokenFile = ${JSON.stringify(tokenFile)}\n`);
  const keyOf = async (name) => (await rig.command(["keys", "create", "--organisation", name, "--name", "a"])).stdout.trim();
  const keys = { office: await keyOf("office"), other: await keyOf("other") };
  const gateway = await rig.gateway({ A11YFARM_CONFIG: config, ARA_AUTH_TOKEN: rig.ara.issueToken(HOST) });

  const callers = [
    { key: keys.office, own: ALEX, expected: ALEX },
    { key: keys.office, own: SAM, expected: SAM },
    { key: keys.office, expected: OFFICE },
    { key: keys.other, expected: null },
  ];
  await Promise.all(
    callers.map(async ({ key, own, expected }) => {
      const headers = { authorization: `Bearer ${key}`, ...(own && { "ara-token": rig.ara.issueToken(own) }) };
      const mcp = await rig.mcp({ gateway, headers });
      const { editUniqueId: uniqueId, pages } = rig.ara.createAudit({ auditType: "FAST" });
      await mcp.json("update_audit_results", { uniqueId, results: resultsFor("FAST", [pages[0].id]) });
      await mcp.json("get_audit_progress", { uniqueId });
      const seenAs = rig.ara.requests.filter(({ id }) => id === uniqueId).map(({ caller }) => caller);
      assert.deepEqual([...new Set(seenAs)], [expected]);
      if (!expected) assert.match(await mcp.refusal("auth_refresh"), /No Ara token came with this call/);
    }),
  );
});
