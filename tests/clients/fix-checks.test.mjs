// How an agent checks a fix: by comparing with an earlier job, narrowing the rules, and waiving what must wait.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";

import { binary, named, run } from "./harness.mjs";
import { analyze, button, call, field, harness, image, listAll, once, origin, page, pages, patience, refusal } from "./shop.mjs";

pages.set("/panel", page(`<details><summary style="padding: 1em">More</summary>${image("inside")}</details>${field("city")}`));

async function withSettings(toml) {
  const surroundings = await harness.surroundings({ LOG_LEVEL: "warn" });
  await writeFile(join(surroundings.cwd, "a11yfarm.toml"), toml);
  return harness.connect("2026-07-28", surroundings);
}

describe("since", () => {
  const CHANGES = { new: 1, known: 1, fixed: 1, unchecked: 0 };

  /** A page with an image and a field, and the edit that mends the image and adds a nameless button. */
  function editable(path) {
    pages.set(path, page(image("logo") + field("city")));
    return () => pages.set(path, page(`<img id="logo" src="data:," alt="Shop">${field("city")}${button("go")}`));
  }

  it("tells analyze what is new, fixed and still there", patience, async () => {
    const edit = editable("/edited");
    const { jobId } = await analyze("/edited");
    edit();
    const { changes, data, fixed, known, jobId: second } = await analyze("/edited", { since: jobId });
    assert.deepEqual(changes, CHANGES);
    assert.deepEqual([data, fixed, known].map(named), [["button-name #go"], ["image-alt #logo"], ["label #city"]]);
    const again = await analyze("/edited", { since: second });
    assert.deepEqual([again.changes, again.data], [{ new: 0, known: 2, fixed: 0, unchecked: 0 }, []]);
  });

  it("tells scan_site too, where a page left out is not fixed", patience, async () => {
    const [edit, url] = [editable("/in-site"), `${origin}/in-site`];
    const { jobId } = await call("scan_site", { urls: [url, `${origin}/other`] });
    edit();
    const { changes, topRules, knownRules } = await call("scan_site", { urls: [url], since: jobId });
    assert.deepEqual(changes, { ...CHANGES, unchecked: 1 });
    assert.deepEqual([topRules, knownRules].map((rules) => rules.map(({ rule }) => rule)), [["button-name"], ["label"]]);
  });

  for (const [narrowed, known] of [
    [{ disableRules: ["image-alt"] }, 2],
    [{ rules: ["label"] }, 1],
    [{ selector: "#city" }, 1],
  ]) {
    it(`counts nothing as fixed that ${Object.keys(narrowed)} left out`, patience, async () => {
      const { changes, fixed } = await analyze("/small", { since: (await analyze("/small")).jobId, ...narrowed });
      assert.deepEqual([changes, fixed], [{ new: 0, known, fixed: 0, unchecked: 3 - known }, []]);
    });
  }

  const toggle = [{ action: "click", selector: "summary" }];
  const opened = once(() => analyze("/panel", { before: toggle }));
  const UNSEEN = { new: 0, known: 1, fixed: 0, unchecked: 1 };

  it("counts nothing as fixed that earlier steps had opened", patience, async () => {
    const { data, jobId } = await opened();
    assert.deepEqual(named(data), ["image-alt #inside", "label #city"]);
    const { changes, messages } = await analyze("/panel", { since: jobId });
    assert.deepEqual(changes, UNSEEN);
    assert.match(messages.join("\n"), /other steps/);
  });

  it("counts nothing as fixed that earlier steps had opened, in scan_site either", patience, async () => {
    const { changes } = await call("scan_site", { urls: [`${origin}/panel`], since: (await opened()).jobId });
    assert.deepEqual(changes, UNSEEN);
  });

  it("counts nothing as fixed that new steps hide", patience, async () => {
    pages.set("/open-panel", pages.get("/panel").replace("<details>", "<details open>"));
    const { jobId } = await analyze("/open-panel");
    assert.deepEqual((await analyze("/open-panel", { since: jobId, before: toggle })).changes, UNSEEN);
  });

  it("counts nothing as fixed on another route, or once the login is left out", patience, async () => {
    pages.set("/routed", page(`<script>onhashchange = () => location.hash == "#/b" && logo.remove()</script>${image("logo")}${field("city")}`));
    const to = (url) => ({ before: [{ action: "navigate", url }] });
    const { jobId } = await analyze("/routed", to("#/a"));
    assert.deepEqual((await analyze("/routed", { since: jobId, ...to("#/b") })).changes, UNSEEN);

    pages.set("/members", page(`${image("logo")}${field("city")}<script>document.cookie || logo.remove()</script>`));
    const member = await analyze("/members", { cookies: [{ name: "member", value: "yes", domain: "127.0.0.1" }] });
    assert.deepEqual((await analyze("/members", { since: member.jobId })).changes, UNSEEN);
  });

  it("counts nothing as fixed that a new script error may hide, while an old one holds nothing back", patience, async () => {
    const withScript = (body, code) => pages.set("/erring", page(`${body}${field("city")}<script>${code}</script><script>old()</script>`));
    withScript(image("logo"), "");
    const { jobId } = await analyze("/erring");
    for (const code of ["draw()", "try { draw() } catch (error) { console.error('%o', error) }"]) {
      withScript("", code);
      const { changes, messages } = await analyze("/erring", { since: jobId });
      assert.deepEqual(changes, UNSEEN);
      assert.match(messages.join("\n"), /new error, ReferenceError: draw is not defined/);
    }
    withScript("", "");
    assert.equal((await analyze("/erring", { since: jobId })).changes.fixed, 1);
  });

  it("counts nothing as fixed that has passed to the other contrast rule", patience, async () => {
    const over = (ground) => pages.set("/pale", page(`<p id="pale" style="color: #bbb; background: ${ground}">Pale words</p>`));
    const narrowed = { rules: ["advanced/text-contrast"], advancedRules: "balanced" };
    over("linear-gradient(#fff, #eee)");
    const { jobId, data } = await analyze("/pale", narrowed);
    assert.deepEqual(named(data), ["advanced/text-contrast #pale"]);
    over("#fff");
    const { changes, gaps } = await analyze("/pale", { since: jobId, ...narrowed });
    assert.deepEqual(changes, { new: 0, known: 0, fixed: 0, unchecked: 1 });
    assert.match(gaps[0].message, /fails color-contrast/);
  });

  it("refuses an unknown job, and one of another page", patience, async () => {
    const [url, since] = [`${origin}/other`, "0".repeat(32)];
    for (const error of [await refusal("analyze", { url, since }), await refusal("scan_site", { urls: [url], since })]) {
      assert.deepEqual([error.code, error.field], ["job_not_found", "since"]);
    }
    const error = await refusal("analyze", { url, since: (await analyze("/small")).jobId });
    assert.deepEqual([error.code, error.field], ["invalid_argument", "since"]);
    assert.match(error.message, /did not scan this page/);
  });

  it("works from one command to the next", patience, async () => {
    const [edit, surroundings] = [editable("/by-command"), await harness.surroundings()];
    const command = (...args) => run(binary, [...args, `${origin}/by-command`], surroundings);
    const { jobId } = JSON.parse((await command("analyze", "--format", "json")).stdout);
    edit();
    const { code, stdout, stderr } = await command("analyze", "--since", jobId);
    assert.equal(code, 1, stderr);
    assert.match(stdout, /button-name[^]*fixed: image-alt #logo[^]*still there: label #city[^]*1 new, 1 known, 1 fixed/);
    const scanned = await command("scan", "--since", jobId, "--format", "json");
    assert.deepEqual(JSON.parse(scanned.stdout).summary.baseline, CHANGES);
  });
});

describe("rules and disableRules", () => {
  it("run a named rule alone, even from outside the standard", patience, async () => {
    pages.set("/advice", page(`<h2 id="void"></h2>${image("logo")}${field("city")}`));
    const { data } = await analyze("/advice", { rules: ["empty-heading", "label"] });
    assert.deepEqual(named(data), ["empty-heading #void", "label #city"]);
  });

  it("refuse an id that would run nothing", patience, async () => {
    const url = `${origin}/small`;
    for (const [field, args, message] of [
      ["rules", { rules: ["img-alt"] }, /nearest is image-alt/],
      ["disableRules", { disableRules: ["colour-contrast"] }, /nearest is color-contrast/],
      ["rules", { rules: ["label"], disableRules: ["label"] }, /also in disableRules/],
      ["rules", { rules: ["advanced/css-focus-visible"] }, /needs advancedRules/],
    ]) {
      for (const error of [await refusal("analyze", { url, ...args }), await refusal("scan_site", { urls: [url], ...args })]) {
        assert.deepEqual([error.code, error.field], ["invalid_argument", field]);
        assert.match(error.message, message);
      }
    }
  });

  it("do not get round an organisation's lock on the standard", patience, async () => {
    const locked = await withSettings('[organisations.default]\nstandard = "wcag22aa"\nlocked = ["standard"]\n');
    const narrowed = { rules: ["label", "button-name"], disableRules: ["image-alt"] };
    const { data, messages } = await analyze("/small", narrowed, locked);
    assert.deepEqual(named(data), named((await analyze("/small")).data));
    const ignored = (lines) => lines.flatMap((line) => line.match(/argument (\w+) was ignored/)?.[1] ?? []).sort();
    assert.deepEqual(ignored(messages), ["disableRules", "rules"]);
    const site = await call("scan_site", { urls: [`${origin}/small`], ...narrowed }, locked);
    assert.deepEqual([site.summary.findings, ignored(site.messages)], [3, ["disableRules", "rules"]]);
  });
});

it("waivers apply over stdio, until they expire", patience, async () => {
  const server = await withSettings(`
    [[waivers]]
    rule = "image-alt"
    reason = "The logo is being redrawn"
    [[waivers]]
    rule = "label"
    reason = "Promised long ago"
    until = 2020-01-01
  `);
  const { data, messages, jobId } = await analyze("/small", {}, server);
  assert.deepEqual(named(data), ["button-name #go", "label #city"]);
  assert.match(messages.join("\n"), /Waived.*1 finding/);
  assert.match(messages.join("\n"), /expired/);

  const site = await call("scan_site", { urls: [`${origin}/small`] }, server);
  assert.deepEqual([site.summary.waived, site.topRules.map(({ rule }) => rule).sort()], [1, ["button-name", "label"]]);

  for (const job of [jobId, site.jobId]) {
    const waived = (await listAll({ jobId: job }, server)).filter(({ waiver }) => waiver);
    assert.deepEqual(waived.map(({ rule, waiver }) => [rule, waiver]), [["image-alt", "The logo is being redrawn"]]);
  }
});
