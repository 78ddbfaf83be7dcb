export const pick = (source, names) => Object.fromEntries(names.map((name) => [name, source[name]]));

export const omit = (source, names) => Object.fromEntries(Object.entries(source).filter(([name]) => !names.includes(name)));

/** Ara's merge: an omitted field keeps its value, and `null` is a value. */
export function merge(target, source, names) {
  const given = names.filter((name) => source[name] !== undefined);
  return Object.assign(target, pick(source, given));
}
