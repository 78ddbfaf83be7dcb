// Faulty markup for each rule that a snippet alone can mend. A case is the markup, written as a browser serialises it,
// or that and the words to put in the placeholders, where the placeholder itself is not a valid value.

const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
const image = (attributes) => `<img src="${PIXEL}" width="60" height="60"${attributes}>`;
const PROSE = "The shop opens every morning, and the bread comes out of the oven at seven.";
const FRENCH = "Nous sommes ouverts tous les matins et le pain sort du four avant que les premiers clients ne soient arrivés.";
const frame = (attributes, text) => `<iframe srcdoc="${text}" height="30"${attributes}></iframe>`;
const rows = (...lines) => lines.map((line) => `<tr><td>${line.replaceAll(" ", "</td><td>")}</td></tr>`).join("");
const table = (attributes, body) => `<table${attributes}><tbody>${body}</tbody></table>`;

/** Cases that can share a page, inside its `main`. Each inner group gets a page. */
export const ELEMENTS = {
  "images and names": {
    "image-alt": image(""),
    "area-alt": [`${image(' alt="Floor plan" usemap="#plan"')}<map name="plan"><area href="/hall" coords="0,0,60,60"></map>`, "Great hall"],
    "input-image-alt": `<input type="image" src="${PIXEL}" width="40" height="40">`,
    "object-alt": `<object data="${PIXEL}" width="40" height="40"></object>`,
    "role-img-alt": '<div role="img" style="height: 30px"></div>',
    "svg-img-alt": '<svg role="img" width="30" height="30"></svg>',
    "image-redundant-alt": `<p>${image(' alt="Fresh bread"')}Fresh bread</p>`,
    "link-name": '<a href="/basket"></a>',
    "button-name": '<button class="icon"></button>',
    "input-button-name": '<input type="button">',
    "aria-command-name": '<div role="button" tabindex="0"></div>',
    "aria-tab-name": '<div role="tablist"><div role="tab" aria-selected="true" tabindex="0"></div></div>',
    "aria-tooltip-name": '<div role="tooltip"></div>',
    "aria-treeitem-name": '<div role="tree"><div role="treeitem"></div></div>',
    "summary-name": "<details><summary></summary><p>Closed on Sundays.</p></details>",
    "aria-input-field-name": '<div role="textbox" contenteditable="true"></div>',
    "aria-toggle-field-name": '<div role="switch" aria-checked="true" tabindex="0"></div>',
    "aria-meter-name": '<div role="meter" aria-valuenow="4"></div>',
    "aria-progressbar-name": '<div role="progressbar"></div>',
    "aria-dialog-name": '<div role="dialog"><h2>Sign in</h2></div>',
    "frame-title": [frame("", "Map"), "Way to the shop"],
    "frame-title-unique": frame(' title="Prices"', "Bread") + frame(' title="Prices"', "Cakes"),
    "label-content-name-mismatch": '<button aria-label="Place the order">Buy now</button>',
    "identical-links-same-purpose": '<p><a href="/lyon">Opening hours</a></p><p><a href="/metz">Opening hours</a></p>',
  },
  "fields and ARIA": {
    label: '<input id="city">',
    "select-name": "<select><option>Rye</option></select>",
    "label-title-only": '<input title="Street">',
    "autocomplete-valid": '<label>Code <input autocomplete="zipcode"></label>',
    "aria-allowed-attr": '<button aria-selected="true">Bold</button>',
    "aria-prohibited-attr": '<span aria-label="Five stars"></span>',
    "aria-conditional-attr": '<label><input type="checkbox" aria-checked="true"> Sliced</label>',
    "aria-braille-equivalent": '<section aria-label="Offers" aria-brailleroledescription="sld">Cakes</section>',
    "aria-valid-attr": '<button aria-expandd="false">Filters</button>',
    "aria-valid-attr-value": '<button aria-pressed="yes">Italic</button>',
    "aria-required-attr": '<div role="checkbox" tabindex="0">Gift wrap</div>',
    "aria-roles": '<div role="buton" tabindex="0">Print</div>',
    "aria-deprecated-role": '<div role="directory"><div role="listitem">Rye</div></div>',
    "aria-allowed-role": '<h2 role="button" tabindex="0" aria-expanded="false">Delivery</h2>',
    "aria-text": '<p role="text">See <a href="/prices">our prices</a></p>',
    "presentation-role-conflict": '<button role="none">Share</button>',
    "aria-required-children": '<div role="tablist"><button>Bread</button><button>Cakes</button></div>',
    "aria-required-parent": '<div role="option">Spelt</div>',
    accesskeys: '<button accesskey="s">Save</button> <button accesskey="s">Send</button>',
    tabindex: '<button tabindex="3">Order</button>',
    "focus-order-semantics": '<div tabindex="0" onclick="order()">Order again</div>',
    "aria-hidden-focus": '<div aria-hidden="true"><a href="/menu">Our menu</a></div>',
    "nested-interactive": '<div role="button" tabindex="0">Open the card <button style="padding: 1em">Delete the card</button></div>',
    "scrollable-region-focusable": '<div style="height: 40px; overflow: auto"><p>Terms<br>of<br>sale<br>and<br>delivery</p></div>',
    "duplicate-id-aria": '<p id="hint">Six letters</p><p id="hint">No spaces</p><button aria-describedby="hint">Check</button>',
  },
  "structure and presentation": {
    "empty-heading": "<h2></h2>",
    "heading-order": "<h4>Cakes</h4>",
    "p-as-heading": `<p style="font-weight: bold; font-size: 24px">Our ovens</p><p>${PROSE}</p>`,
    list: "<ul><li>Rye</li><div>Spelt</div>Wheat</ul>",
    listitem: "<li>Barley</li>",
    "definition-list": "<dl><dt>Crust</dt><p>The outside</p></dl>",
    dlitem: "<dd>The inside</dd>",
    "landmark-banner-is-top-level": '<div role="banner">News</div>',
    "landmark-contentinfo-is-top-level": '<div role="contentinfo">Credits</div>',
    "landmark-unique": '<nav><a href="/a">Bread</a></nav><p>Or</p><nav><a href="/b">Pastry</a></nav>',
    "empty-table-header": table("", "<tr><th></th></tr><tr><td>Rye</td></tr>"),
    "scope-attr-valid": table("", '<tr><th scope="column">Loaf</th></tr><tr><td>Rye</td></tr>'),
    "table-duplicate-name": '<table summary="Loaves"><caption>Loaves</caption><tbody><tr><th>Name</th></tr><tr><td>Rye</td></tr></tbody></table>',
    "table-fake-caption": table("", `<tr><td colspan="2">Prices</td></tr><tr><th>Loaf</th><th>Price</th></tr>${rows("Rye 3")}`),
    "td-has-header": table(' border="1"', rows("Loaf Small Large", "Rye 2 3", "Spelt 3 4")),
    "td-headers-attr": table("", '<tr><th id="day">Day</th></tr><tr><td headers="day none">Monday</td></tr>'),
    "valid-lang": '<p lang="french">Bonjour</p>',
    "color-contrast-enhanced": '<p style="color: #666; background: #fff">Grey text</p>',
    "link-in-text-block": `<p>${PROSE} See <a href="/hours" style="color: #003; text-decoration: none">our hours</a>.</p>`,
    "avoid-inline-spacing": '<p style="letter-spacing: 1px !important">Tight text</p>',
    "target-size": '<button aria-label="Add one" style="all: unset; display: block; width: 9px; height: 9px"></button><button>Remove one</button>',
    blink: "<blink>Sale</blink>",
    marquee: '<marquee direction="left">New flavours</marquee>',
  },
  "Advanced Rules": {
    "advanced/image-informative-has-alt": image(' alt="IMG_2041.jpg"'),
    "advanced/image-decorative": image(' alt="spacer"'),
    "advanced/link-purpose": ['<p><a href="/report">Click here</a></p>', "Yearly report"],
    "advanced/link-purpose-alone": '<p>We won a prize for our rye. <a href="/prize">Read more</a></p>',
    "advanced/link-same-name": '<p><a href="/shop?town=1">Our shop</a> and <a href="/shop?town=2">Our shop</a></p>',
    "advanced/button-purpose": "<button>Click here</button>",
    "advanced/frame-purpose": frame(' title="iframe"', "Map"),
    "advanced/heading-purpose": "<h2>Untitled</h2>",
    "advanced/heading-markup": `<p>${PROSE}</p><div style="font-weight: bold; font-size: 24px">Our ovens</div><p>${PROSE}</p>`,
    "advanced/placeholder-label": '<div><input placeholder="Town"></div>',
    "advanced/label-purpose": '<input aria-label="Field 1">',
    "advanced/radio-group": '<fieldset><label><input type="radio" name="cut"> Yes</label><label><input type="radio" name="cut"> No</label></fieldset>',
    "advanced/error-message": '<form><label>Quantity <input></label><p class="error" aria-hidden="true">Order at most nine loaves.</p></form>',
    "advanced/autocomplete-missing": '<label>Your email <input type="email"></label>',
    "advanced/aria-prohibited": '<p aria-label="Offer">Two for one</p>',
    "advanced/broken-reference": '<label for="note">Note</label><input aria-required="true" placeholder="No nuts">',
    "advanced/list-markup": "<p>- Rye bread<br>- Spelt bread<br>- Corn bread</p>",
    "advanced/control-markup": '<div onclick="order()" style="cursor: pointer">Order again</div>',
    "advanced/table-markup": "<pre>Loaf    Small  Large\nRye     2      3\nSpelt   3      4</pre>",
    "advanced/table-headers": table(' role="presentation"', `<tr><th>Loaf</th><th>Price</th></tr>${rows("Rye 3")}`),
    "advanced/language-mismatch": `<p lang="de">${FRENCH}</p>`,
    "advanced/css-content": '<style>.gone::after { content: "Sold out" }</style><p class="gone">Brioche</p>',
    "advanced/spaced-letters": "<p>W E L C O M E</p>",
    "advanced/sensory-instruction": ["<p>To finish, press the green button.</p>", "labelled Pay"],
    "advanced/endless-motion": '<style>@keyframes flash { to { opacity: 0 } }</style><p style="animation: flash 900s infinite">Half price today</p>',
    "advanced/text-clipped-zoom": `<div style="width: 30vw; height: 45px; overflow: hidden">${PROSE}</div>`,
    "advanced/text-clipped-spacing": '<div style="font-family: monospace; width: 16ch; white-space: nowrap; overflow: hidden">Bread and butter</div>',
    "advanced/reflow": `<div style="width: 500px">${PROSE}</div>`,
  },
  "more Advanced Rules": {
    "advanced/language-change": `<p>${PROSE}</p><p>We deliver to all of the town, and you can pay at the door when we come.</p><p>${FRENCH}</p>`,
    "advanced/text-direction": '<p lang="he">המאפייה שלנו פתוחה בכל בוקר משעה שבע.</p>',
    "advanced/link-target": '<a href="#allergens">Allergens</a>',
    "advanced/link-new-window": '<a href="/prices" target="_blank">Our prices</a>',
    "advanced/field-contrast": '<label>Quantity <input style="border: 1px solid #ddd; background: #fff"></label>',
    "advanced/group-name": "<fieldset><label>Day <input></label><label>Hour <input></label></fieldset>",
    "advanced/change-on-input": '<select aria-label="Shop" onchange="location.href = this.value"><option>Lyon</option></select>',
    "advanced/paste-blocked":
      '<label>Password <input type="password" autocomplete="current-password" onpaste="return false"></label>',
    "advanced/character-art": "<pre>  .--------.\n /  / / /   \\\n(____________)\n ~~~~~~~~~~~~</pre>",
    "advanced/text-viewport-size": '<p style="font-size: 2vw">Fresh today.</p>',
    "advanced/text-justified": `<p style="max-width: 300px; text-align: justify">${PROSE} Come early for the rye, as it is often gone by nine, and ask us to slice it.</p>`,
  },
  "rules that read pixels": {
    "advanced/text-contrast-enhanced": '<p style="color: #666; background: linear-gradient(#fff, #f4f4f4)">Grey on a gradient</p>',
    "advanced/css-focus-visible": '<a id="plain" href="/hours" style="outline: none">Opening hours</a>',
  },
};

