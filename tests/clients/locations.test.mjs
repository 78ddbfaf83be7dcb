// Findings name their place in the source, on the development servers of React, Vue and Svelte.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, parse, posix } from "node:path";
import { it } from "node:test";

import { PASSWORD, USERNAME, serveApp } from "../app/server.mjs";
import { APPLICATIONS, serveInDevelopment } from "../frameworks/server.mjs";
import { Harness, root } from "./harness.mjs";

const patience = { timeout: 200_000 };
const LINES_OFF = 3;

/** Rule, route, file, the component that holds the tag, and the text with which the tag starts. */
const ORDER_DESK = [
  ["advanced/css-focus-visible", "*", "src/layout/Header.jsx", "NavigationLink", "<Button\n"],
  ["color-contrast", "/", "src/pages/Dashboard.jsx", "Dashboard", '<Typography variant="body2"'],
  ["image-alt", "/", "src/pages/Dashboard.jsx", "Dashboard", "<Box\n"],
  ["button-name", "/orders", "src/pages/Orders.jsx", "OrderRow", "<IconButton"],
  ["aria-progressbar-name", "/orders/1001", "src/pages/Order.jsx", "Summary", "<LinearProgress"],
  ["label", "/customers/new", "src/pages/NewCustomer.jsx", "NewCustomer", "<OutlinedInput"],
  ["label", "/settings", "src/pages/Settings.jsx", "Notifications", "<Switch"],
  ["select-name", "/reports", "src/pages/Reports.jsx", "Totals", "<NativeSelect"],
];

function open(test) {
  const harness = new Harness();
  test.after(() => harness.close());
  return harness;
}

async function report(harness, args, sourceRoot) {
  const { code, stdout, stderr } = await harness.command([...args, "--format", "json", "--source-root", sourceRoot]);
  assert.equal(code, 1, stderr);
  return JSON.parse(stdout);
}

/** A JSX file may hold several components. Any other file is one. */
function componentAt(file, linesAbove) {
  if (!file.endsWith(".jsx")) return parse(file).name;
  return linesAbove.map((text) => text.match(/(?:function|const) ([A-Z][a-z]\w*)/)?.[1]).findLast(Boolean);
}

