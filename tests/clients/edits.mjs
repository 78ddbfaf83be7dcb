// Seeded edits to a real page. `edit` is sent to the page as text, so it uses nothing outside itself.

/**
 * Plants a fault, as every version of the page has it. Then, with `harmless`, edits what no user would call a new
 * fault; with `adds`, adds the planted fault's twin elsewhere; and with `fixes`, mends the planted one.
 * It gives the twin's rule and its rank among its siblings, and those of its ancestors.
 */
export function edit({ seed, harmless, adds, fixes }) {
  const randomFrom = (state) => () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  let random = randomFrom(seed * 7919);
  random();
  const pick = (list) => list[Math.floor(random() * list.length)];
  const some = (list, share) => list.filter(() => random() < share);
  const hash = () =>
    Math.floor(random() * 2 ** 32)
      .toString(16)
      .padStart(8, "7");
  const all = (css) => [...document.body.querySelectorAll(css)];
  const texts = () =>
    all(":not(script, style, textarea, option, title)").flatMap((one) =>
      [...one.childNodes].filter((node) => node instanceof Text && node.data.trim()),
    );

  const [rule, markup, mend] = pick([
    ["button-name", `<button type="button" style="width: 40px; height: 40px"></button>`, ["aria-label", "Open"]],
    ["image-alt", `<img src="data:," width="40" height="40">`, ["alt", "Sales rose in May"]],
    ["label", `<input style="height: 40px">`, ["aria-label", "Town"]],
  ]);
  const isShown = (one) => one.checkVisibility({ visibilityProperty: true }) && one.offsetWidth > 60;
  const places = all("div, p, section, form, header, footer, td, li").filter(
    (one) => isShown(one) && !one.closest("a, button, label, [aria-hidden=true], [role]:not([role=main]), pre"),
  );
  const put = (place) => (place.insertAdjacentHTML("beforeend", markup), place.lastElementChild);
  const planted = put(pick(places));

  // Only wording that stays between them tells a twin from the same element. In the same table, it is one more row.
  const worded = Map.groupBy(texts(), (node) => node.data.trim().replace(/\s+/g, " "));
  const marks = [...worded]
    .filter(([text, nodes]) => nodes.length === 1 && /\p{L}{3}/u.test(text) && !/\d/.test(text))
    .map(([, [node]]) => node);
  const isBefore = (node, place) =>
    Boolean(node.compareDocumentPosition(place) & Node.DOCUMENT_POSITION_FOLLOWING) || place.contains(node);
  const marksBefore = (place) => marks.filter((node) => isBefore(node, place)).length;
  const [own, ownTable] = [marksBefore(planted), planted.closest("table")];
  const elsewhere = pick(places.filter((place) => marksBefore(place) !== own && !ownTable?.contains(place)));

  if (harmless) {
    random = randomFrom(seed * 104729 + harmless);
    // Each keeps its length, since another layout could bring real faults.
    for (const node of texts()) node.data = node.data.replace(/\d/g, () => pick("0123456789"));
    const kept = fixes ? [marks[own - 1], marks[own]] : [];
    for (const node of some(texts(), 0.4).filter((one) => !kept.includes(one)))
      node.data = node.data.replace(/[aeou]/g, () => pick("aeou"));
    for (const image of all("img[src]:not([src^=data])"))
      image.src = image.src.replace(/\.\w+$/, `.${hash()}$&?v=${hash()}`);
    for (const link of all("a[href$='.html']")) link.href += `?session=${hash()}`;
    for (const one of some(all("*"), 0.4)) one.classList.add(`css-${hash()}`);
    for (const one of some(all(":not([id])"), 0.2)) one.id = `:r${hash()}:`;
    for (const one of some(all("*"), 0.3)) one.setAttribute(`data-v-${hash()}`, "");
    for (const place of some(places, 0.1))
      place.insertAdjacentHTML("afterbegin", `<p hidden>Notice ${hash()} was added</p>`);
    for (const body of all("tbody").filter(
      (one) => one.rows.length > 2 && !one.contains(planted) && !one.contains(elsewhere),
    )) {
      if (random() < 0.7) body.append(pick([...body.rows]).cloneNode(true));
      else pick([...body.rows]).remove();
    }
    // Fixes to other faults.
    for (const one of some(
      all("a, button").filter((one) => one !== planted && !one.innerText.trim()),
      0.2,
    ))
      one.title = "More";
    if (random() < 0.5) document.documentElement.lang ||= "en";
  }
  if (fixes) planted.setAttribute(...mend);
  if (!adds) return null;
  const ranks = [];
  for (let one = put(elsewhere); one !== document.body; one = one.parentElement)
    ranks.push([...one.parentElement.children].filter((other) => other.localName === one.localName).indexOf(one) + 1);
  return { rule, ranks };
}
