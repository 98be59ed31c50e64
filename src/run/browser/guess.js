// Says when a visit ends, if the user has not: when its toolchain has started the app, or when it has gone quiet.
// The hook of the toolchain follows this script. `guess.rs` is the other side.
/* oxlint-disable no-unused-vars -- the hook calls these */
const PULSE_MS = 250;

let hasStarted = () => false;
const start = () => void (hasStarted = () => true);

/** Gives `then` the result of each call of a method. The method and its owner may be yet to come. */
const after = (/** @type {() => any} */ findOwner, /** @type {string} */ name, /** @type {(result: any) => void} */ then) => {
  /** @param {any} method */
  const watched = (method) => typeof method !== "function" ? method : new Proxy(method, {
    apply(method, self, args) {
      const result = Reflect.apply(method, self, args);
      then(result);
      return result;
    },
  });
  /** @type {unknown} */
  let current;
  const hook = () => {
    const owner = findOwner();
    if (!owner || (current && owner[name] === current)) return;
    current = watched(owner[name]);
    if (current) owner[name] = current;
    else if (owner !== globalThis) {
      const set = (/** @type {unknown} */ method) => (current = watched(method));
      Object.defineProperty(owner, name, { get: () => current, set, configurable: true });
    }
  };
  hook();
  // This comes right after a script has run: before the next one, and before the page's own listeners.
  document.addEventListener("load", hook, true);
};

{
  const [post, later, { stringify }, { performance }] = [fetch.bind(globalThis), setTimeout.bind(globalThis), JSON, globalThis];
  const address = new URL(`${config.endpoint}pulse`, location.href);
  let isQuiet = false;
  const beat = async () => {
    while (!isQuiet && !hasStarted()) {
      await new Promise((resume) => later(resume, PULSE_MS));
      // Only the page knows what other hosts have sent.
      const files = new Set(performance.getEntriesByType("resource").map(({ name }) => name.split("?")[0])).size;
      const functions = Reflect.get(globalThis, Symbol.for("hints.site"))?.functionsRun();
      const body = stringify({ files, functions, is_loaded: document.readyState === "complete" });
      isQuiet = await post(address, { method: "POST", body }).then((reply) => reply.json(), () => false);
    }
  };
  /** @type {Promise<void> | undefined} */
  let beating;
  Reflect.set(globalThis, Symbol.for("hints.guess"), () => {
    beating ??= beat();
    return hasStarted() || isQuiet;
  });
  document.currentScript?.remove();
}
