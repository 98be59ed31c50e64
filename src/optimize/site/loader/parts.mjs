// Downloads and compiles the parts of each module, in the order of need.

import { config } from "./given.mjs";
import { Module, compile, compileStreaming, document, fetch, ignore, inSite, leadsTo, root, tag } from "./base.mjs";
import { startWarmers } from "./warmers.mjs";

/**
 * @typedef {import("./given.mjs").Part & { module?: WebAssembly.Module, compiling?: Promise<WebAssembly.Module> }} Part
 * @typedef {object} Progress What this thread has of a module.
 * @property {Promise<Response | undefined>} [response] An unread copy of the first part, once all is there to start it.
 * @property {WebAssembly.Module} [module] The first part.
 * @property {Part[]} later It is empty until the first part has been seen.
 * @property {Part | null} [whole]
 * @property {boolean} [verify] Whether the glue asked for integrity.
 * @typedef {import("./given.mjs").Split & Progress} Served
 */

const ATTEMPTS = 3;
/** HTTP/1.1 has six connections, and a blocked page frees none. So some stay free for a call that waits for its part. */
const LANES = 4;
/** The rest of the code waits no longer for a page's other files, which this visit may never ask for. */
const PATIENCE_MS = 5000;
/** A worker leaves the processor to its first task for so long, if it has no download to start. */
const FIRST_TASK_MS = 2000;

/** @type {Served[]} */
export const modules = config.modules.map((split) => ({ ...split, later: [] }));

/** @param {unknown} module */
export const servedAs = (module) => {
  const [section] = module instanceof Module ? Module.customSections(module, "hints.parts") : [];
  const text = new TextDecoder().decode(section);
  const served = modules.find(({ mark }) => text.endsWith(mark));
  if (served?.later.length === 0) Object.assign(served, JSON.parse(text.slice(0, -served.mark.length)));
  return served;
};

/** @param {any} response */
export const firstPartIn = (response) => modules.find(({ first }) => leadsTo(response?.url, first.path));

/** @type {Map<string, Promise<Response>>} */
const downloads = new Map();
/** @type {(part: Part, options?: RequestInit) => Promise<Response>} */
export const download = (part, options) => {
  const response = (!options && downloads.get(part.path)) || fetch(inSite(part.path), options);
  downloads.set(part.path, response);
  response.catch(ignore);
  return response;
};

/**
 * Resolves a round trip before a download ends, so that the next one neither slows it nor leaves the link idle.
 * Only decompressed bytes can be counted, so the estimate is trusted only near the end.
 * @param {Part} part
 */
const nearlyDone = async (part) => {
  const asked = performance.now();
  const reader = /** @type {ReadableStream} */ ((await download(part)).clone().body).getReader();
  const answered = performance.now();
  for (let read = 0, chunk; (chunk = (await reader.read()).value); ) {
    read += chunk.length;
    const remaining = (part.bytes / read - 1) * (performance.now() - answered);
    if (read > part.bytes * 0.8 && remaining < answered - asked) break;
  }
  reader.cancel().catch(ignore);
};

/** @param {number} ms */
const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** @param {number} status */
const expectOk = (status) => {
  if (status !== 200) throw new Error(`the server answered ${status}`);
};

/** @param {Response} response */
export const compiled = async (response) => {
  expectOk(response.status);
  // A browser keeps compiled code for the next visit only if it was streamed.
  const canStream = response.headers.get("content-type") === "application/wasm";
  return canStream ? compileStreaming(response) : compile(await response.arrayBuffer());
};

/** @type {(part: Part, cause: any) => Error} */
const failure = (part, cause) => new Error(`hints: cannot load ${inSite(part.path)}: ${cause.message}`, { cause });

/** @type {(served: Served, part: Part) => Promise<WebAssembly.Module>} */
export const laterPart = (served, part) =>
  (part.compiling ??= (async () => {
    /** @type {RequestInit | undefined} */
    let options = served.verify ? { integrity: part.integrity } : undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        return (part.module ??= await compiled(await download(part, options)));
      } catch (cause) {
        if (attempt === ATTEMPTS) {
          delete part.compiling;
          throw failure(part, cause);
        }
        options = { ...options, cache: "reload" };
        await sleep(100 * attempt);
      }
    }
  })());

