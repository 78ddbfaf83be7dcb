// What scripts may do, and the controls that may undo a fault.

import { BUTTONS, LINKS, byRole, drivenBy } from "../dom/controls.js";
import { isInListedLanguage } from "../dom/language.js";
import { attributeOf, eventsHeard, everywhere, hasScripts, holdersSaying, scriptsWith } from "../dom/markup.js";
import { MENUS, addressOf, staysInPage, targetOf } from "../dom/navigation.js";
import { hintsOf } from "../dom/style.js";
import { nameFacts, wordingOf } from "../dom/wording.js";
import { excerpt, wordsOf } from "../dom/words.js";
import { count, list } from "./listing.js";
/** @import { Audit } from "../finding.js" */

const LISTENERS = /** @type {const} */ ([
  ["key-listeners", /^(key|beforeinput)/],
  ["press-listeners", /^(mousedown|pointerdown|touchstart|dragstart)$/],
  ["gesture-listeners", /^(touch|pointer|gesture|drag|mouse(move|up))/],
  ["pointer-listeners", /^(touch|pointer|mouse|drag)|click$/],
  ["hover-listeners", /^((mouse|pointer)(over|enter|move|rawupdate)|focus|interest)/],
  ["motion-listeners", /^device/],
]);
const WIDGETS = `button, dialog, [aria-expanded], [aria-haspopup], [aria-controls], [onclick],
  ${byRole("button tab dialog menu slider combobox switch tree")}`;
/** What a script may have made a control of. */
const IMPROVISED =
  "summary, input[type=button], a[href='#'], a[href^='javascript:' i], [tabindex='0']:not(a, input, select, textarea)";
const SENSORS = /device(motion|orientation)|Accelerometer|Gyroscope|OrientationSensor|getUserMedia/i;
const ORIENTATION_CODE = /orientation|portrait|landscape|inner(Width|Height)|screen\.(width|height)/i;
/** These announce a change of colours wherever they lead. */
const CONTRAST_WORDS = new RegExp(
  "[ck]ontrast|a11y|dyslex|\\b(accessib|confort)|(dark|light|night|colou?r) ?(mode|theme|scheme)|" +
    "(mode|theme|version) (sombre|clair|nuit|dark|light)|(display|appearance) (settings|options|preferences)|" +
    "(parametres|options|preferences|reglages) d (affichage|apparence)",
);
/** These are also the subjects of pages, so they only count on a control that acts on this one. */
const DISPLAY_WORDS = /\b(themes?|affichage|display|appearance|apparence|dark|sombre|nuit|night|colou?rs|couleurs)\b/;
const KEY_WORDS = /\b([ée]chap|esc|escape|ctrl|strg|alt ?\+|f6)\b|fl[èe]ches?\b|arrow keys?/i;
const PAUSING_WORDS = /pause|stop|arret|suspend|refresh|rafraich|actualis|prolong|extend|animation/;

/** @param {Element} component */
function componentFacts(component) {
  const told = component
    .getAttributeNames()
    .filter((name) => /^aria-(expanded|pressed|selected|checked|haspopup|modal)$/.test(name));
  const facts = nameFacts(component);
  return {
    ...facts,
    name: excerpt(facts.name),
    states: told.map((name) => `${name}=${attributeOf(component, name)}`).join(" "),
  };
}

/** @param {Audit} audit */
export function* listScripts(audit) {
  const heard = eventsHeard(audit);
  yield count("scripts", hasScripts(audit));
  // The browser itself shows what `interestfor` names.
  const events = everywhere("[interestfor]").length > 0 ? [...heard, "interest"] : heard;
  for (const [subject, types] of LISTENERS) yield count(subject, events.filter((type) => types.test(type)).length);
  // A script can ask once how the device is held, and listen to nothing. One in a file is not read.
  const mayAsk = [...scriptsWith(ORIENTATION_CODE), ...everywhere("script[src]")];
  yield count("orientation-listeners", heard.includes("orientationchange") || mayAsk.length > 0);
  yield list("sensor-code", scriptsWith(SENSORS));
  yield list("draggable", everywhere("[draggable=true]"));
  yield list("script-alternatives", everywhere("noscript"));
  yield list("components", everywhere(`${WIDGETS}, ${IMPROVISED}`), componentFacts);
  yield count("scripted-components", hasScripts(audit) && everywhere(WIDGETS).length);
  yield list("live-regions", everywhere(`[aria-live], output, ${byRole("status alert log progressbar")}`), nameFacts);
  yield list("native-popups", everywhere("details, [popover], dialog, [interestfor]"));
}

/** What it says, and what its author calls it. @param {Element} control */
function cluesOf(control) {
  const hints = ["aria-label", "title", "id", "value"].map((name) => attributeOf(control, name));
  const clues = [control.textContent.slice(0, 200), wordingOf(control).slice(0, 200), ...hints].join(" ");
  return wordsOf(clues.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")).join(" ");
}

/** As opposed to a link to another page. @param {Element} control */
const actsOnPage = (control) => staysInPage(control) || addressOf(control)?.pathname === location.pathname;

/** A control whose words we cannot read may do anything. @param {Element} control */
const isUnreadable = (control) =>
  actsOnPage(control) && !targetOf(control) && !control.matches("label") && !isInListedLanguage(control);

/** @param {Element} control */
function maySwitchContrast(control) {
  const clues = cluesOf(control);
  if (!actsOnPage(control)) {
    const isStatement = /accessibilit/.test(clues) && !/contrast|param|option|setting/.test(clues);
    const isHeadline = wordsOf(wordingOf(control)).length > 8;
    const asksForStyle = /[ck]ontrast|=(dark|sombre)/i.test(addressOf(control)?.search ?? "");
    return asksForStyle || (CONTRAST_WORDS.test(clues) && !isStatement && !isHeadline);
  }
  // In a menu, "Themes" opens a list of subjects.
  const words = control.closest(MENUS) ? clues.replace(/\bthemes\b/g, "") : clues;
  return CONTRAST_WORDS.test(`${clues} ${hintsOf(control)}`) || DISPLAY_WORDS.test(words) || isUnreadable(control);
}

/** The words are generous, since a match only ever turns a verdict into a question. */
export function* listWaysOut() {
  const controls = everywhere(`${LINKS}, ${BUTTONS}, select, label, summary, [role=switch]`);
  const mayPause = (/** @type {Element} */ control) => PAUSING_WORDS.test(cluesOf(control)) || isUnreadable(control);
  const switches = controls.filter(maySwitchContrast);
  // Whatever its own name, what opens a choice of themes leads to them.
  const choices = switches.filter((one) => one.matches("label"));
  const opensChoices = (/** @type {Element} */ control) =>
    drivenBy(control).some((panel) => !panel.contains(control) && choices.some((choice) => panel.contains(choice)));
  yield list("contrast-switches", [...new Set([...switches, ...controls.filter(opensChoices)])], (control) => ({
    ...nameFacts(control),
    href: !staysInPage(control) && control.getAttribute("href"),
  }));
  yield list("motion-controls", controls.filter(mayPause), nameFacts);
  yield list("keyboard-hints", holdersSaying(KEY_WORDS));
}
