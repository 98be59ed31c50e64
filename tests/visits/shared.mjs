// The modules, scripts and steps that several cases have.
//
// A script here is text that a case pastes into its own. `optimize` judges a site by what each of its scripts holds and
// keeps alive, so a file of helpers that pages imported would change what is tested.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

const TOOLS = process.env.HINTS_TOOLS ?? join(import.meta.dirname, "../../target/tools");
const assemble = (tool, args, input) => execFileSync(join(TOOLS, "wabt/bin", tool), ["-", ...args], { input });

/** Assembles a module. */
export const wasm = (text) =>
  assemble("wat2wasm", ["--debug-names", "--enable-exceptions", "--enable-annotations", "--output=-"], text);

/** Assembles a module with the types of the GC proposal, which wabt lacks. */
export const gcWasm = (text) =>
  assemble("wasm-as", ["-g", "--enable-gc", "--enable-reference-types", "--enable-tail-call", "--output=-"], text);

/** The fields of the usual module. Recordings call `hot`, and only the later steps of a visit call `cold`. */
export const appFields = (release = 1) => `
  (memory (export "memory") 1)
  (table (export "table") 2 funcref)
  (elem (i32.const 0) $hot $cold)
  (data (i32.const 0) "\\0${release}")
  (func $hot (export "hot") (result i32) (i32.add (i32.load8_u (i32.const 0)) (i32.const 10)))
  (func $cold (export "cold") (result i32) (i32.add (call $hot) (i32.const ${100 * release})))`;

/** `hot` gives 11, and `cold` 111. */
export const APP = wasm(`(module ${appFields()})`);

/** `hot` gives 12, and `cold` 212. */
export const NEXT_APP = wasm(`(module ${appFields(2)})`);

/**
 * A module that links only with glue that has this import. `hot` adds `amount` to it, and `cold` 100 more.
 * The code of both depends on `amount`, so that two releases share no part.
 */
export const importing = (name, amount) =>
  wasm(`(module
    (import "env" "${name}" (func $base (result i32)))
    (func $hot (export "hot") (result i32) (i32.add (call $base) (i32.const ${amount})))
    (func $cold (export "cold") (result i32) (i32.sub (i32.add (call $hot) (i32.const ${100 + amount})) (i32.const ${amount}))))`);

export const integrity = (content) => `sha256-${hash("sha256", content, "base64")}`;

/** A page with an inline module script. */
export const page = (script, attributes = "") => `<!doctype html><html><head><meta charset="utf-8"></head><body>
<script ${attributes}type="module">${script}
</script></body></html>`;

/** A page with only these tags in its head. */
export const pageWith = (tags) => `<!doctype html><html><head><meta charset="utf-8">${tags}</head><body></body></html>`;

export const MAIN_TAG = `<script type="module" src="main.js"></script>`;

/** Defines `bytes`, `module` and the exports, `app`. The first two stay alive only if a closure names them. */
export const fromBytes = (url = "app.wasm") => `
  const bytes = await (await fetch("${url}")).arrayBuffer();
  const { module, instance } = await WebAssembly.instantiate(bytes);
  const app = instance.exports;`;

/** Defines only the exports, `app`. */
export const FROM_STREAM = `
  const app = (await WebAssembly.instantiateStreaming(fetch("app.wasm"))).instance.exports;`;

/** Ends a script that has `app`: the first result is from `hot`, and the later one from `cold`. */
export const HOT_THEN_COLD = `
  window.later = async () => app.cold();
  window.ready = app.hot();`;

export const USUAL_SCRIPT = fromBytes() + HOT_THEN_COLD;
export const USUAL_SITE = { "index.html": page(USUAL_SCRIPT), "app.wasm": APP };

/** The same with no inline script. */
export const SITE_WITH_MAIN = { "index.html": pageWith(MAIN_TAG), "main.js": USUAL_SCRIPT, "app.wasm": APP };

/** Defines `ask`, which posts a message to a worker or a port and gives the answer. */
export const ASK = `
  const ask = (to, message) => new Promise((resolve) => {
    to.onmessage = ({ data }) => resolve(data);
    to.onerror = (event) => resolve("worker error: " + event.message);
    to.postMessage(message);
    setTimeout(resolve, 15000, "no answer");
  });`;

