import { fieldsLike } from "#dom/fields.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const field of fieldsLike("input[type=password][onpaste]")) {
    const isRefused = /^\s*(return\s+(false|!1)|\w+\.preventDefault\(\))[\s;]*(return\s+false[\s;]*)?$/.test(
      field.getAttribute("onpaste") ?? "",
    );
    // The criterion is about signing in, not about choosing a password.
    const isNew =
      field.autocomplete.includes("new-password") || (field.form?.querySelectorAll("[type=password]").length ?? 0) > 1;
    if (isRefused) yield failed(field, "refused", isNew ? 0.55 : 0.9);
  }
}
