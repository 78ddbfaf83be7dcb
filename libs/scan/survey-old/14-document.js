/* global axe, surveyAttr, surveyClosest, surveyContent, surveyExposed, surveyParent, surveyRole, surveyShown,
   surveySplit, surveyTidy */
/* exported surveyDocument, surveyLanguages, surveyStructure, surveyPresentation */

const SURVEY_KNOWN_DOCTYPE =
  /^-\/\/(W3C|IETF)\/\/DTD (HTML (2\.0|3\.2 Final|4\.01?( Transitional| Frameset)?)|XHTML (1\.0 (Strict|Transitional|Frameset)|1\.1|Basic 1\.[01]))\/\/EN$/;
const SURVEY_RIGHT_TO_LEFT = /(?:(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}])/gu;
const SURVEY_HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";

function surveyIsHtml5() {
  const { name, publicId, systemId } = document.doctype ?? {};
  return name === "html" && !publicId && (!systemId || systemId === "about:legacy-compat");
}

/** @param {SurveyScope} scope */
function surveyDocument({ all, find, list, count, given, values }) {
  const root = [document.documentElement];
  const { doctype } = document;
  const old = doctype?.name.toLowerCase() === "html" && SURVEY_KNOWN_DOCTYPE.test(doctype.publicId);
  const invalid = doctype && doctype.name.toLowerCase() !== "html";
  const written = () => ({ doctype: doctype && new XMLSerializer().serializeToString(doctype) });
  values.html = /html/.test(document.contentType);
  list("top-doctype-missing", doctype ? [] : root);
  list("top-doctype-invalid", invalid ? root : [], written);
  list("top-doctype-unknown", doctype && !invalid && !old && !surveyIsHtml5() ? root : [], written);
  count("top-html5-possible", !old);

  const title = find("title").filter((each) => each instanceof HTMLTitleElement && each.getRootNode() === document);
  list("top-title", document.title.trim() ? title : [], () => ({ title: document.title }));
  list("top-title-missing", document.title.trim() ? [] : root);

  const live = all.filter((element) => element.ownerDocument === document && element.isConnected);
  const trees = Map.groupBy(live.filter((element) => element.getAttribute("id")), (element) => element.getRootNode());
  const twins = [...trees.values()].flatMap((tree) =>
    [...Map.groupBy(tree, (element) => element.getAttribute("id")).values()].flatMap((same) => same.slice(1)),
  );
  list("id-repeated", twins, (element) => ({ id: element.getAttribute("id") }));
  const misplaced = `:is(ul, ol) > :is(div, span, a, p, ul, ol, br, hr, h1, h2, h3, h4, h5, h6, button, img),
    :is(a[href], button) :is(a[href], button, select, textarea, input:not([type=hidden])),
    :is(span, b, i, em, strong, small, label, button, h1, h2, h3, h4, h5, h6) > :is(div, p, ul, ol, table)`;
  list("nesting-invalid", live.filter((element) => element.matches(misplaced)), (element) => ({
    parent: element.parentElement?.localName,
  }));

  const refresh = (/** @type {string} */ content) => {
    const [, delay, rest] = /^\s*(\d+)[\d.]*\s*(?:[;, ]\s*(.*))?$/s.exec(content) ?? [];
    return { timed: Number(delay) > 0 && Number(delay) < 72_000, elsewhere: Boolean(rest?.replace(/^url\s*=/i, "").trim()) };
  };
  const metas = live.filter((element) => element.matches("meta[http-equiv=refresh i]"));
  const timed = metas.slice(0, 1).filter((meta) => refresh(surveyAttr(meta, "content")).timed);
  const [redirects, reloads] = surveySplit(timed, (meta) => refresh(surveyAttr(meta, "content")).elsewhere);
  // Sending people on from an old address is an essential time limit.
  const moved = /moved|new (address|location|site)|d[ée]m[ée]nag|d[ée]plac[ée]|nouve(lle adresse|au site)|obsol/i;
  const [essential, late] = surveySplit(redirects, () => moved.test(document.body?.textContent ?? ""));
  const header = given.headers?.refresh;
  list("redirect-late", late);
  list("refresh-timed", reloads);
  list("refresh-doubtful", header ? [...essential, ...root] : essential, () => ({ header }));
  count("refreshes", find("meta[http-equiv=refresh i]").length + Number(Boolean(header)));
}

