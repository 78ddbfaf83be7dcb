// Attributes that a validator may refuse. None is a certain failure, but each keeps markup from being called valid.

import { remembered } from "./look.js";

/** What no property of an element reflects under the same name. */
const UNREFLECTED =
  /^(data-.+|aria-.+|class|for|http-equiv|accept-charset|charset|property|item(id|prop|ref|scope|type)|xml(ns|:lang)|popovertarget|commandfor|exportparts|is)$/;
const ADDRESSES = ["href", "src", "action"];
const NOT_IN_ADDRESSES = /[\s"<>\\^`{|}[\]]/;

/** In lower case. @type {(prototype: object) => Set<string>} */
const propertiesOf = remembered((prototype) => {
  const names = new Set();
  for (const name in prototype) names.add(name.toLowerCase());
  return names;
});

/** @param {Element} element */
export function hasDoubtfulAttribute(element) {
  // A custom element takes any attribute, and SVG has its own.
  if (!(element instanceof HTMLElement) || element.localName.includes("-")) return false;
  const properties = propertiesOf(Object.getPrototypeOf(element));
  const isDoubtful = (/** @type {Attr} */ { name, value }) =>
    ADDRESSES.includes(name) ? NOT_IN_ADDRESSES.test(value.trim()) : !properties.has(name) && !UNREFLECTED.test(name);
  return [...element.attributes].some(isDoubtful);
}
