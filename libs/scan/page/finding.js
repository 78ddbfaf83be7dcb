// What a rule's check yields.

/**
 * @typedef {Record<string, string | number | boolean | null | undefined>} Measured
 *
 * @typedef {object} Finding
 * @property {Element} element
 * @property {string} key Names one of the messages of the rule's `rule.toml`.
 * @property {number} confidence
 * @property {Measured} measured Fills in that message.
 * @property {Element[]} [related]
 * @property {{ sample: string, isLabels: boolean }} [prose] Text to compare with `measured.declared`, which then decides.
 *
 * @typedef {object} Occasion What the stage that runs a check knows.
 * @property {string} stage
 * @property {HTMLElement[]} controls In a guided test: the tab stops, the controls to test, or the dialog.
 * @property {HTMLElement[]} unreached In the keyboard test: the controls that the mouse can reach, and Tab did not.
 * @property {Press | null} press In the interactive-elements test, once a control has been pressed.
 * @property {Attempt | null} attempt In exploring, once a button has been pressed or a form submitted.
 * @property {Audit | null} audit In a pre-audit.
 * @property {boolean} wantsDoubts Whether anyone reads what a check cannot tell. If not, it may spare itself the work.
 *
 * @typedef {{ states: Record<string, string>, words: string, marks: string }} Snapshot Of a control.
 * @typedef {object} Press A control before, after one press and after another, and what each press showed or hid.
 * @property {Snapshot} before
 * @property {Snapshot} pressed
 * @property {Snapshot} again
 * @property {Element[]} changed
 * @property {Set<Element>} undone
 * @property {boolean} wasHeld Whether a request was held back meanwhile.
 *
 * @typedef {object} Attempt What a press has changed.
 * @property {HTMLElement} control
 * @property {Element[]} shown The outermost elements that appeared, and those that have other words.
 * @property {{ field: HTMLInputElement, colours: string[], hasNewMark: boolean }[]} fields With the colours that they took on.
 * @property {boolean} isSubmission The control is the one that submits a form.
 * @property {boolean} wasValidated The browser itself told of an error, in a bubble or an alert.
 * @property {boolean} wasAnnounced A live region said something.
 * @property {boolean} wasHeld A request to the page's own site was held back.
 *
 * @typedef {object} Audit What the debugger knows of a frame, and its scripts cannot see.
 * @property {boolean} isTop
 * @property {Record<string, number>} listeners By type of event.
 * @property {Record<string, string>} headers Of the top document's response.
 * @property {number} windowsOpened While the page loaded.
 * @property {{ hasDoctype: boolean, hasScript: boolean } | null} served The top document, before the parser and scripts changed it.
 *
 * @typedef {(occasion: Occasion) => Iterable<Finding | { leftOut: string }>} Check
 * Looks at one whole frame, and waits for nothing. The first finding for an element stands, or all of them in an `rgaa/` rule.
 */

/**
 * The element fails the rule. Below the confidence that the preset asks for, that is left for review.
 * @param {Element} element @param {string} key @param {number} confidence From 0 to 1. @param {Measured} measured
 * @returns {Finding}
 */
export const failed = (element, key, confidence, measured = {}) => ({ element, key, confidence, measured });

/** Only a person can tell, whatever the preset. @param {Element} element @param {string} key @param {Measured} measured */
export const cantTell = (element, key, measured = {}) => failed(element, key, 0.45, measured);

/** The check stopped at a limit of its own, which becomes a gap. @param {string} what Such as "12 passages". */
export const leftOut = (what) => ({ leftOut: what });

/** @typedef {(element: Element) => Measured} Measure */

/** Each of them fails beyond doubt. @param {Element[]} elements @param {string} key @param {Measure} [measure] */
export const allFail = (elements, key, measure) => elements.map((one) => failed(one, key, 1, measure?.(one)));

/** @param {Element[]} elements @param {string} key @param {Measure} [measure] */
export const allCantTell = (elements, key, measure) => elements.map((one) => cantTell(one, key, measure?.(one)));
