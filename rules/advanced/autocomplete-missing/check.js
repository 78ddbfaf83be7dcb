import { TYPED_FIELDS, fieldsLike, labelTextOf } from "#dom/fields.js";
import { excerpt, tidy, wordsOf } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {[string, RegExp][]} */
const PERSONAL_DATA = [
  ["given-name", /^(first name|given name|prenom)$/],
  ["family-name", /^(last name|family name|surname|nom de famille|nom d usage)$/],
  ["name", /^(full name|name|nom|nom complet|nom et prenom)$/],
  ["email", /^((adresse )?(e ?)?mail( address)?|courriel|adresse electronique)$/],
  ["tel", /^((tele)?phone( number)?|(numero de )?telephone( portable| mobile)?)$/],
  ["bday", /^(date of birth|birth ?date|date de naissance)$/],
  ["postal-code", /^(zip( code)?|post(al)? ?code|code postal)$/],
  ["username", /^(user ?name|identifiant|nom d utilisateur)$/],
];

/** @type {Check} */
export default function* () {
  for (const field of fieldsLike(TYPED_FIELDS)) {
    if (
      field.disabled ||
      field.readOnly ||
      field.type === "search" ||
      !/^(on|off|)$/.test(tidy(field.getAttribute("autocomplete")))
    )
      continue;
    const label = labelTextOf(field) || tidy(field.placeholder);
    const [, own, asked] =
      wordsOf(label)
        .join(" ")
        .match(/^(?:enter )?(your |votre )?(.*?)(?: required| obligatoire| optional| facultatif)?$/) ?? [];
    const [token] = PERSONAL_DATA.find(([, labels]) => labels.test(asked)) ?? [];
    // The criterion covers data about the user only, which nothing but "your" makes certain.
    // With "off", a widget may be offering suggestions of its own.
    const confidence = !own ? 0.45 : field.hasAttribute("autocomplete") ? 0.85 : 0.9;
    if (token && (own || token !== "name"))
      yield failed(field, "missing", confidence, { label: excerpt(label), token });
    // It may be a password to choose, or another secret.
    else if (field.type === "password") yield cantTell(field, "password", { label: excerpt(label) });
  }
}
