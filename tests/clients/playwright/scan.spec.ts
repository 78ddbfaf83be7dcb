import { test, type Page } from "@playwright/test";
import { expect, scan } from "a11yfarm/playwright";

import { documentOf, failureOf, named, openShop } from "./shop";

test.use({ viewport: { width: 900, height: 640 }, deviceScaleFactor: 2 });

const device = (page: Page) => page.evaluate(() => [innerWidth, innerHeight, screen.width, devicePixelRatio]);
const DEVICE = [900, 640, 900, 2];

test("finds the fault in a dialog, and the test goes on", async ({ page }) => {
  await openShop(page);
  await page.getByRole("button", { name: "Open the cart" }).click();
  const note = page.getByLabel("Gift note");
  await note.fill("Happy");
  // A handle dies with its document, so it also tells of a reload.
  const seen = await page.evaluateHandle(() => {
    const types: string[] = [];
    for (const type of ["keydown", "keyup", "click", "resize"]) addEventListener(type, () => types.push(type), true);
    return types;
  });

  expect(named(await scan(page))).toEqual(["button-name #remove"]);

  expect(await seen.jsonValue()).toEqual([]);
  expect(await device(page)).toEqual(DEVICE);
  await expect(page.getByRole("dialog")).toBeVisible();
  await expect(note).toBeFocused();
  await page.keyboard.type(" birthday");
  await expect(note).toHaveValue("Happy birthday");
  expect(await page.evaluate(async () => (await fetch("/api/cart")).json())).toEqual({ item: "Teapot" });

  await page.locator("#remove").evaluate((button) => (button.textContent = "Remove"));
  await expect(page).toHaveNoFindings();

  await page.keyboard.press("Escape");
  await page.getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Terms" })).toBeVisible();
});

test("scans what setContent wrote, and fails readably", async ({ page }) => {
  await page.setContent(documentOf(`<p style="color: #bbb">Sold out</p><img id="logo" src="data:,">`));
  const failure = await failureOf(expect(page).toHaveNoFindings());
  expect(failure).toMatch(/2 accessibility findings[^]*critical image-alt[^]*#logo[^]*alt attribute[^]*serious color-contrast/);
});

test("scans a frame of another site", async ({ page, context }) => {
  const pages = {
    "https://shop.test/": documentOf(`<iframe id="pay" title="Payment" src="https://bank.test/"></iframe>`),
    "https://bank.test/": documentOf(`<input id="card">`),
  };
  for (const [url, body] of Object.entries(pages)) await page.route(url, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("https://shop.test/");
  // Only a frame in a process of its own has a session.
  await (await context.newCDPSession(page.frames()[1])).detach();

  expect(named(await scan(page))).toContain("label #pay >>> #card");
  await page.frameLocator("#pay").locator("#card").fill("4242");
});

test("refuses a rule that resizes, and takes texts literally", async ({ page }) => {
  await openShop(page);
  expect(await failureOf(scan(page, { rules: ["advanced/reflow"] }))).toContain("advanced/reflow needs a window");
  await scan(page, { exclude: ['[title="${NOT_SET}"]'] });
  expect(await device(page)).toEqual(DEVICE);
});

test("a failed scan throws, under not too", async ({ page }) => {
  await page.setContent(documentOf(""));
  await expect(scan(page, { selector: "#absent" })).rejects.toMatchObject({ code: "selector_not_found" });
  // @ts-expect-error: there is no such standard.
  expect(await failureOf(expect(page).not.toHaveNoFindings({ standard: "wcag9" }))).toMatch(/could not scan[^]*standard/);
  expect(await failureOf(scan(page, { program: "./absent" }))).toContain("./absent did not start");
  await page.close();
  expect(await failureOf(scan(page))).toContain("it is closed");
});

test("leaves nothing behind a test that times out", async ({ page }) => {
  await page.setContent(documentOf(""));
  test.setTimeout(1500);
  await scan(page, { before: [{ action: "waitFor", selector: "#never" }] });
});