/** @param {SurveyScope} scope */
function surveyLanguages({ all, find, list, count, texts, values, given }) {
  const root = document.documentElement;
  const code = (/** @type {Element} */ element) => surveyAttr(element, "lang") || surveyAttr(element, "xml:lang");
  const facts = (/** @type {Element} */ element) => ({ lang: code(element), text: texts.get(element) });
  // Any three letters may be an ISO 639-2 code, which the RGAA accepts and axe-core's list leaves out.
  const invalid = (/** @type {Element} */ element) => {
    const [primary] = code(element).toLowerCase().split("-");
    return !/^[a-z]{3}$/.test(primary) && !(primary.length === 2 && /** @type {any} */ (axe.utils).isValidLang(primary));
  };
  const declared = all.filter(code);
  const needed = { "XHTML 1.0": ["lang", "xml:lang"], "XHTML 1.1": ["xml:lang"] };
  const names = Object.entries(needed).find(([kind]) => document.doctype?.publicId.includes(kind))?.[1] ?? ["lang"];
  const unmarked = [...texts.keys()].filter((element) => element.isConnected && !surveyClosest(element, code));
  values.lang = code(root);
  list("top-language", declared.length ? [code(root) ? root : declared[0]] : [], () => ({ lang: code(declared[0]) }));
  list("top-language-missing", unmarked.some(surveyShown) ? [root] : []);
  count("top-language-incomplete", !names.every((name) => surveyAttr(root, name)));
  list("frame-language-missing", !given.isTop && unmarked.length ? [root] : []);
  list("top-language-invalid", code(root) && invalid(root) ? [root] : [], facts);
  const changes = declared.filter((element) => element !== root);
  list("language-changes", changes, (element) => ({ lang: code(element), text: surveyContent(element) }));
  const spoken = (/** @type {Element} */ element) =>
    [...texts.keys()].some((holder) => surveyShown(holder) && surveyClosest(holder, code) === element);
  list("language-change-invalid", changes.filter((element) => invalid(element) && spoken(element)), facts);
  const passages = [...texts].filter(([, text]) => text.length >= 80).map(([element]) => element);
  const passage = (/** @type {Element} */ element) => ({
    text: texts.get(element),
    lang: code(surveyClosest(element, code) ?? root),
  });
  list("passages", passages, passage, 100);

  const share = (/** @type {string} */ text) =>
    (text.match(SURVEY_RIGHT_TO_LEFT)?.length ?? 0) / (text.match(/\p{L}/gu)?.length ?? NaN);
  const rightToLeft = getComputedStyle(document.body ?? root).direction === "rtl";
  const words = (/** @type {Element} */ element) =>
    `${texts.get(element) ?? ""} ${["alt", "title", "aria-label"].map((name) => surveyAttr(element, name)).join(" ")}`;
  const opposite = all.filter((element) => (rightToLeft ? share(words(element)) < 1 : share(words(element)) > 0));
  const directed = find("[dir]:not(html, body), bdo, bdi");
  list("direction-changes", [...new Set([...opposite, ...directed])], facts);
  const [undirected, unsure] = surveySplit(
    opposite.filter((element) => !surveyClosest(element, "[dir]:not(html, body)")),
    (element) => {
      const letters = texts.get(element)?.match(SURVEY_RIGHT_TO_LEFT)?.length ?? 0;
      return !rightToLeft && letters > 2 && surveyShown(element) && !element.closest("bdi");
    },
  );
  // A page that is mostly right to left lacks its default direction, which is not a change of direction.
  const mostly = undirected.length > 0 && share([...texts.values()].join("")) > 0.5;
  list("direction-unmarked", mostly ? [] : undirected, facts);
  list("direction-doubtful", mostly ? [...undirected, ...unsure] : unsure, facts);
  const wrong = directed.filter((element) => element.matches("[dir]:not([dir=ltr i], [dir=rtl i], [dir=auto i])"));
  list("direction-invalid", wrong.filter((element) => share(element.textContent) > 0 && surveyShown(element)), facts);
}

