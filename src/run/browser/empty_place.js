// Gives the place nearest to the middle of the viewport where a click is least likely to start anything.
(() => {
  const CONTROLS = "a, button, input, select, textarea, label, summary, [role=button], [role=link], [onclick], [contenteditable]";
  const SHARES = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95];
  const places = SHARES.flatMap((x) => SHARES.map((y) => [x, y]));
  places.sort((a, b) => Math.hypot(a[0] - 0.5, a[1] - 0.5) - Math.hypot(b[0] - 0.5, b[1] - 0.5));
  const points = places.map(([x, y]) => [Math.round(x * innerWidth), Math.round(y * innerHeight)]);
  const isEmpty = (/** @type {number[]} */ [x, y]) => {
    const element = document.elementFromPoint(x, y);
    return !element || (!element.closest(CONTROLS) && getComputedStyle(element).cursor !== "pointer");
  };
  return points.find(isEmpty) ?? [1, 1];
})();
