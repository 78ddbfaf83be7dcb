import faults from "../faults.json";

/** Whether this build has the fault. An unknown id throws, so that the source cannot drift from faults.json. */
export function planted(id) {
  if (!faults.some((fault) => fault.id === id)) throw new Error(`faults.json does not list "${id}".`);
  return import.meta.env.MODE === "faulty";
}
