// What a user's script of actions may call. `actions.rs` plays the input that it asks for.
/* oxlint-disable no-unused-vars -- the script that follows this one calls it */

/** @type {typeof globalThis.makeActions} */
function makeActions(ask, waitFor, markResult) {
  const MAX_TRIES = 10;
  const [later, nextFrame] = [setTimeout.bind(globalThis), requestAnimationFrame.bind(globalThis)];
  const frame = () => new Promise((resume) => (nextFrame(resume), later(resume, 500)));
  const enabled = (/** @type {string} */ selector) => waitFor(`${selector}:not(:disabled)`);

  /** @type {Promise<unknown> | undefined} */
  let drawn;
  /** Gives whether a browser of ours has played it. One drops input until the page has been drawn. */
  const play = async (/** @type {object[]} */ ...input) => {
    await (drawn ??= frame().then(frame));
    return ask({ input });
  };
  const mustPlay = async (/** @type {object[]} */ ...input) => {
    if (!(await play(...input))) throw new Error("with --manual, only click and fill can play the user");
  };
  /** @type {(element: Element) => [number, number]} */
  const middleOf = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const intoView = (/** @type {Element} */ element) => {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    return middleOf(element);
  };
  /** An element may still be moving, as after the wheel. It gets some frames to stand still for two. */
  const place = async (/** @type {Place} */ where) => {
    if (typeof where !== "string") return where;
    const element = await enabled(where);
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const before = `${intoView(element)}`;
      await frame().then(frame);
      if (`${middleOf(element)}` === before) break;
    }
    return intoView(element);
  };

  /** Gives whether the element heard a real click. One that is hidden or covered, or that has just moved, does not. */
  const reallyClick = async (/** @type {Element} */ element) => {
    const at = intoView(element);
    if (!element.contains(document.elementFromPoint(...at))) return false;
    let isHeard = false;
    const hear = (/** @type {Event} */ event) => (isHeard ||= event.composedPath().includes(element));
    addEventListener("pointerdown", hear, true);
    await play({ click: [at, "left"] });
    removeEventListener("pointerdown", hear, true);
    return isHeard;
  };

  return {
    waitFor,
    async click(where) {
      if (typeof where !== "string") return mustPlay({ click: [where, "left"] });
      if (await reallyClick(await enabled(where))) return;
      const element = await enabled(where);
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
        element.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
      }
      element.focus();
      element.click();
    },
    async fill(selector, value) {
      const element = await enabled(selector);
      element.focus();
      // Frameworks watch the element's own `value`, and would take a change through it for theirs.
      if ("value" in element) Reflect.set(Object.getPrototypeOf(element), "value", value, element);
      else element.textContent = value;
      for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    },
    visitor: {
      move: async (to) => mustPlay({ move: await place(to) }),
      drag: async (from, to) => mustPlay({ drag: [await place(from), await place(to)] }),
      wheel: async (at, down) => mustPlay({ wheel: [await place(at), down] }),
      tap: async (at) => mustPlay({ tap: await place(at) }),
      press: (key) => mustPlay({ key }),
      type: (text) => mustPlay(...Array.from(text, (key) => ({ key: key === "\n" ? "Enter" : key }))),
      markResult,
    },
  };
}
