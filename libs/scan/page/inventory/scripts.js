// What scripts may do, and the controls that may undo a fault.

import { BUTTONS, LINKS, byRole } from "../dom/controls.js";
import { attributeOf, eventsHeard, everywhere, hasScripts, holdersSaying, scriptsWith } from "../dom/markup.js";
import { nameFacts, wordingOf } from "../dom/wording.js";
import { count, list } from "./listing.js";
/** @import { Audit } from "../finding.js" */

const LISTENERS = /** @type {const} */ ([
  ["key-listeners", /^(key|beforeinput)/],
  ["press-listeners", /^(mousedown|pointerdown|touchstart|dragstart)$/],
  ["gesture-listeners", /^(touch|pointer|gesture|drag|mouse(move|down))/],
  ["pointer-listeners", /^(touch|pointer|mouse|drag)|click$/],
  ["motion-listeners", /^device/],
  ["orientation-listeners", /^orientationchange$/],
]);
const WIDGETS = `button, dialog, [aria-expanded], [aria-haspopup], [aria-controls], [onclick],
  ${byRole("button tab dialog menu slider combobox switch tree")}`;
const SENSORS = /device(motion|orientation)|Accelerometer|Gyroscope|OrientationSensor|getUserMedia/i;
const DISPLAY_WORDS =
  /[ck]ontrast|th[èe]me|affichage|display|appearance|apparence|\bdark|sombre|nuit|night|accessib|a11y|confort|dyslex/i;
const PAUSING_WORDS = /pause|stop|arr[êe]t|suspend|refresh|rafra[îi]ch|actualis|prolong|extend|animation/i;

/** @param {Audit} audit */
export function* listScripts(audit) {
  const heard = eventsHeard(audit);
  yield count("scripts", hasScripts(audit));
  for (const [subject, types] of LISTENERS) yield count(subject, heard.filter((type) => types.test(type)).length);
  yield list("sensor-code", scriptsWith(SENSORS));
  yield list("draggable", everywhere("[draggable=true]"));
  yield list("script-alternatives", everywhere("noscript"));
  yield list("components", everywhere(WIDGETS), nameFacts, 100);
  yield count("scripted-components", hasScripts(audit) && everywhere(WIDGETS).length);
  yield list("live-regions", everywhere(`[aria-live], output, ${byRole("status alert log progressbar")}`), nameFacts);
  yield list("native-popups", everywhere("details, [popover], dialog, [interestfor]"));
}

/** @param {RegExp} words */
const controlsSaying = (words) =>
  everywhere(`${LINKS}, ${BUTTONS}, select, label, summary, [role=switch]`).filter((control) => {
    const hints = ["aria-label", "title", "id", "value"].map((name) => attributeOf(control, name));
    const label = [control.textContent.slice(0, 200), wordingOf(control).slice(0, 200), ...hints].join(" ");
    const isStatement = control.matches("a[href]:not([href^='#'])") && /accessibilit/i.test(label);
    return words.test(label) && (!isStatement || /contrast|param|option|setting/i.test(label));
  });

/** The words are generous, since a match only ever turns a verdict into a question. */
export function* listWaysOut() {
  yield list("contrast-switches", controlsSaying(DISPLAY_WORDS), nameFacts);
  yield list("motion-controls", controlsSaying(PAUSING_WORDS), nameFacts);
  yield list("keyboard-hints", holdersSaying(/\b([ée]chap|esc|escape|ctrl|alt ?\+|f6)\b|fl[èe]ches?\b|arrow keys?/i));
}
