// A shop that no server stands behind. Its only fault is in a dialog that a mocked request fills.
import type { Page } from "@playwright/test";
import type { Report } from "a11yfarm/playwright";

export const documentOf = (body: string) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;

const HOME = documentOf(`
  <style>button, input { padding: 1em }</style>
  <p><button id="open">Open the cart</button></p>
  <p><a href="/terms">Terms of sale</a></p>
  <dialog aria-labelledby="title">
    <h2 id="title">Your cart</h2>
    <p id="items"></p>
    <p><label>Gift note <input id="note"></label></p>
  </dialog>
  <script>
    document.querySelector("#open").onclick = async () => {
      const { item } = await (await fetch("/api/cart")).json();
      items.innerHTML = item + ' <button id="remove"></button>';
      document.querySelector("dialog").showModal();
    };
  </script>`);

export async function openShop(page: Page) {
  await page.route("https://shop.test/", (route) => route.fulfill({ contentType: "text/html", body: HOME }));
  await page.route("**/terms", (route) => route.fulfill({ contentType: "text/html", body: documentOf("<h2>Terms</h2>") }));
  await page.route("**/api/cart", (route) => route.fulfill({ json: { item: "Teapot" } }));
  await page.goto("https://shop.test/");
}

export function named({ data }: Report) {
  const findings = Array.isArray(data) ? data : data.axe;
  return findings.map(({ rule, selector }) => `${rule} ${selector.join(" >>> ")}`).sort();
}

/** The message of an assertion or a scan that must fail. */
export const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    () => "it passed",
    (error: Error) => error.message,
  );
