// Colours in any CSS syntax, and the contrast between them.

import { commons } from "./axe.js";
import { once, remembered } from "./look.js";
import { styleOf } from "./style.js";

/** @typedef {{ red: number, green: number, blue: number, alpha: number, toHexString(): string }} Colour */

/** Transparent if it cannot be read. @type {(css: string) => Colour} */
export const colourOf = remembered((css) => {
  const colour = new /** @type {any} */ (commons.color).Color(0, 0, 0, 0);
  try {
    return colour.parseString(css);
  } catch {
    return colour;
  }
});

/** @param {Colour} top @param {Colour} bottom @returns {Colour} */
export const over = (top, bottom) => commons.color.flattenColors(top, bottom);

export const hasForcedColours = once(() => matchMedia("(forced-colors: active)").matches);

/** What a page with no background of its own is drawn on, in its colour scheme. */
const canvasColour = once(() => {
  const probe = document.documentElement.animate({ columnRuleColor: ["Canvas", "Canvas"] }, 1e9);
  const colour = colourOf(styleOf(document.documentElement).columnRuleColor);
  probe.cancel();
  return colour;
});

/** What the backgrounds of these elements, the nearest first, make on the page's canvas. @param {Element[]} layers */
export function backgroundOf(layers) {
  const colours = layers.map((layer) => colourOf(styleOf(layer).backgroundColor));
  const floor = colours.find(({ alpha }) => alpha === 1) ?? canvasColour();
  return colours.reduceRight((under, colour) => over(colour, under), floor);
}

/** Those of the layers that show: down to the first opaque one. @param {Element[]} layers */
export function downToOpaque(layers) {
  const floor = layers.findIndex((layer) => colourOf(styleOf(layer).backgroundColor).alpha === 1);
  return floor < 0 ? layers : layers.slice(0, floor + 1);
}

/** Rounded down, so that a ratio never seems to pass when it does not. @param {Colour} background @param {Colour} colour */
export const contrastOf = (background, colour) => Math.floor(commons.color.getContrast(background, colour) * 100) / 100;

/** @param {CSSStyleDeclaration} style */
export const isLargeText = ({ fontSize, fontWeight }) =>
  parseFloat(fontSize) >= (Number(fontWeight) >= 700 ? 18.66 : 24);

/** The colour of errors: from orange-red to pink. @param {string} css */
export function isReddish(css) {
  const { red, green, blue, alpha } = colourOf(css);
  return alpha > 0 && red > 120 && red - Math.max(green, blue) >= 12 && green - blue < (red - blue) / 3;
}