/**
 * The same for code that cannot wait. Its request joins the download that is under way, if the reply may be cached.
 * @type {(part: Part) => WebAssembly.Module}
 */
export const laterPartAtOnce = (part) => {
  for (let attempt = 1; !part.module; attempt++) {
    try {
      const request = new XMLHttpRequest();
      // The query gets round a bad reply in the cache.
      request.open("GET", inSite(part.path) + (attempt > 1 ? `?${attempt}` : ""), false);
      // A page's own thread may wait only for text. This encoding has a character for each byte.
      if (document) request.overrideMimeType("text/plain; charset=x-user-defined");
      else request.responseType = "arraybuffer";
      request.send();
      expectOk(request.status);
      part.module = new Module(document ? bytesOf(request.response) : request.response);
    } catch (cause) {
      if (attempt === ATTEMPTS) throw failure(part, cause);
    }
  }
  return part.module;
};

/** @param {string} text */
const bytesOf = (text) => {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
};

/** Resolves when the link is about to be free. */
let link = Promise.resolve();

/**
 * Gets all that a module needs to start. If it cannot, it gives nothing, and the glue gets the original.
 * @param {Served} served
 */
export const prepare = (served) =>
  (served.response ??= (async () => {
    const turn = link;
    for (const part of [served.first, served.data]) {
      if (part && config.early) link = link.then(() => nearlyDone(part)).catch(ignore);
    }
    // V8 shares code within a process, so a page that starts early has warmed the module for its workers too.
    const warm = startWarmers(served.warm && (!!tag || !config.early));
    try {
      await turn;
      const response = await download(served.first);
      const copy = response.clone();
      const module = await compiled(response);
      if (servedAs(module) !== served) throw new Error("it is another module");
      warm(module);
      if (served.data) await laterPart(served, served.later[0]);
      served.module = module;
      return copy;
    } catch (cause) {
      warm(undefined);
      console.warn(`${failure(served.first, cause).message}; loading the original`);
      return undefined;
    }
  })());

const page = config.pages[+(tag?.dataset.page ?? -1)];

/** Resolves when the page has the other large files that its first result needs. */
const othersDone = new Promise((resolve) => {
  let paths = page?.others ?? [];
  if (paths.length === 0) return resolve(0);
  setTimeout(resolve, PATIENCE_MS);
  new PerformanceObserver((list, observer) => {
    paths = paths.filter((path) => !list.getEntries().some(({ name }) => leadsTo(name, path)));
    if (paths.length === 0) resolve(observer.disconnect());
  }).observe({ type: "resource", buffered: true });
});

/**
 * A reply that the server has only confirmed counts as 300 bytes.
 * @param {string} url
 */
const wasCached = (url) => /** @type {any} */ (performance.getEntriesByName(url)[0])?.transferSize <= 300;

/** @type {Promise<unknown>[]} */
const lanes = Array(LANES).fill(Promise.resolve());
/**
 * Runs a download in the background, after those that came before it in its lane.
 * @type {<T>(job: () => Promise<T>) => Promise<T>}
 */
export const inLane = (job) => {
  const done = /** @type {Promise<unknown>} */ (lanes.shift()).then(job);
  lanes.push(done.catch(ignore));
  return done;
};

/** @param {Served} served */
const restOf = (served) => served.later.slice(served.data ? 1 : 0);

/**
 * Gets the code that a new instance lacks, in the background.
 * @param {Served} served
 */
export const fetchRest = async (served) => {
  await (!document && wasCached(inSite(served.first.path)) ? sleep(FIRST_TASK_MS) : othersDone);
  for (const part of restOf(served)) inLane(() => laterPart(served, part));
};

// The early start. A worker that asks for a part later gets it from the browser's cache.
// A visitor who had this very page and its loader has the parts too, and to read them twice would only cost time.
const wanted = (page && ![root, location.href].every(wasCached) ? page.modules : []).map((index) => modules[index]);
wanted.forEach(prepare);
Promise.all([link, othersDone]).then(async () => {
  const startRest = (/** @type {number} */ count) => wanted.flatMap(restOf).slice(0, count).forEach((part) => download(part));
  // One part keeps the link busy. More at once would take most of it from the last needed bytes.
  startRest(1);
  await Promise.all(wanted.map(prepare));
  startRest(LANES);
});
