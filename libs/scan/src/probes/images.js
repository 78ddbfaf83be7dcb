// Lists the images whose text alternative a model could judge.
/* global probeKit */
/* exported imageProbe */
var imageProbe = (() => {
  const { below, closest, isSeen, inScope, nameOf, describe, area, refresh } = probeKit;
  const MIN_SIDE = 40;

  return {
    /** The largest first. An image in a control names its purpose, not itself. @param {number} limit */
    list(limit) {
      refresh();
      return below(document)
        .filter((one) => one.matches('img, [role="img"]') && isSeen(one) && inScope(one))
        .filter((one) => !(one instanceof HTMLImageElement && one.naturalWidth === 0))
        .filter((one) => !closest(one, 'a[href], button, [aria-hidden="true"]') && nameOf(one) !== "")
        .map((one) => ({ one, box: one.getBoundingClientRect() }))
        .filter(({ box }) => Math.min(box.width, box.height) >= MIN_SIDE)
        .sort((a, b) => b.box.width * b.box.height - a.box.width * a.box.height)
        .slice(0, limit)
        .map(({ one, box }) => [describe(one), { ...area(box), x: box.x + scrollX, y: box.y + scrollY }]);
    },
  };
})();
