// Names of buttons, frames, headings and pages that say nothing.
/* global defineRule, all, isExposed, isTopDocument, groupBy, nameOf, tidy, excerpt, wordsOf, isMachineName, isSymbolName,
   HEADINGS */
/* exported isStandIn */

/** Whether a name is one of `standIns`, numbered or not. @param {string} name @param {RegExp} standIns */
const isStandIn = (name, standIns) => name.length < 60 && standIns.test(wordsOf(name).join(" ").replace(/ \d+$/, ""));

const BUTTON_STAND_INS =
  /^(button|btn|bouton|icon|icone|image|svg|label|click|click here|click me|cliquez|cliquez ici|cliquer ici|here|ici)$/;

defineRule("button-purpose", function* () {
  for (const button of all("button:not([role]), [role=button], input:is([type=button], [type=submit], [type=reset])")) {
    const name = isExposed(button) ? nameOf(button) : "";
    const isUnclear =
      isStandIn(name, BUTTON_STAND_INS) || isMachineName(name) || isSymbolName(name) || /^x$/i.test(name);
    if (
      !isUnclear ||
      /\p{L}{3}/u.test(button.title.replace(name, "")) ||
      /** @type {HTMLButtonElement} */ (button).labels?.length
    )
      continue;
    if (button.hasAttribute("aria-describedby")) continue;
    // On a keypad or a stepper the sign is the meaning; in an editor, so is "Image"; in a file list, the file's name.
    const mayBeMeant = /^([-−+=*/÷%.,#?]|x|image|icon|icône|label|\S+\.\w+)$/i.test(name);
    const key = isSymbolName(name) || name.length === 1 ? "symbol" : "standIn";
    yield [button, { key, confidence: mayBeMeant ? 0.45 : 0.8, name: excerpt(name) }];
  }
});

const FRAME_STAND_INS =
  /^(i?frame|cadre|embed|embedded content|content|contenu|widget|title|titre|untitled|sans titre|blank|empty|vide|page|(i?frame|cadre) (title|content)|titre (du cadre|de l iframe))$/;
/** Frames of this kind differ in content and serve one purpose. */
const ADVERTISING = /\b(ads?|advert\w*|sponsor\w*|pub|publicit\w*|annonces?)\b/i;

/** The frames of a document and of those inside it that can be read. @param {HTMLElement} frame @returns {HTMLElement[]} */
function withNestedFrames(frame) {
  const inner = /** @type {HTMLIFrameElement} */ (frame).contentDocument?.querySelectorAll("iframe") ?? [];
  return [
    frame,
    ...[...inner]
      .filter((nested) => nested.checkVisibility() && !nested.closest("[aria-hidden=true]"))
      .flatMap(withNestedFrames),
  ];
}

/** @param {HTMLElement} frame */
const frameName = (frame) => (frame.ownerDocument === document ? nameOf(frame) : tidy(frame.ariaLabel ?? frame.title));

/** The share of their words that two frames have in common, or null if one cannot be read. @param {HTMLElement[]} pair */
function likenessOf(pair) {
  const [a, b] = pair.map(
    (frame) =>
      new Set(wordsOf(/** @type {HTMLIFrameElement} */ (frame).contentDocument?.body?.innerText.slice(0, 5000) ?? "")),
  );
  return a.size > 0 && b.size > 0 ? [...a].filter((word) => b.has(word)).length / Math.min(a.size, b.size) : null;
}

defineRule("frame-purpose", function* () {
  const frames = all("iframe, frame").filter(
    (frame) => isExposed(frame) && !frame.matches("[role=none], [role=presentation]"),
  );
  for (const frame of frames) {
    const name = nameOf(frame);
    if (isStandIn(name, FRAME_STAND_INS) || isMachineName(name) || /^https?:\/\/\S+$|^\S+\.html?$/.test(name)) {
      yield [frame, { key: "standIn", confidence: /^conten/i.test(name) ? 0.6 : 0.88, name: excerpt(name), act: [] }];
    }
  }
  for (const [first, ...others] of groupBy(frames.flatMap(withNestedFrames), (frame) =>
    frameName(frame).toLowerCase(),
  )) {
    const name = frameName(first);
    if (!name || ADVERTISING.test(name)) continue;
    const source = (/** @type {HTMLElement} */ frame) =>
      frame.getAttribute("srcdoc") ?? frame.getAttribute("src")?.replace(/\/$/, "");
    for (const other of others) {
      const element = [other, first].find((frame) => frame.ownerDocument === document);
      if (!element || (source(other) === source(first) && source(first))) continue;
      const likeness = likenessOf([first, other]);
      if (likeness === null || likeness < 0.5)
        yield [element, { key: "shared", confidence: likeness === null ? 0.55 : 0.8, name: excerpt(name) }];
    }
  }
});

const TITLE_STAND_INS = new RegExp(
  "^(untitled( document| page)?|(document|page) sans (titre|nom)|sans titre|no title|new (page|document|tab)|" +
    "nouvelle page|nouveau document|document|page|title|titre|page title|titre de la page|index|default|web ?page|" +
    "(insert|enter|your) (the |page )*title( here)?|title (goes )?here|react app|create next app|my app|" +
    "vite (app|react( ts)?|vue( ts)?)|vue app|lorem ipsum.*)$",
);

defineRule("page-title", function* () {
  const title = tidy(document.title);
  if (!title || !isTopDocument()) return;
  const isAddress = /^(https?:\/\/\S+|\S+\.(html?|php|aspx?|jsp))$/i.test(title);
  const isUnfilled = /\{\{.*\}\}|^(undefined|null)\b|\[object Object\]/.test(title);
  if (isAddress || isUnfilled || isStandIn(title, TITLE_STAND_INS) || isSymbolName(title)) {
    yield [
      document.documentElement,
      { key: "standIn", confidence: /^index$/i.test(title) ? 0.6 : 0.92, title: excerpt(title) },
    ];
  } else if (isStandIn(title, /^(home|home ?page|accueil|page d accueil|welcome|bienvenue)$/)) {
    yield [document.documentElement, { key: "noSite", confidence: 0.45, title }];
  }
});

const HEADING_STAND_INS =
  /^(untitled|sans titre|(your |add |insert )?(title|heading) (goes )?here|(votre )?titre ici|ajoutez votre titre ici|add your heading text here)$/;

defineRule("heading-purpose", function* () {
  for (const heading of all(HEADINGS)) {
    const name = isExposed(heading) ? nameOf(heading) : "";
    if (isStandIn(name, HEADING_STAND_INS) || isSymbolName(name) || /^(\{\{.*\}\}|\[object Object\])$/.test(name)) {
      yield [heading, { key: "standIn", confidence: name.length === 1 ? 0.5 : 0.75, name: excerpt(name) }];
    }
  }
});
