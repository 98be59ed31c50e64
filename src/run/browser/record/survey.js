// Gives what `Survey` in `tour.rs` has.
(() => {
  const CONTROLS = "a[href], button, input, select, textarea, summary, [role=button], [role=tab], [onclick], [contenteditable]";
  const MAX_CONTROLS = 8;
  /** @type {(root: Document | ShadowRoot) => Element[]} */
  const all = (root) => [...root.querySelectorAll("*")].flatMap((it) => (it.shadowRoot ? [it, ...all(it.shadowRoot)] : it));
  const elements = all(document);
  const middles = elements.filter((it) => it.matches(CONTROLS) && !it.matches(":disabled")).flatMap((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const middle = /** @type {const} */ ([x + width / 2, y + height / 2]);
    const root = /** @type {Document} */ (element.getRootNode());
    return element.contains(root.elementFromPoint(...middle)) ? [{ middle, isLink: element.localName === "a" }] : [];
  });
  // A link most often only leads away.
  middles.sort((a, b) => Number(a.isLink) - Number(b.isLink));
  return {
    width: innerWidth,
    height: innerHeight,
    controls: middles.slice(0, MAX_CONTROLS).map(({ middle }) => middle),
    has_canvas: elements.some((it) => it.localName === "canvas"),
  };
})();
