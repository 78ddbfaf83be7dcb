/* global axe, surveyClipping, surveyColours, surveyDocument, surveyForms, surveyFrames, surveyImages, surveyLanguages,
   surveyLargeText, surveyLinks, surveyMedia, surveyNarrow, surveyNavigation, surveyOrientation, surveyPresentation,
   surveyScope, surveyScripts, surveySpacing, surveyStructure, surveyStyles, surveyTables */
/* exported survey */

/**
 * Measures this frame for an RGAA audit. It reports named sets of elements and judges nothing. A set whose name starts
 * with `top-` counts only in the top frame.
 * @param {string} stage `page`, or one of the `STAGES` of libs/rgaa.
 * @param {SurveyGiven} given
 */
function survey(stage, given) {
  /** @type {Record<string, ((scope: SurveyScope) => void)[]>} */
  const stages = {
    page: [
      surveyScripts, surveyDocument, surveyImages, surveyFrames, surveyMedia, surveyTables, surveyLinks,
      surveyNavigation, surveyForms, surveyLanguages, surveyStructure, surveyPresentation, surveyStyles, surveyClipping,
    ],
    colours: [surveyColours],
    spacing: [surveySpacing],
    "text-200": [surveyLargeText],
    "zoom-200": [surveyClipping],
    landscape: [surveyOrientation],
    portrait: [surveyOrientation],
    narrow: [surveyNarrow],
  };
  if (!Object.hasOwn(stages, stage)) throw new Error(`The survey has no stage "${stage}"`);
  // A resize starts transitions, and what counts is where they end.
  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();

  /** @type {Record<string, SurveySet>} */
  const sets = {};
  const errors = [];
  axe.teardown();
  axe.setup(document.documentElement);
  try {
    const scope = surveyScope(given, sets);
    for (const probe of stages[stage]) {
      try {
        probe(scope);
      } catch (error) {
        // Its sets stay unknown, so their criteria stay untested, and the other probes still run.
        errors.push(`${probe.name}: ${error}`);
      }
    }
    return { version: 1, sets, values: scope.values, errors };
  } finally {
    axe.teardown();
  }
}
