// `session` saves what a person's login leaves in the browser. A wrapper hides the window, as tests have no display.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { Harness, binary, listen, patience } from "./harness.mjs";

test("saves a login that a scan can use, for its owner's eyes only", patience, async (t) => {
  const harness = new Harness();
  t.after(() => harness.close());
  const folder = await harness.folder();
  const [wrapper, file] = [join(folder, "browser"), join(folder, "session.json")];
  const [, browser] = /^ok +browser +(.+?) \(/m.exec((await harness.command(["doctor"])).stdout);
  await writeFile(wrapper, `#!/bin/sh\nexec "${browser}" --headless "$@"\n`, { mode: 0o755 });

  let session;
  const site = await listen((request, response) => {
    const isMember = request.headers.cookie === "member=yes-indeed";
    if (request.url === "/done") session.stdin.write("\n");
    if (request.url === "/login") response.setHeader("set-cookie", "member=yes-indeed; HttpOnly");
    response.writeHead(isMember || request.url === "/login" ? 200 : 401, { "content-type": "text/html" });
    response.end(request.url === "/login" ? '<script>localStorage.token = "abc"; fetch("/done")</script>' : "<p>Hello");
  });
  harness.defer(site.close);

  const surroundings = await harness.surroundings({ AXE_CHROME_PATH: wrapper });
  session = spawn(binary, ["session", `${site.origin}/login`, "--output", file], surroundings);
  assert.deepEqual(await once(session, "close"), [0, null]);
  assert.equal((await stat(file)).mode & 0o777, 0o600);
  const { origins } = JSON.parse(await readFile(file, "utf8"));
  assert.deepEqual(origins[0].localStorage, [{ name: "token", value: "abc" }]);

  const scan = (...flags) => harness.command(["scan", `${site.origin}/account`, "--fail-on", "none", ...flags]);
  assert.deepEqual([(await scan()).code, (await scan("--storage-state", file)).code], [3, 0]);
});
