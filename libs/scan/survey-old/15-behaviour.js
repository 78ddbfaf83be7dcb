/* global SURVEY_BUTTON, SURVEY_LINK, surveyAttr, surveyClosest, surveyContent, surveyGenerated, surveyName, surveyParent,
   surveySeen, surveyShown, surveyTidy */
/* exported surveyScripts, surveyStyles */

/** Properties that restyle what is already shown, and so cannot bring in more content. */
const SURVEY_RESTYLING =
  /^(color|fill|stroke|cursor|box-shadow|text-shadow|font-weight|font-style|z-index|(background-color|border|outline|text-decoration|text-underline|transition).*)$/;

/** What may remove, replace or crop the browser's focus indicator. */
const SURVEY_FOCUS_STYLE = /outline|:focus|\b(all|overflow[\w-]*|clip[\w-]*|opacity):/;

/** @param {SurveyScope} scope */
function surveyScripts({ find, list, count, listeners, scripted, given, texts }) {
  count("scripts", scripted);
  count("closed-shadow-roots", given.closedShadowRoots ?? 0);
  // Without the debugger's count, only a frame with no script is known to have no listener.
  if (given.listeners || !scripted) {
    const heard = (/** @type {RegExp} */ types) => Object.keys(listeners).filter((t) => listeners[t] && types.test(t));
    count("key-listeners", heard(/^(key|beforeinput)/).length);
    count("press-listeners", heard(/^(mousedown|pointerdown|touchstart|dragstart)$/).length);
    count("gesture-listeners", heard(/^(touch|pointer|gesture|drag|mouse(move|down))/).length);
    count("pointer-listeners", heard(/^(touch|pointer|mouse|drag)|click$/).length);
    count("motion-listeners", heard(/^device/).length);
    count("orientation-listeners", heard(/^orientationchange$/).length);
  }
  const inline = (/** @type {RegExp} */ code) => find("script, [onload]").filter((element) =>
    code.test(element.matches("script") ? element.textContent : surveyAttr(element, "onload")));
  list("window-code", inline(/(\b(window|self|top|parent)\.|[^.\w])open\s*\(/));
  list("sensor-code", inline(/device(motion|orientation)|Accelerometer|Gyroscope|OrientationSensor|getUserMedia/i));
  list("draggable", find("[draggable=true]"));
  list("script-alternatives", find("noscript"));
  const widgets = `button, [aria-expanded], [aria-haspopup], [aria-controls], [onclick], [role=button], [role=tab],
    [role=dialog], [role=menu], [role=slider], [role=combobox], [role=switch], [role=tree], dialog`;
  /** @param {Element} element */
  const state = (element) => ({ name: surveyName(element), role: surveyAttr(element, "role"), hidden: !surveyShown(element) });
  list("components", find(widgets), state, 100);
  count("scripted-components", scripted && find(widgets).length);
  list("live-regions", find("[aria-live], [role=status], [role=alert], [role=log], [role=progressbar], output"), state);
  list("native-popups", find("details, [popover], dialog, [interestfor]"));

  // What might be a way out that a test accepts. A match only ever turns a verdict into a question.
  const controls = find(`${SURVEY_LINK}, ${SURVEY_BUTTON}, select, label, summary, [role=switch]`);
  const named = (/** @type {RegExp} */ words) =>
    controls.filter((control) => {
      const hints = ["aria-label", "title", "id", "value"].map((name) => surveyAttr(control, name));
      const label = `${control.textContent.slice(0, 200)} ${surveyContent(control).slice(0, 200)} ${hints.join(" ")}`;
      const statement = control.matches("a[href]:not([href^='#'])") && /accessibilit/i.test(label);
      return words.test(label) && !(statement && !/contrast|param|option|setting/i.test(label));
    });
  const display = /[ck]ontrast|th[èe]me|affichage|display|appearance|apparence|\bdark|sombre|nuit|night|accessib|a11y|confort|dyslex/i;
  list("contrast-switches", named(display), state);
  list("motion-controls", named(/pause|stop|arr[êe]t|suspend|refresh|rafra[îi]ch|actualis|prolong|extend|animation/i), state);
  const exit = /\b([ée]chap|esc|escape|ctrl|alt ?\+|f6)\b|fl[èe]ches?\b|arrow keys?/i;
  list("keyboard-hints", [...texts].filter(([, text]) => exit.test(text)).map(([element]) => element));

  const brand = "[class*=logo i], [id*=logo i], [class*=brand i], [class*=marque i]";
  const idle = ":disabled, [aria-disabled=true], [class*=disabled], [aria-hidden=true], [inert]";
  const exempt = [...texts].filter(([element, text]) => {
    if (!surveyShown(element)) return false;
    const mark = surveyClosest(element, brand);
    const off = /** @type {HTMLLabelElement | null} */ (element.closest("label"))?.control?.matches(":disabled");
    const home = element.closest("a[href='/'], a[rel~=home]");
    const branded = mark && mark.textContent.trim().length < 200;
    return !/\p{L}.*\p{L}|\p{N}/u.test(text) || branded || home || off || surveyClosest(element, idle);
  });
  list("contrast-exempt", exempt.map(([element]) => element), undefined, 500);
}

/**
 * Calls `visit` on every CSS rule, and says whether all sheets could be read.
 * @param {Iterable<CSSStyleSheet | CSSGroupingRule | null>} holders
 * @param {(rule: CSSRule) => void} visit
 * @returns {boolean}
 */
function surveyRules(holders, visit) {
  let readable = true;
  for (const holder of holders) {
    let rules;
    try {
      rules = holder?.cssRules ?? [];
    } catch {
      readable = false;
    }
    for (const rule of rules ?? []) {
      visit(rule);
      const inner = rule instanceof CSSImportRule ? rule.styleSheet : /** @type {CSSGroupingRule} */ (rule);
      if (inner && "cssRules" in inner && !surveyRules([inner], visit)) readable = false;
    }
  }
  return readable;
}

/** @param {SurveyScope} scope */
function surveyStyles({ all, find, list, count, texts }) {
  const roots = [document, ...all.flatMap((element) => element.shadowRoot ?? [])];
  const revealed = new Set();
  let [orientations, keyframes, focusStyles] = [0, 0, find("[style*=outline i], [style*='all:' i]").length];
  const readable = surveyRules(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]), (rule) => {
    if (rule instanceof CSSMediaRule && /orientation|aspect-ratio/.test(rule.conditionText)) orientations += 1;
    if (rule instanceof CSSKeyframesRule) keyframes += 1;
    if (rule instanceof CSSStyleRule && !focusStyles && SURVEY_FOCUS_STYLE.test(rule.cssText)) focusStyles += 1;
    if (!(rule instanceof CSSStyleRule) || !/:(hover|focus)/.test(rule.selectorText)) return;
    const restyles = [...rule.style].every(
      (name) => SURVEY_RESTYLING.test(name) || rule.style.getPropertyValue(name) === "initial",
    );
    if (restyles && !rule.cssRules.length) return;
    const resting = rule.selectorText
      .replace(/:not\(:(hover|focus[\w-]*)\)|:(hover|focus[\w-]*)/g, ":is(*)")
      .replace(/::?(before|after)|::[\w-]+(\([^)]*\))?/g, "");
    try {
      if (/&|:host/.test(resting)) revealed.add(document.documentElement);
      else for (const root of roots) root.querySelectorAll(resting).forEach((element) => revealed.add(element));
    } catch {
      revealed.add(document.documentElement);
    }
  });
  count("unread-styles", !readable);
  count("focus-styles", focusStyles);
  count("orientation-styles", orientations);
  list("css-reveals", [...revealed]);

  const inBody = all.filter((element) => element.ownerDocument === document && !element.closest("head"));
  const styles = new Map(inBody.map((element) => [element, getComputedStyle(element)]));
  const where = (/** @type {(style: CSSStyleDeclaration, element: Element) => unknown} */ test) =>
    [...styles].filter(([element, style]) => test(style, element)).map(([element]) => element);
  const text = (/** @type {Element} */ element) => ({ text: surveyTidy(element.textContent.slice(0, 2000)) });

  const hidden = where((style, element) => {
    if (element.matches("script, style, link, meta, input[type=hidden], source, track, param, area")) return false;
    const parent = styles.get(surveyParent(element) ?? element);
    const begins = (/** @type {"visibility" | "fontSize"} */ name, /** @type {string} */ value) =>
      style[name] === value && parent?.[name] !== value;
    const marked = element.matches("[hidden], [aria-hidden=true], [inert], details:not([open])");
    return marked || style.display === "none" || begins("visibility", "hidden") || begins("fontSize", "0px");
  });
  list("hidden-content", hidden, text, 100);
  const muted = find("[aria-hidden=true]").filter((e) => /\p{L}{3}/u.test(e.textContent) && surveySeen(e));
  list("visible-but-hidden", muted, text);

  list("vertical-text", where((style, element) => texts.has(element) && style.writingMode !== "horizontal-tb"), text);

  const pictured = where((style) => style.backgroundImage.includes("url("));
  const drawn = inBody.filter((element) => surveyShown(element) && surveyGenerated(element));
  const worded = drawn.filter((element) => /^".*\p{L}{2}/u.test(surveyGenerated(element)));
  const mute = [...drawn, ...pictured].filter((element) => {
    const control = element.closest(`${SURVEY_LINK}, button`);
    return control && surveyShown(element) && !surveyContent(control);
  });
  list("css-only-content", [...new Set([...worded, ...mute])], (element) => ({ generated: surveyGenerated(element) }));
  const reordered = where(
    (style, element) => surveyShown(element) && (style.order !== "0" || /reverse/.test(style.flexDirection)),
  );
  list("css-reordered", reordered, text);
  list("reading-order", [...texts.keys()].filter(surveyShown), (element) => ({ text: texts.get(element) }), 150);
  const current = find(":is(nav, [role=navigation]) :is(.active, .current, .selected, .is-active)").filter(
    (element) => !element.matches("[aria-current], [aria-selected], [title], :has([aria-current], [aria-selected])"),
  );
  list("current-by-style", current, text);
  const pointing = /\b(ci-contre|à (droite|gauche)|(on|to) the (right|left)|bouton (rond|carré)|(round|square) button)/i;
  const coloured = /\b(en|in) (rouge|vert|bleu|orange|jaune|red|green|blue|yellow)\b/i;
  const saying = (/** @type {RegExp} */ words) => [...texts].filter(([, own]) => words.test(own)).map(([e]) => e);
  list("position-words", saying(pointing), text);
  list("colour-words", saying(coloured), text);

  const animations = roots.flatMap((root) => root.getAnimations());
  const lasting = animations.flatMap(({ effect, playState }) => {
    const long = playState === "running" && Number(effect?.getComputedTiming().endTime) > 5000;
    return long && effect instanceof KeyframeEffect && effect.target && surveyShown(effect.target) ? [effect] : [];
  });
  const targets = (/** @type {KeyframeEffect[]} */ effects) => [...new Set(effects.flatMap(({ target }) => target ?? []))];
  list("animation-lasting", targets(lasting));
  list("animation-rapid", targets(lasting.filter((effect) => Number(effect.getComputedTiming().duration) < 334)));
  const marquees = find("marquee:not([loop], [scrollamount='0'], [behavior=slide])");
  list("marquee", marquees.filter((element) => surveySeen(element) && element.textContent.trim()), text);
  const pictures = drawn.filter((element) => surveyGenerated(element).includes("url("));
  count("may-move", keyframes + animations.length + pictured.length + pictures.length + find("marquee, blink").length);
}
