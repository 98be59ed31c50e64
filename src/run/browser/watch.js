// Runs first in each page of a visit, and tells the server of errors and of the result.
{
  const [post, later, stringify] = [fetch.bind(globalThis), setTimeout.bind(globalThis), JSON.stringify];
  // A later script may take this name for itself.
  const { performance } = globalThis;
  const address = new URL(`${config.endpoint}tell`, location.href);
  const tell = (/** @type {object} */ news) => post(address, { method: "POST", body: stringify(news) }).catch(() => {});
  const pause = () => new Promise((resume) => later(resume, 4));
  const text = (/** @type {any} */ value) => `${value?.stack?.includes(value.message) ? value.stack : value?.message ?? value}`;
  /** The error of a failed `fetch` does not say which URL it was for. */
  const unanswered = () => {
    const entries = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
    const last = entries.findLast((it) => it.initiatorType === "fetch" && it.responseStatus === 0);
    return last ? ` (there was no readable reply from ${last.name})` : "";
  };
  const fail = (/** @type {string} */ error) => tell({ error: error.replace(/Failed to fetch$|fetch resource\.$/m, (it) => it + unanswered()) });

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
  const act = async (/** @type {unknown} */ request) =>
    (await post(new URL("act", address), { method: "POST", body: stringify(request) })).json();

  // The next script calls this. It is a script of its own so that a syntax error in it is reported.
  /** @type {(actions: (helpers: Actions) => Promise<void>, until: () => unknown) => Promise<void>} */
  const watch = async (actions, until) => {
    isFirstScript = false;
    document.currentScript?.remove();
    if (top !== window) return;
    tell({ opened: performance.timeOrigin });
    const reachResult = async () => {
      const value = await waitFor(until);
      const { startTime } = performance.mark("hints.result");
      Reflect.get(globalThis, Symbol.for("hints.probe"))?.reached(value, startTime);
      Reflect.get(globalThis, Symbol.for("hints.site"))?.reach("frames");
      await tell({ result: [performance.timeOrigin, startTime] });
    };
    /** @type {Promise<unknown> | undefined} */
    let marked;
    const markResult = () => (marked ??= act("marked").then(reachResult).then(() => act("resume")));
    const hasActions = typeof makeActions === "function";
    await actions(hasActions ? makeActions(act, waitFor, markResult) : /** @type {any} */ ({}));
    await marked;
    if (hasActions) act("done").catch(() => {});
    if (!marked) await reachResult();
  };
  Reflect.set(globalThis, Symbol.for("hints.watch"), watch);
  document.currentScript?.remove();
}
