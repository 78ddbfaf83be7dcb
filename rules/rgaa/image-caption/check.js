import { alternativeOf, captionOf, everyImage, figureLabelOf, imageFacts } from "#dom/images.js";
import { isExposed } from "#dom/visibility.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const image of everyImage()) {
    if (!captionOf(image) || captionOf(image) === figureLabelOf(image)) continue;
    const isUntied = image.matches("img") && isExposed(image) && alternativeOf(image) && !figureLabelOf(image);
    yield isUntied
      ? failed(image, "caption-untied", 1, imageFacts(image))
      : cantTell(image, "caption-doubtful", imageFacts(image));
  }
}
