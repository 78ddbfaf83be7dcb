// The reference: unmodified axe-core in the page's own world, driven by Playwright.
import axe from "axe-core";
import { chromium } from "playwright-core";

const TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];

export const axeVersion = axe.version;

export const launch = (executablePath) => chromium.launch({ executablePath });

/** Runs in the page. Resolves once fonts and finite animations have ended and the DOM has stopped changing. */
function atRest(quietMs) {
  return new Promise((done) => {
    let lastChange = performance.now();
    const changed = () => (lastChange = performance.now());
    new MutationObserver(changed).observe(document, {
      subtree: true,
      childList: true,
      attributes: true,
      characterData: true,
    });
    const willEnd = (animation) =>
      animation.playState === "running" && Number.isFinite(animation.effect.getComputedTiming().endTime);
    const look = () => {
      if (document.fonts.status === "loading" || document.getAnimations().some(willEnd)) changed();
      if (performance.now() - lastChange >= quietMs) done();
      else requestAnimationFrame(look);
    };
    look();
  });
}

/** One `{ rule, selector }` for each rule and element that fail. */
export async function violations(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 1080 } });
  try {
    await page.goto(url, { waitUntil: "networkidle" });
    await page.evaluate(atRest, 500);
    for (const frame of page.frames()) await frame.evaluate(axe.source);
    return await page.evaluate(async (tags) => {
      const { violations } = await window.axe.run({ runOnly: tags, resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => ({ rule: id, selector: target.flat() })));
    }, TAGS);
  } finally {
    await page.close();
  }
}
