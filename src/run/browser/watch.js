// Runs first in each page of a visit, and tells the server of errors and of the result.
{
  const [post, later, stringify] = [fetch.bind(globalThis), setTimeout.bind(globalThis), JSON.stringify];
  // A later script may take this name for itself.
  const { performance } = globalThis;
  const address = new URL(`${config.endpoint}tell`, location.href);
  const tell = (/** @type {object} */ news) => post(address, { method: "POST", body: stringify(news) }).catch(() => {});
  const pause = () => new Promise((resume) => later(resume, 4));
  const text = (/** @type {any} */ value) => `${value?.stack?.includes(value.message) ? value.stack : value?.message ?? value}`;
  const fail = (/** @type {string} */ error) => tell({ error });

  let isFirstScript = true;
  addEventListener("error", (event) => {
    const { target, error, message, filename, lineno } = event;
    if (isFirstScript) fail(`${config.given} is not JavaScript: ${message}`);
    else if (target instanceof HTMLScriptElement) fail(`cannot load ${target.src || "the imports of a script"}`);
    else if (message) fail(error?.stack?.includes("\n") ? text(error) : `${message} (${filename}:${lineno})`);
    isFirstScript = false;
  }, true);
  addEventListener("unhandledrejection", ({ reason }) => fail(text(reason)));
  addEventListener("securitypolicyviolation", (event) => {
    if (event.disposition === "enforce") fail(`its policy's ${event.effectiveDirective} blocked ${event.blockedURI}`);
  });

  /** Waits until a function gives something truthy, or a selector finds an element. */
  const waitFor = async (/** @type {string | (() => unknown)} */ what) => {
    for (let told; ; await pause()) {
      let state;
      try {
        const value = typeof what === "string" ? document.querySelector(what) : what();
        const settled = value instanceof Promise ? await value : value;
        if (settled) return /** @type {any} */ (settled);
        state = `is ${settled}`;
      } catch (error) {
        state = `throws ${error}`;
      }
      if (state !== told) tell({ waiting: [typeof what === "string" ? what : `${what}`, (told = state)] });
    }
  };
  const enabled = (/** @type {string} */ selector) => waitFor(`${selector}:not(:disabled)`);

  /** @type {Actions} */
  const helpers = {
    waitFor,
    async click(selector) {
      const element = await enabled(selector);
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
  };

  // The next script calls this. It is a script of its own so that a syntax error in it is reported.
  /** @type {(actions: (helpers: Actions) => Promise<void>, until: () => unknown) => Promise<void>} */
  const watch = async (actions, until) => {
    isFirstScript = false;
    document.currentScript?.remove();
    if (top !== window) return;
    tell({ opened: performance.timeOrigin });
    await actions(helpers);
    await waitFor(until);
    const { startTime } = performance.mark("hints.result");
    await tell({ result: [performance.timeOrigin, startTime] });
    Reflect.get(globalThis, Symbol.for("hints.site"))?.finish();
  };
  Reflect.set(globalThis, Symbol.for("hints.watch"), watch);
  document.currentScript?.remove();
}
