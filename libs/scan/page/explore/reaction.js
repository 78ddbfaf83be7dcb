// What the last act did, in the words of an audit's material.

import { inOneLook } from "../dom/look.js";
import { statesOf } from "../dom/name.js";
import { MAIN, mainZone, targetOf } from "../dom/navigation.js";
import { holderOf, passages, textOf } from "../dom/text.js";
import { active, comesBefore, holds, within } from "../dom/tree.js";
import { excerpt } from "../dom/words.js";
import { asFacts, describeForAudit } from "../elements.js";
import { currentTrial } from "./trial.js";

/** @param {Record<string, string>} states */
const written = (states) =>
  Object.entries(states)
    .map((state) => state.join("="))
    .join(" ");

/** Whether Tab goes on from the start of the main content, now that this link has been followed. @param {Element} link */
function hasReachedMain(link) {
  const [target, main] = [active() === link || !active() ? targetOf(link) : active(), mainZone()];
  const first = passages().find(({ nodes }) => within(holderOf(nodes[0]), MAIN))?.nodes[0];
  return Boolean(
    target && main && first && main.contains(target) && (target.contains(first) || comesBefore(target, first)),
  );
}

export function lastReaction() {
  const { control, revealed, reworded, start, endWatch } = currentTrial();
  const { fields, wasAnnounced, wasValidated } = endWatch();
  return inOneLook(() => {
    const shown = [...revealed, ...reworded];
    const isInShown = shown.some((root) => holds(root, active()));
    const states = [written(JSON.parse(start.states)), written(statesOf(control))];
    const facts = asFacts({
      appeared: excerpt(shown.map(textOf).join(" ").trim()),
      statesAfter: states.some(Boolean) && states.map((some) => some || "–").join(" → "),
      focusAfter: holds(control, active()) ? "stays" : isInShown ? "enters" : active() ? "moves" : "lost",
      announced: wasAnnounced || wasValidated ? "true" : shown.length > 0 && "false",
      recoloured: fields.filter(({ colours }) => colours.length > 0).length || null,
      reachesMain: control.matches("a[href]") && hasReachedMain(control),
    });
    return { ...describeForAudit(control), facts };
  });
}