/** A script that has one worker call `hot`, and later another call `cold`. The expression makes a worker. */
export const askWorkers = (newWorker = `new Worker("w.js")`) => `
  ${ASK}
  window.later = async () => ask(${newWorker}, "cold");
  window.ready = await ask(${newWorker}, "hot");`;

/** A worker that loads the module, and calls the export that a message names. */
export const WORKER = `
  const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
  onmessage = async ({ data }) => postMessage((await loading).instance.exports[data]());`;

/** A site whose page keeps one worker, which calls `hot` and later `cold`. */
export const SITE_WITH_ONE_WORKER = {
  "index.html": page(`
    ${ASK}
    const worker = new Worker("w.js");
    window.later = () => ask(worker, "cold");
    window.ready = await ask(worker, "hot");`),
  "w.js": WORKER,
  "app.wasm": APP,
};

/** Defines `runCold`, which takes bytes or a Module, and gives the result of `cold` or the error. */
export const RUN_COLD = `
  async function runCold(source) {
    try {
      const made = await WebAssembly.instantiate(source);
      return (made.instance ?? made).exports.cold();
    } catch (error) {
      return error.name + ": " + error.message;
    }
  }`;

/** A worker that fetches no module of its own, and runs the `payload` of a message. */
export const RECEIVING_WORKER = `
  ${RUN_COLD}
  onmessage = async ({ data }) => {
    let payload = data.payload ?? data.get("payload");
    if (typeof payload === "string") payload = await (await fetch(payload)).blob();
    if (payload instanceof Blob) payload = await payload.arrayBuffer();
    postMessage(await runCold(payload));
  };`;

/** The script of a frame that runs what it is sent. */
export const RECEIVING_FRAME = `
  ${RUN_COLD}
  onmessage = async ({ data }) => parent.postMessage(await runCold(data), "*");`;

/** A page that later posts its bytes to a new frame with these properties. */
export const pagePostingToFrame = (properties) =>
  page(`
    ${fromBytes()}
    window.later = async () => {
      const frame = document.createElement("iframe");
      Object.assign(frame, ${JSON.stringify(properties).replaceAll("</", "<\\/")});
      await new Promise((resolve) => {
        frame.onload = resolve;
        document.body.append(frame);
      });
      return new Promise((resolve) => {
        onmessage = ({ data }) => resolve(data);
        frame.contentWindow.postMessage(bytes, "*");
      });
    };
    window.ready = app.hot();`);

/** An audio worklet that runs the bytes or the Module in a message, or else the `payload` of its options. */
const PROCESSOR = `
  registerProcessor("runner", class extends AudioWorkletProcessor {
    constructor({ processorOptions }) {
      super();
      this.port.onmessage = ({ data }) => this.run(data ?? processorOptions.payload);
      this.port.onmessageerror = () => this.port.postMessage("the message was refused");
    }
    run(source) {
      try {
        const module = source instanceof WebAssembly.Module ? source : new WebAssembly.Module(source);
        this.port.postMessage(new WebAssembly.Instance(module).exports.cold());
      } catch (error) {
        this.port.postMessage(error.name + ": " + error.message);
      }
    }
    process() {
      return true;
    }
  });`;

/** A site that later starts that worklet, with these expressions for its options and its message. */
export const siteWithWorklet = ({ options = "{}", message = "null" }) => ({
  "index.html": page(`
    ${fromBytes()}
    window.later = async () => {
      ${ASK}
      const audio = new AudioContext();
      await audio.audioWorklet.addModule("processor.js");
      return ask(new AudioWorkletNode(audio, "runner", ${options}).port, ${message});
    };
    window.ready = app.hot();`),
  "processor.js": PROCESSOR,
  "app.wasm": APP,
});

/** Defines `busy`, which calls `cold` until the loader has handed the instance over to the whole code. */
export const BUSY = `
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  async function busy() {
    for (const start = performance.now(); performance.now() - start < 5600; await pause(0)) {
      for (const round = performance.now(); performance.now() - round < 200; ) app.cold();
    }
    await pause(1200);
  }`;

