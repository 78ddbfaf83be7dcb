import { attributeOf, everywhere } from "#dom/markup.js";
import { OFFERED_FRAMES, frameFacts } from "#dom/media.js";
import { isExposed } from "#dom/visibility.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const frame of everywhere(OFFERED_FRAMES)) {
    if (attributeOf(frame, "title")) continue;
    if (frame.hasAttribute("title")) yield cantTell(frame, "frame-title-empty", frameFacts(frame));
    else if (isExposed(frame)) yield failed(frame, "frame-untitled", 1, frameFacts(frame));
    else yield cantTell(frame, "hidden-frame-untitled", frameFacts(frame));
  }
}
