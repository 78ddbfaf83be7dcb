import { withStyle } from "#act/restyle.js";
import { colourOf, contrastOf } from "#dom/colour.js";
import { isWaiting, textFacts, textHolders } from "#dom/markup.js";
import { styleOf } from "#dom/style.js";
import { all, lineage } from "#dom/tree.js";
import { isSeen } from "#dom/visibility.js";
import { allCantTell, allFail, cantTell } from "#finding";
/** @import { Check } from "#finding" */

/** Controls and highlights come with colours of the browser's own. */
const BROWSER_COLOURED = "button, select, textarea, mark, dialog, [popover]";

/** The elements whose colour the author gave. Switching the colour scheme changes exactly the others. @param {"color" | "backgroundColor"} property */
function declaring(property) {
  const [light, dark] = ["light", "dark"].map((scheme) =>
    withStyle(`* { color-scheme: ${scheme} !important }`, () => all("*").map((element) => styleOf(element)[property])),
  );
  return new Set(
    /** @type {Element[]} */ (all("*").filter((_, at) => light[at] === dark[at] && light[at] !== "rgba(0, 0, 0, 0)")),
  );
}

/** Whether it could be read if the pictures behind it did not load. @param {Element} holder */
function isLegibleOnColour(holder) {
  const colours = lineage(holder).map((layer) => colourOf(styleOf(layer).backgroundColor));
  const opaque = colours.find(({ alpha }) => alpha === 1);
  return opaque && contrastOf(opaque, colourOf(styleOf(holder).color)) >= 3;
}

/** @type {Check} */
export default function* () {
  const body = document.body ?? document.documentElement;
  const adapts =
    all("meta[name=color-scheme][content*=dark]").length > 0 ||
    all("*").some((one) => /dark/.test(styleOf(one).colorScheme));
  if (adapts) return yield cantTell(body, "colours-not-paired");
  const [inked, backed] = [declaring("color"), declaring("backgroundColor")];
  const isInked = (/** @type {Element} */ element) => lineage(element).some((one) => inked.has(one));
  const isBacked = (/** @type {Element} */ element) => lineage(element).some((one) => backed.has(one));

  const holders = textHolders().filter((holder) => holder instanceof HTMLElement && !isWaiting(holder));
  const plain = holders.filter((holder) => !holder.closest(BROWSER_COLOURED));
  const unbacked = plain.filter((holder) => inked.has(holder) && !isBacked(holder) && isSeen(holder));
  const uninked = plain.filter(
    (holder) => isBacked(holder) && !isInked(holder) && !holder.closest("a") && isSeen(holder),
  );
  yield* allFail(unbacked, "colour-without-background", textFacts);
  yield* allFail(uninked, "background-without-colour", textFacts);
  if (unbacked.length + uninked.length === 0 && !(isInked(body) && isBacked(body)))
    yield cantTell(body, "colours-not-paired");

  const onPictures = holders.filter((holder) => lineage(holder).some((one) => styleOf(one).backgroundImage !== "none"));
  yield* allCantTell(
    onPictures.filter((holder) => !isLegibleOnColour(holder)),
    "text-on-image",
    textFacts,
  );
}