/** The lines that `<br>` makes of an element's content. @param {Element} element */
function surveyLines(element) {
  const lines = [""];
  for (const node of element.childNodes) {
    if (node.nodeName === "BR") lines.push("");
    else if (node instanceof Text) lines[lines.length - 1] += node.data;
    else if (node instanceof Element) {
      const inline = getComputedStyle(node).display === "inline" && node.textContent.trim();
      lines[lines.length - 1] += inline ? node.textContent : "\0";
    }
  }
  return lines.map(surveyTidy);
}

/** @param {SurveyScope} scope */
function surveyStructure({ find, list, texts }) {
  const body = document.body ? [document.body] : [];
  const text = (/** @type {Element} */ element) => ({ text: surveyTidy(element.textContent.slice(0, 2000)) });
  const headings = find(SURVEY_HEADING);
  /** @param {Element} heading */
  const outline = (heading) => ({
    level: surveyAttr(heading, "aria-level") || (/^h(\d)$/.exec(heading.localName)?.[1] ?? 2),
    text: surveyContent(heading),
    hidden: !surveyShown(heading),
  });
  list("headings", headings, outline, 200);
  list("heading-empty", headings.filter((heading) => surveyExposed(heading) && !surveyContent(heading)), outline);
  const prominent = [...texts].filter(([element, own]) => {
    if (own.length > 80 || !element.matches("p, div") || element.closest(SURVEY_HEADING)) return false;
    return parseFloat(getComputedStyle(element).fontSize) >= 22 && /\p{L}{3}/u.test(own) && surveyShown(element);
  });
  list("heading-lookalike", prominent.map(([element]) => element), text);

  const mains = find("main");
  const exposed = mains.filter(surveyExposed);
  const judged = surveyIsHtml5() && [...texts.keys()].some(surveyShown) && !find("iframe:only-child, frame").length;
  list("top-main-missing", judged && !mains.length ? body : []);
  list("top-main-repeated", judged && exposed.length > 1 ? exposed : []);
  const zones = Object.entries({ banner: "header", navigation: "nav", contentinfo: "footer" });
  const untagged = zones.flatMap(([role, tag]) =>
    find(`[role=${role}]`).filter((zone) => !zone.closest(tag) && !zone.querySelector(tag)),
  );
  list("top-zone-untagged", judged ? untagged.filter(surveyExposed) : []);

  list("lists", find("ul, ol, dl, [role=list]"), (each) => ({ ...text(each), items: each.childElementCount }));
  const orphans = find("li:not([role])").filter(
    (item) =>
      surveyExposed(item) &&
      item.parentElement?.querySelector(":scope > li ~ li") &&
      !surveyClosest(surveyParent(item), "ul, ol, menu, [role~=list], [role~=menu], [role~=tablist]"),
  );
  list("item-outside-list", orphans, text);
  const editable = "pre, code, textarea, [contenteditable], [role=none], [role=presentation]";
  const broken = find(":has(> br)").filter((element) => surveyShown(element) && !element.closest(editable));
  const marked = (/** @type {RegExp} */ marker) => (/** @type {Element} */ element) =>
    !element.closest("li") && surveyLines(element).filter((line) => marker.test(line)).length >= 3;
  list("list-faked", broken.filter(marked(/^[•◦▪‣●■]\s*\S/)), text);
  list("list-lookalike", broken.filter(marked(/^([-–*]|\d+[.)])\s/)), text);
  list("quotations", find("q, blockquote"), text);
  const quoted = [...texts].filter(([element, own]) => /[«“"][^»”"]{40,}[»”"]/.test(own) && !element.closest(
    "q, blockquote, pre, code",
  ));
  list("quotation-lookalike", quoted.map(([element]) => element), text);

  const paragraphs = (/** @type {Element} */ element) =>
    surveyLines(element).some((line, at, lines) => {
      const prose = (/** @type {string | undefined} */ other) => other && !other.includes("\0") && other.length >= 20;
      return !line && prose(lines[at - 1]) && prose(lines.slice(at).find(Boolean));
    });
  list("paragraph-faked", broken.filter(paragraphs), text);
  const blank = find("p").filter(
    (p) => surveyShown(p) && !surveyRole(p) && !p.closest(editable) && !p.textContent.trim() && !p.querySelector(":not(br)"),
  );
  // A paragraph that is wholly empty, or has an id, may be waiting for a message.
  const [spacing, waiting] = surveySplit(blank, (p) => /\u00a0|<br|&nbsp;/.test(p.innerHTML) && !p.matches("[id], [aria-live]"));
  list("paragraph-as-space", spacing);
  list("paragraph-empty", waiting);
  const cryptic = /(^|\s)([:;]-?[()DPp]|<3|\^_?\^|xD)(\s|$)|([^\p{L}\p{N}\s.])\4{4}|\p{Emoji_Presentation}/u;
  list("cryptic", [...texts].filter(([element, own]) => cryptic.test(own) && !element.closest("code")).map(([e]) => e), text);
}