/** Defines `attempt`, which gives the result of a function or what it threw. */
export const ATTEMPT = `
  function attempt(action) {
    try {
      return action();
    } catch (thrown) {
      return thrown instanceof WebAssembly.Exception ? "wasm exception" : thrown.name + ": " + thrown.message;
    }
  }`;

/** A `wait` for the host. The delay stands for some megabytes on a real link. */
export const slowRest = (ms) => (path) => path.includes(".rest-") && sleep(ms);

/** A `cache` for the host: the page is asked for again, and any other file is good for an hour. */
export const allButThePage = (path) => (path === "/" ? "no-cache" : "max-age=3600");

/** An `agrees` for a visit that may end with either release, but with no mix of them. */
export const oneOf = (...values) => (value) => values.some((it) => JSON.stringify(it) === JSON.stringify(value));

/** Visits, leaves, deploys this folder or else the next release, and visits again. */
export async function returnAfterDeploy({ open, leave, later, host }, folder) {
  const first = await open();
  await host.quiet(500);
  await leave();
  host.deploy(folder);
  return [first, await open(), await later()];
}

const pairedGlue = (release) => `
  const imports = { env: { base${release}: () => ${release} } };
  const { instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"), imports);
  window.later = instance.exports.cold;
  window.ready = instance.exports.hot();`;

/** This is most of a case. Its files keep their names and are cached, and each glue fits only its own module. */
export const CACHED_PAIRS = {
  site: {
    "index.html": `<!doctype html><meta charset="utf-8"><script type="module" src="glue.js"></script>`,
    "glue.js": pairedGlue(1),
    "app.wasm": importing("base1", 10),
  },
  next: { "glue.js": pairedGlue(2), "app.wasm": importing("base2", 20) },
  host: { cache: allButThePage },
  gives: [11, 11, 111],
  agrees: oneOf([11, 11, 111], [11, 22, 122]),
};

/** Gives most of a case. `setUp` defines `load`, which gives any stored bytes, and `save` is a statement. */
export const storing = ({ setUp, save }) => ({
  site: {
    "index.html": page(`
      try {
        ${setUp}
        let bytes = await load();
        const isNew = !bytes;
        bytes ??= await (await fetch("app.wasm")).arrayBuffer();
        const app = (await WebAssembly.instantiate(bytes)).instance.exports;
        window.later = async () => {
          if (isNew) ${save}
          return app.cold();
        };
        window.ready = app.hot();
      } catch (error) {
        window.later = () => 0;
        window.ready = error.name + ": " + error.message;
      }`),
    "app.wasm": APP,
  },
  next: { "app.wasm": NEXT_APP },
  async steps({ open, later, host }) {
    const results = [];
    for (const folder of [host.releases.site, host.releases.next, host.plain.site]) {
      host.deploy(folder);
      results.push(await open(), await later());
    }
    return results;
  },
  gives: [11, 111, 11, 111, 11, 111],
});

/** The `setUp` of such a case for Cache Storage. */
export const OPEN_CACHE = `
  const cache = await caches.open("modules");
  const load = async () => (await cache.match("app.wasm"))?.arrayBuffer();`;

/** A page whose `later("install")` installs `sw.js` and gives its state, and whose `later()` calls `cold`. */
export const INSTALLING_PAGE = page(`
  ${fromBytes()}
  window.later = async (step) => {
    if (step !== "install") return app.cold();
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    await navigator.serviceWorker.register("sw.js");
    const registration = await navigator.serviceWorker.getRegistration();
    await registration.update().catch(() => {});
    const isUnderWay = () =>
      registration.installing || registration.waiting || registration.active?.state === "activating";
    for (let tries = 0; tries < 200 && isUnderWay(); tries++) await pause(50);
    await pause(200);
    return registration.active?.state ?? "not installed";
  };
  window.ready = app.hot();`);