/** A repair for level AA is judged at level AA: the text failed the stricter rule before it too. */
export const CONTRAST_AT_AA = {
  "color-contrast": '<style>.text-info { color: #6aa9e0 !important }</style><p class="text-info">Pale blue text</p>',
  "advanced/text-contrast": '<p style="color: #aaa; background: linear-gradient(90deg, #fff, #ccc)">Text on a pale gradient</p>',
};

const document = (html, head, body) => `<html${html}><head>${head}</head><body>${body}</body></html>`;
const [ENGLISH, TITLE, MAIN] = [' lang="en"', "<title>Bakery</title>", "<main><h1>Bakery</h1></main>"];
const MENU = '<nav><a href="/news">News</a></nav>';
const SKIP = '<a href="#top">Skip to content</a>';

export const page = (content) => document(ENGLISH, TITLE, `<main><h1>Bakery</h1>${content}</main>`);

/** Cases that are a whole page, with the rules that it breaks. Those on `html` fit in axe-core's 300 characters. */
export const DOCUMENTS = [
  [["html-has-lang", "document-title", "landmark-one-main", "page-has-heading-one"], document("", "", "<p>Bread</p>"), "en"],
  [["html-lang-valid", "advanced/page-title"], document(' lang="english"', "<title>Untitled</title>", MAIN)],
  [["html-xml-lang-mismatch"], document(`${ENGLISH} xml:lang="fr"`, TITLE, MAIN)],
  [["aria-hidden-body"], document(ENGLISH, TITLE, MAIN).replace("<body", '<body aria-hidden="true"')],
  [
    ["meta-viewport", "meta-refresh", "region"],
    document(
      ENGLISH,
      `${TITLE}<meta name="viewport" content="width=device-width, user-scalable=no"><meta http-equiv="refresh" content="900; url=#top">`,
      `${MAIN}<p>Stray</p>`,
    ),
  ],
  [["landmark-no-duplicate-banner"], document(ENGLISH, TITLE, `<header>One</header><header>Two</header>${MAIN}`)],
  [["landmark-no-duplicate-contentinfo"], document(ENGLISH, TITLE, `${MAIN}<footer>One</footer><footer>Two</footer>`)],
  [["bypass"], document(ENGLISH, TITLE, '<a href="/news">News</a>')],
  [["advanced/bypass-link"], document(ENGLISH, TITLE, MENU + MAIN)],
  [["advanced/bypass-heading"], document(ENGLISH, TITLE, `<header>${SKIP}<h1>Bakery</h1>${MENU}</header><main id="top">${PROSE}</main>`)],
];

/** For each guided test, cases that share a page. */
export const GUIDED = {
  keyboard: {
    "keyboard-inaccessible": '<div role="button" onclick="order()" style="cursor: pointer">Order again</div>',
    "focus-indicator-missing": '<a id="plain" href="/hours" style="outline: none">Opening hours</a>',
    "focus-on-hidden-item": '<a href="/menu" style="position: absolute; left: -9999px">Our menu</a>',
    "contrast-link-infocus-4.5-1": '<style>#pale:focus { color: #bbb }</style><a id="pale" href="/prices">Our prices</a>',
    "focus-changes-context": "<button onfocus=\"location = '/basket'\">See the basket</button>",
  },
  "interactive-elements": {
    "aria-role-missing": '<span tabindex="0" onclick="order()" style="cursor: pointer">Order again</span>',
    "aria-name-missing-incorrect": '<button class="icon"></button>',
  },
};