/** @param {SurveyScope} scope */
function surveyPresentation({ all, list, texts }) {
  const elements = all.filter((element) => element instanceof HTMLElement);
  const tags = `basefont, big, blink, center, font, marquee, s, strike, tt${surveyIsHtml5() ? "" : ", u"}`;
  const always = /^(align|bgcolor|background|cellpadding|cellspacing|charoff|frameborder|[hv]space|margin(height|width)|valign)$/;
  /** Where each of the other forbidden attributes has an effect. @type {Record<string, string>} */
  const effective = {
    alink: "body", link: "body", text: "body", vlink: "body", border: "table, img, object", char: "td, th, tr, col",
    clear: "br", color: "font, hr", compact: "ul, ol, dl", size: "input, hr, font",
    width: "table, td, th, col, colgroup, hr, iframe, pre, video", height: "table, tr, td, th, iframe, video",
  };
  /** @type {(element: Element, name: string) => boolean} */
  const allowed = (element, name) =>
    name === "size" ? element.matches("select") : /^(width|height)$/.test(name) && element.matches("img, object, embed, canvas");
  const forbidden = (/** @type {Element} */ element) =>
    element.getAttributeNames().filter((name) => always.test(name) || (Object.hasOwn(effective, name) && !allowed(element, name)));
  const present = (/** @type {Element} */ element) => element.ownerDocument === document;
  const [tagged, waiting] = surveySplit(elements.filter((element) => element.matches(tags)), present);
  const [styled, unsure] = surveySplit(
    elements.filter((element) => forbidden(element).length),
    (element) =>
      present(element) &&
      !element.localName.includes("-") &&
      forbidden(element).some((name) => always.test(name) || element.matches(effective[name])),
  );
  const facts = (/** @type {Element} */ element) => ({ attributes: forbidden(element).join(" ") });
  list("presentational-tag", tagged);
  list("presentational-attribute", styled, facts);
  list("presentational-doubtful", [...waiting, ...unsure], facts);

  const spaced = elements.filter((element) => {
    const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : "\0")).join("");
    const letters = element.childElementCount < 40 && !element.querySelector(":scope > * > *") ? element.textContent : own;
    if (element.matches("script, style, noscript, textarea")) return false;
    if (/[\u00a0\u2000-\u200a\u3000]\s|\s[\u00a0\u2000-\u200a\u3000]/.test(own)) return true;
    if (/(^|\s)(\p{L}\s+\p{L}\s+\p{L}|\p{Lu}\s\p{Lu})(\s|$)/u.test(letters)) return true;
    const kept = /^(preserve|break-spaces)$/.test(getComputedStyle(element).getPropertyValue("white-space-collapse"));
    return texts.has(element) && kept && /\S( {2,}|\t+)\S/.test(own);
  });
  list("spaces-as-layout", spaced, (element) => ({ text: element.textContent }));
}
