// Lists what the RGAA's criteria are about in one frame, and judges nothing. subject.proto says what each subject is.

import { forgetTree } from "../dom/axe.js";
import { inOneLook } from "../dom/look.js";
import { listColours } from "./colours.js";
import { listDocument, listTexts } from "./document.js";
import { listForms } from "./forms.js";
import { listLinks } from "./links.js";
import { listOnlyScope } from "./listing.js";
import { listImages, listMedia } from "./media.js";
import { listNavigation } from "./navigation.js";
import { listScripts, listWaysOut } from "./scripts.js";
import { listStyles } from "./styles.js";
import { listTables } from "./tables.js";
/** @import { Audit } from "../finding.js" */

const PARTS = [
  listDocument,
  listTexts,
  listImages,
  listMedia,
  listTables,
  listLinks,
  listNavigation,
  listForms,
  listScripts,
  listWaysOut,
  listStyles,
  listColours,
];

/** A part that fails leaves its subjects unknown, and the others still run. @param {Audit} audit @param {boolean} isOfState */
export function takeInventory(audit, isOfState) {
  forgetTree();
  listOnlyScope(isOfState);
  return inOneLook(() => {
    const listings = [];
    const errors = [];
    for (const part of PARTS) {
      try {
        listings.push(...part(audit));
      } catch (error) {
        errors.push(`${part.name}: ${error}`);
      }
    }
    return { listings: listings.filter(({ subject }) => audit.isTop || !subject.startsWith("top-")), errors };
  });
}
