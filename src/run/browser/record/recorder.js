// Runs first in each page, frame and worker of a site. `collector.rs` is the other side.
const SITE = Symbol.for("hints.site");
globalThis.document?.currentScript?.remove();
if (!(SITE in globalThis)) {
  const SNAPSHOT_MS = 2000;
  /** How long the work may take that a page starts as it is left, in its workers too. */
  const LEAVING_MS = 60;
  const DIGEST_LENGTH = 64;
  const CODE_SECTION = 10;
  const { fetch, XMLHttpRequest, Blob, URL } = globalThis;
  const { open, send } = XMLHttpRequest.prototype;
  const { origin } = new URL(config.endpoint);
  const { Module, compile } = WebAssembly;
  const { arrayBuffer } = Response.prototype;
  const later = setTimeout.bind(globalThis);
  const inWorker = typeof document === "undefined";
  // The browser was started with shared memory for the counters' sake, and the site must not notice.
  if (!crossOriginIsolated) Reflect.deleteProperty(globalThis, "SharedArrayBuffer");
  /** @param {string | URL} url */
  const absolute = (url) => new URL(url, inWorker ? location.href : document.baseURI);

  /**
   * Asks and waits, so that a thread that never returns to its event loop is heard too.
   * @type {(url: string, body?: XMLHttpRequestBodyInit, charset?: string) => string}
   */
  const askNow = (url, body, charset = "utf-8") => {
    const request = new XMLHttpRequest();
    open.call(request, body === undefined ? "GET" : "POST", url, false);
    request.overrideMimeType(`text/plain; charset=${charset}`);
    send.call(request, body);
    return request.responseText;
  };
  /** @type {(name: string, body?: BodyInit) => Promise<Response>} */
  const ask = (name, body) => fetch(config.endpoint + name, { method: "POST", body });
  /** @type {(event: string, fields: object) => void} */
  const note = (event, fields) => {
    try {
      askNow(`${config.endpoint}note`, JSON.stringify({ event, ...fields }));
    } catch {
      // The page is closing, or the recording is over.
    }
  };

  const randomId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

  // It comes first, so that a navigation which it cancels is none to the code below. A page is told when to raise it.
  if (!config.snapshots) guard(() => inWorker && askNow(`${config.endpoint}is-guarded`) === "true");

  const thread = (() => {
    if (!inWorker) return { kind: top === window ? "page" : "frame" };
    const kind = "SharedWorkerGlobalScope" in globalThis ? "shared_worker" : "worker";
    const script = location.protocol === "http:" ? location.pathname : undefined;
    // At the top of a module, and only there, `this` is undefined.
    return { kind, script, module: this === undefined };
  })();

  // A worker's uncaught errors reach its page, but its rejections do not.
  if (inWorker) {
    addEventListener("unhandledrejection", ({ reason }) => {
      ask("tell", JSON.stringify({ error: `in a worker: ${reason?.stack ?? reason}` })).catch(() => {});
    });
  }

  // The counts.

  /** @type {Set<Recording>} */
  const recordings = new Set();
  const phases = trackPhases(recordings);
  /** @param {boolean} last */
  const report = (last) => {
    for (const it of recordings) note("counts", { id: it.id, profile: toProfile(it, phases.of(it)), last });
  };
  /** A part cannot be fetched while a page is being left, so what runs then must be among the first. */
  const leave = () => {
    if (inWorker) return;
    for (const [name, value] of Object.entries({ visibilityState: "hidden", hidden: true })) {
      Object.defineProperty(document, name, { value, configurable: true });
    }
    dispatchEvent(new Event("beforeunload", { cancelable: true }));
    dispatchEvent(new PageTransitionEvent("pagehide"));
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    dispatchEvent(new Event("unload"));
    for (const name of ["visibilityState", "hidden"]) Reflect.deleteProperty(document, name);
  };
  /** @type {(() => void) | undefined} */
  let endLeaving;
  /** What a thread does at each `Step` of `progress.rs`. */
  const steps = {
    start() {},
    frames: () => phases.begin("frames"),
    // A thread that starts later is still loading, and has its turn at the end.
    evidence: (/** @type {string} */ goal) => void (goal === "evidence" && evidence.announceCollection()()),
    input: () => phases.begin("input"),
    leaving() {
      phases.stopDrawing();
      endLeaving = phases.noteLeaving();
    },
    async over() {
      const collect = evidence.announceCollection();
      leave();
      await new Promise((resume) => later(resume, LEAVING_MS));
      endLeaving?.();
      report(true);
      recordings.clear();
      await collect();
    },
  };
  const names = /** @type {(keyof typeof steps)[]} */ (Object.keys(steps));
  let done = 0;
  /** @param {keyof typeof steps} step */
  const reach = (step) => {
    while (done < names.indexOf(step)) steps[names[++done]](step);
  };
  // Timers are slowed in a hidden tab, so it is the server that makes this loop wait.
  const followSteps = async () => {
    const id = randomId();
    for (let reported = -Infinity; names[done] !== "over"; ) {
      reach(await (await ask("step", JSON.stringify([id, names[done]]))).json());
      if (!config.snapshots || names[done] === "over" || performance.now() < reported + SNAPSHOT_MS) continue;
      report(false);
      reported = performance.now();
    }
  };
  /** @type {Promise<void> | undefined} */
  let reporting;
  const awaitTheEnd = () => void (reporting ??= followSteps().catch(() => {}));
  /** @param {Recording} recording */
  const keep = (recording) => {
    recordings.add(recording);
    awaitTheEnd();
  };
  Reflect.set(globalThis, SITE, { keep, reach, rest: phases.rest, functionsRun: phases.functionsRun });
  // This is the last moment at which a page that is being left may wait for a request.
  Reflect.get(globalThis, "navigation")?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.destination.sameDocument || event.downloadRequest !== null) return;
    // A person may yet decide to stay.
    if (!config.snapshots) {
      const end = phases.noteLeaving();
      leave();
      end();
    }
    report(true);
  });

  const handOver = handOverToPage((recording) => {
    try {
      // A frame may be removed at any time.
      Reflect.get(top ?? window, SITE).keep(recording);
    } catch {
      keep(recording);
    }
  });
  const evidence = gatherEvidence((use) => {
    note("use", { ...use, thread, location: location.href });
    awaitTheEnd();
  });
  const compiledHere = new WeakSet();
  watchInstances(
    (name) => (name.startsWith(config.prefix) ? JSON.parse(askNow(`${config.endpoint}layout`, name)) : undefined),
    (recording, module) => {
      const id = randomId();
      note("instance", { id, name: recording.layout.name, thread, posted: !compiledHere.has(module) });
      handOver({ ...recording, id });
    },
  );

  // The modules.

  /**
   * A copy of the bytes, if they are a module that has code. Glue makes many that have none.
   * @param {any} source
   */
  const withCode = (source) => {
    const isView = ArrayBuffer.isView(source);
    if (!isView && typeof source?.byteLength !== "number") return undefined;
    const bytes = isView ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength) : new Uint8Array(source);
    for (let at = 8; at < bytes.length; ) {
      if (bytes[at++] === CODE_SECTION) return bytes.slice();
      let size = 0;
      for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 0x80) size += ((byte = bytes[at++]) & 0x7f) * scale;
      at += size;
    }
    return undefined;
  };
  /** @type {(answer: Uint8Array, api: string, module: WebAssembly.Module, refusal?: string) => WebAssembly.Module} */
  const compiled = (answer, api, module, refusal) => {
    note("compile", { sha256: String.fromCharCode(...answer.subarray(0, DIGEST_LENGTH)), api, thread, refusal });
    compiledHere.add(module);
    return module;
  };

  /** @type {(bytes: Uint8Array<ArrayBuffer>, options: unknown, api: string) => WebAssembly.Module} */
  const instrumentedAtOnce = (bytes, options, api) => {
    const build = (/** @type {unknown} */ bytes) => Reflect.construct(Module, [bytes, options]);
    // A page may only wait for text, and in this character set each character is one byte.
    const text = askNow(`${config.endpoint}instrument`, new Blob([bytes]), "x-user-defined");
    const answer = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) answer[i] = text.charCodeAt(i);
    try {
      return compiled(answer, api, build(answer.length > DIGEST_LENGTH ? answer.subarray(DIGEST_LENGTH) : bytes));
    } catch (error) {
      return compiled(answer, api, build(bytes), `${error}`);
    }
  };
  /** @type {(bytes: Uint8Array<ArrayBuffer>, options: unknown, api: string) => Promise<WebAssembly.Module>} */
  const instrumented = async (bytes, options, api) => {
    const build = (/** @type {unknown} */ bytes) => Reflect.apply(compile, WebAssembly, [bytes, options]);
    const answer = new Uint8Array(await arrayBuffer.call(await ask("instrument", new Blob([bytes]))));
    try {
      return compiled(answer, api, await build(answer.length > DIGEST_LENGTH ? answer.subarray(DIGEST_LENGTH) : bytes));
    } catch (error) {
      return compiled(answer, api, await build(bytes), `${error}`);
    }
  };
  /** @type {(source: unknown, options: unknown, api: string) => any} */
  const compileBytes = (source, options, api) => {
    const bytes = evidence.unseen(() => withCode(source));
    if (!bytes) return undefined;
    const follow = evidence.compiling(bytes);
    return api === "Module" ? follow(instrumentedAtOnce(bytes, options, api)) : instrumented(bytes, options, api).then(follow);
  };
  hookWebAssembly({
    compile(source, options, api) {
      if (!api.endsWith("Streaming")) return compileBytes(source, options, api);
      // The engine has its own errors for any other response.
      if (!source?.ok || source.headers.get("content-type") !== "application/wasm") return undefined;
      const compileBody = (/** @type {unknown} */ body) =>
        compileBytes(body, options, api) ?? Reflect.apply(compile, WebAssembly, [body, options]);
      return Promise.resolve(evidence.bodyOf(source) ?? arrayBuffer.call(source)).then(compileBody);
    },
  });

  // Who asks for which file.

  /**
   * Gives the path and the query, if the request is for the site.
   * @type {(by: string, target: any) => string | undefined}
   */
  const noteRequest = (by, target) => {
    const url = URL.parse(target?.url ?? target, inWorker ? location.href : document.baseURI);
    if (url?.protocol !== "http:" || url.origin !== origin || url.href.startsWith(config.endpoint)) return undefined;
    note("request", { url: url.pathname + url.search, by, thread });
    return url.pathname + url.search;
  };
  wrap(globalThis, "fetch", (call, args) => {
    const url = noteRequest("fetch", args[0]);
    return url ? evidence.fetching(url, args, call(...args)) : call(...args);
  });
  wrap(XMLHttpRequest.prototype, "open", (call, args) => {
    noteRequest("xhr", args[1]);
    return call(...args);
  });

  // The workers.

  /** @type {Map<string, string>} */
  const copies = new Map();
  const blobOf = (/** @type {string} */ code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  /**
   * The URL of a script that loads this one and then the worker's own.
   * @type {(url: URL, module: boolean) => string}
   */
  const withRecorder = (url, module) => {
    if (url.protocol === "http:") {
      // The server adds this script, so that the worker keeps its `location`.
      note("worker", { url: url.pathname + url.search, module });
      return url.href;
    }
    // The page may revoke its URL as soon as the worker is made, so the script is copied.
    const text = askNow(url.href);
    const scripts = [`${config.endpoint}recorder.js`, blobOf(text)].map((url) => JSON.stringify(url));
    const wrapper = blobOf(module ? `import ${scripts[0]}; import ${scripts[1]};` : `importScripts(${scripts});`);
    if (!inWorker && blobTexts.has(text)) note("blob", { url: wrapper, text, page: location.href });
    return wrapper;
  };
  /** The loader of an optimized site can add itself to a script that a page makes into a Blob from strings. */
  const blobTexts = new Set();
  wrap(globalThis, "Blob", (construct, args) => {
    const text = Array.isArray(args[0]) && args[0].every((part) => typeof part === "string") ? args[0].join("") : "";
    if (text.includes("WebAssembly")) blobTexts.add(text);
    return construct(...args);
  });
  for (const name of ["Worker", "SharedWorker"]) {
    wrap(globalThis, name, (construct, [script, options]) => {
      const [url, module] = [absolute(script), options?.type === "module"];
      // A shared worker is found again by its URL, so that must be the same each time.
      const key = `${module} ${url}`;
      if (/^(http|blob|data):$/.test(url.protocol) && !copies.has(key)) copies.set(key, withRecorder(url, module));
      return construct(copies.get(key) ?? script, options);
    });
  }
}
