import { declaredDialog } from "#dom/controls.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* ({ controls: [dialog] }) {
  if (!declaredDialog(dialog)) yield failed(dialog, "role", 0.95);
}