/** What the comments in the sources expect, by rule and rank in the page, such as "image-alt 2". */
function marksIn(folder, prefix) {
  const [faults, colours] = [new Map(), new Map()];
  for (const name of readdirSync(join(folder, "src"))) {
    const file = posix.join(prefix, "src", name);
    const lines = readFileSync(join(folder, "src", name), "utf8").split("\n");
    for (const [index, text] of lines.entries()) {
      const place = { file, line: index + 1 };
      const [, rule, ranks] = text.match(/fault: (\S+)((?: \d+)+)/) ?? [];
      for (const rank of ranks?.match(/\d+/g) ?? []) {
        faults.set(`${rule} ${rank}`, { ...place, component: componentAt(file, lines.slice(0, index)) });
      }
      const [, value, rank] = text.match(/color: (#\w+); \/\* colour: (\d+)/) ?? [];
      if (rank) colours.set(`color-contrast ${rank}`, { ...place, value });
    }
  }
  return { faults, colours };
}

function byRank(findings) {
  const counts = {};
  return new Map(findings.map((finding) => [`${finding.rule} ${(counts[finding.rule] = (counts[finding.rule] ?? 0) + 1)}`, finding]));
}

/** A finding may stay silent on its place, within limits, but what it says must be true. */
function assertLocated(test, label, cases) {
  const where = ({ file, line, component }) => `${file}:${line} in ${component}`;
  const [wrong, silent] = [[], []];
  let [files, near, exact] = [0, 0, 0];
  for (const { name, finding, expected } of cases) {
    const { location, context } = finding;
    assert.ok(context, `${name} has no context`);
    if (location?.line === undefined) silent.push(name);
    if (!location) continue;
    const sameFile = location.file === expected.file;
    const off = Math.abs(location.line - expected.line);
    if (!sameFile || off > LINES_OFF || location.component !== expected.component) {
      wrong.push(`${name}: ${where(location)}, not ${where(expected)}`);
    }
    if (sameFile) files++;
    if (sameFile && off <= LINES_OFF) near++;
    if (sameFile && off === 0) exact++;
  }
  const share = (count) => `${count}/${cases.length} (${Math.round((100 * count) / cases.length)}%)`;
  const shares = `${label}: file ${share(files)}, line within ${LINES_OFF} ${share(near)}, exact line ${share(exact)}`;
  test.diagnostic(shares);
  assert.deepEqual(wrong, []);
  assert.ok(files >= 0.9 * cases.length && near >= 0.8 * cases.length, `${shares}; no line for ${silent.join(", ")}`);
}

/** Chromium may give a colour as it was written or as `rgb()`. */
function spellings(short) {
  return [short, `rgb(${[...short.slice(1)].map((digit) => parseInt(digit + digit, 16)).join(", ")})`];
}

function assertAsMarked(test, label, findings, { faults, colours }) {
  const ranked = byRank(findings);
  assert.deepEqual([...ranked.keys()].sort(), [...faults.keys()].sort());
  assertLocated(test, label, [...ranked].map(([name, finding]) => ({ name, finding, expected: faults.get(name) })));
  assert.deepEqual([...ranked].filter(([, { location }]) => !location?.line).map(([name]) => name), []);

  assert.equal(colours.size, 2);
  for (const [name, { file, line, value }] of colours) {
    const { selector, declaration, location } = ranked.get(name).colorRule ?? {};
    assert.ok(selector, `${name} has no colour rule`);
    assert.ok(spellings(value).some((text) => declaration.includes(text)), `${name}: ${declaration}, not ${value}`);
    assert.deepEqual({ name, file: location?.file, line: location?.line }, { name, file, line });
  }
}

for (const name of APPLICATIONS) {
  it(`findings in the ${name} application name their source`, patience, async (test) => {
    const harness = open(test);
    const { url, folder, close } = await serveInDevelopment(name);
    harness.defer(close);
    const analyze = async (sourceRoot) => (await report(harness, ["analyze", url], sourceRoot)).data;

    await test.test("from the application's folder", async (test) => {
      const findings = await analyze(folder);
      assertAsMarked(test, name, findings, marksIn(folder, ""));
      const { context } = byRank(findings).get("link-name 1");
      assert.match(context.heading, /About the shop/);
      assert.ok(context.landmark);
    });

    await test.test("from the repository's root, where other applications have files of the same names", async (test) => {
      const prefix = `tests/frameworks/${parse(folder).base}`;
      assertAsMarked(test, `${name} from the root`, await analyze(root), marksIn(folder, prefix));
    });

    await test.test("and none from a folder that does not hold the sources", async () => {
      const findings = await analyze(await harness.folder());
      assert.equal(findings.length, marksIn(folder, "").faults.size);
      assert.deepEqual(findings.flatMap(({ location, colorRule }) => [location, colorRule?.location]).filter(Boolean), []);
      assert.ok(findings.every(({ context }) => context));
    });
  });
}

it("a scan behind a login names the lines that use MUI's components", patience, async (test) => {
  const harness = open(test);
  const folder = join(root, "tests/app");
  const app = await serveApp({ build: "faulty", development: true });
  harness.defer(app.close);
  const login = join(await harness.folder(), "login.json");
  const steps = [
    { action: "fill", selector: "#username", value: USERNAME },
    { action: "fill", selector: "#password", value: PASSWORD },
    { action: "click", selector: "button[type=submit]" },
  ];
  await writeFile(login, JSON.stringify({ url: `${app.url}/login`, steps }));

  const rows = ORDER_DESK.map(([rule, route, file, component, start]) => {
    const [above, ...rest] = readFileSync(join(folder, file), "utf8").split(start);
    assert.equal(rest.length, 1, `${file} must hold ${JSON.stringify(start)} once`);
    return { rule, route, file, component, line: above.split("\n").length };
  });
  const urls = new Set(rows.filter(({ route }) => route !== "*").map(({ route }) => app.url + route));
  const { pages } = await report(harness, ["scan", ...urls, "--login", login], folder);

  const cases = pages.flatMap(({ url, data }) => {
    const path = new URL(url).pathname;
    // No element of the page sets its title.
    return data.filter(({ rule }) => rule !== "advanced/title-repeated").map((finding) => {
      const name = `${finding.rule} on ${path}`;
      const expected = rows.find(({ rule, route }) => rule === finding.rule && ["*", path].includes(route));
      assert.ok(expected, `${name} is not expected`);
      return { name, finding, expected };
    });
  });
  assert.deepEqual(rows.filter((row) => !cases.some(({ expected }) => expected === row)), []);
  assertLocated(test, "Order Desk", cases);
});
