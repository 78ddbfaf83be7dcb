// Scans with @axe-core/playwright, a fresh context a page, and prints each page's findings and milliseconds.
//   node playwright.mjs BROWSER CONCURRENCY URL...
import { AxeBuilder } from "@axe-core/playwright";
import { chromium } from "playwright-core";

const TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];

const [executablePath, concurrency, ...urls] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
/** @type {{findings: number, ms: number}[]} */
const pages = [];
const waiting = urls.entries();

async function work() {
  for (const [at, url] of waiting) {
    const started = performance.now();
    const context = await browser.newContext({ viewport: { width: 1000, height: 1080 } });
    const page = await context.newPage();
    await page.goto(url);
    const { violations } = await new AxeBuilder({ page }).withTags(TAGS).analyze();
    await context.close();
    pages[at] = { findings: violations.flatMap(({ nodes }) => nodes).length, ms: performance.now() - started };
  }
}

await Promise.all(Array.from({ length: Number(concurrency) }, work));
await browser.close();
console.log(JSON.stringify(pages));
