// Lists the images whose text alternative a model could judge.

import { forgetTree } from "../dom/axe.js";
import { inOneLook } from "../dom/look.js";
import { nameOf } from "../dom/name.js";
import { boxOf } from "../dom/style.js";
import { all, within } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";
import { describeControl, inScope } from "../elements.js";

const MIN_SIDE = 40;

/** The largest first. An image in a control names its purpose, not itself. */
export function imagesToJudge() {
  forgetTree();
  return inOneLook(() =>
    all('img, [role="img"]')
      .filter((one) => Math.min(boxOf(one).width, boxOf(one).height) >= MIN_SIDE && isSeen(one) && inScope(one))
      .filter((one) => !(one instanceof HTMLImageElement && one.naturalWidth === 0))
      .filter((one) => !within(one, 'a[href], button, [aria-hidden="true"]') && nameOf(one) !== "")
      .sort((a, b) => boxOf(b).width * boxOf(b).height - boxOf(a).width * boxOf(a).height)
      .map(describeControl),
  );
}
