// Runs first in each page of a timed visit, and measures what follows the result. `probe.rs` asks for that.
const PROBE = Symbol.for("hints.probe");
if (top === window && !(PROBE in globalThis)) {
  /** A value with more in it than this is some part of the program, and not its result. */
  const MAX_PARTS = 100_000;
  const WORKER_PATIENCE_MS = 20_000;
  const { performance, requestAnimationFrame, setInterval, setTimeout } = globalThis;
  const now = performance.now.bind(performance);
  const pause = (/** @type {number} */ ms) => new Promise((resume) => setTimeout(resume, ms));

  let blocked = 0;
  const { prototype } = XMLHttpRequest;
  const { send } = prototype;
  prototype.send = function (...args) {
    const start = now();
    try {
      return send.apply(this, args);
    } finally {
      // Only a synchronous request is over by now.
      if (this.readyState === this.DONE) blocked += now() - start;
    }
  };

  /** Text that is equal for equal data. Of anything but data it gives only the kind, and it calls no getter of the site. */
  const describe = (/** @type {unknown} */ whole) => {
    let parts = 0;
    /** @type {(value: any) => string} */
    const text = (value) => {
      if (++parts > MAX_PARTS) throw new RangeError();
      // Each visit has a port of its own.
      if (typeof value === "string") return JSON.stringify(value.replaceAll(location.host, "host"));
      if (typeof value === "function") return "a function";
      if (Object(value) !== value) return String(value);
      if (value instanceof Element) return `<${value.localName}>`;
      if (value instanceof ArrayBuffer) return text(new Uint8Array(value));
      const isList = Array.isArray(value) || value instanceof Map || value instanceof Set || ArrayBuffer.isView(value);
      if (isList) return `[${Array.from(/** @type {any} */ (value), text)}]`;
      if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return "an object";
      const field = (/** @type {string} */ key) => `${key}:${text(Object.getOwnPropertyDescriptor(value, key)?.value)}`;
      return `{${Object.keys(value).sort().map(field)}}`;
    };
    try {
      return text(whole);
    } catch {
      return "an object";
    }
  };

  let [freeze, beat] = [0, 0];
  const tick = () => ([freeze, beat] = [Math.max(freeze, now() - beat), now()]);
  const probe = {
    /** @type {Promise<object> | undefined} */
    shown: undefined,
    /** @type {(value: unknown, time: number) => void} */
    reached(value, time) {
      const described = describe(value);
      beat = now();
      setInterval(tick, 4);
      probe.shown = (async () => {
        for (let frames = 0; frames < 3; frames++) await new Promise((resume) => requestAnimationFrame(resume));
        return { frames_ms: now() - time, value: described };
      })();
    },
    async frozen(/** @type {number} */ ms) {
      await pause(ms);
      tick();
      return probe.shown && { longest_ms: freeze, blocked_ms: blocked };
    },
    async serviceWorkers() {
      for (const deadline = now() + WORKER_PATIENCE_MS; ; await pause(50)) {
        const all = await navigator.serviceWorker.getRegistrations();
        const states = all.map((it) => (it.installing ?? it.waiting ?? it.active)?.state ?? "none").sort();
        if (!states.some((state) => state.endsWith("ing")) || now() > deadline) return states.join(", ") || "none";
      }
    },
  };
  Reflect.defineProperty(globalThis, PROBE, { value: probe });
}