/** Gives most of a case. As with Workbox, an entry of the list is fetched again only when its revision changes. */
export const precaching = (pageRevision = "a") => ({
  site: {
    "index.html": INSTALLING_PAGE,
    "sw.js": `
      const list = { "index.html": "${pageRevision}", "app.wasm": "b" };
      const key = (path) => path + "?rev=" + list[path];
      async function fill() {
        const cache = await caches.open("files");
        for (const path in list) {
          if (await cache.match(key(path))) continue;
          const integrity = list[path].startsWith("sha") ? list[path] : "";
          await cache.put(key(path), await fetch(path, { cache: "reload", integrity }));
        }
        await skipWaiting();
      }
      oninstall = (event) => event.waitUntil(fill());
      onfetch = (event) => {
        const path = new URL(event.request.url).pathname.slice(1) || "index.html";
        if (path in list) event.respondWith(caches.match(key(path)));
      };`,
    "app.wasm": APP,
  },
  async steps({ open, later, host }) {
    await open();
    const state = await later("install");
    host.offline = true;
    return [state, await open(), await later()];
  },
  gives: ["activated", 11, 111],
});

/** The script of a widget that another page can import. */
export const WIDGET = `
  const app = (await WebAssembly.instantiateStreaming(fetch(new URL("app.wasm", import.meta.url)))).instance.exports;
  export const run = () => [app.hot(), app.cold()];
  window.ready = app.hot();`;

/** Serves the two releases under `/site/` and `/next/`, and runs both widgets in a page that has both loaders' tags. */
export async function runTwoWidgets({ goTo, evaluate, host }) {
  const tags = Object.entries(host.releases).map(([name, folder]) => {
    const html = fs.readFileSync(join(folder, "index.html"), "utf8");
    const [, rest] = html.match(/<script src="[^"]*(hints-loader[^>]*><\/script>)/) ?? [];
    return rest ? `<script src="/${name}/${rest}` : "";
  });
  host.route = (path) => {
    const [, name, ...rest] = path.split("/");
    return host.releases[name] && join(host.releases[name], ...rest);
  };
  host.edit = (file) => (file.endsWith(".html") ? `<!doctype html>${tags.join("")}` : undefined);
  await goTo("/");
  const run = (name) => evaluate(`import("${host.origin}/${name}/main.js").then((widget) => widget.run(), String)`);
  return [await run("site"), await run("next")];
}

/** Holds back the rest of the code, takes the network away for 2 s, and calls `cold` at the start of that time. */
export async function callDuringOutage({ open, later, host }) {
  const outage = Promise.withResolvers();
  host.wait = (path) => path.includes(".rest-") && outage.promise;
  const first = await open();
  host.offline = true;
  outage.resolve();
  setTimeout(() => (host.offline = false), 2000);
  return [first, await later()];
}

/** Defines `callWithMessagesDue`, which calls `cold`, and gives its result and the handlers that ran inside it. */
export const CALL_WITH_MESSAGES_DUE = `
  async function callWithMessagesDue(app) {
    const { port1, port2 } = new MessageChannel();
    const [speaker, listener] = [new BroadcastChannel("news"), new BroadcastChannel("news")];
    const ranInside = [];
    let isInside = false;
    const handled = [port2, listener].map((target) => new Promise((resolve) => {
      target.onmessage = () => resolve(isInside && ranInside.push(target.constructor.name));
    }));
    await new Promise((resolve) => setTimeout(resolve, 100));
    port1.postMessage(0);
    speaker.postMessage(0);
    isInside = true;
    const result = app.cold();
    isInside = false;
    await Promise.all(handled);
    return { result, ranInside };
  }`;

/** A site that is built as Unity's Decompression Fallback does it. Its loader takes the module packed or not. */
export const UNPACKING_SITE = {
  "index.html": pageWith(`<script src="app.loader.js"></script><script>createUnityInstance()</script>`),
  "app.loader.js": `
    async function createUnityInstance() {
      let bytes = new Uint8Array(await (await fetch("app.wasm.unityweb")).arrayBuffer());
      if (bytes[0] === 31) {
        bytes = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
      }
      const app = (await WebAssembly.instantiate(bytes)).instance.exports;
      ${HOT_THEN_COLD}
    }`,
  "app.wasm.unityweb": gzipSync(APP),
};

/** The properties of a host that compresses modules as it sends them. */
export const compressingWasm = {
  edit: (file, bytes) => (file.endsWith(".wasm") ? gzipSync(bytes) : undefined),
  more: (path) => (path.endsWith(".wasm") ? { "content-encoding": "gzip" } : undefined),
};
