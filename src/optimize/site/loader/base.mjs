// What this thread can do, and the engine's own functions from before any hook. `build.mjs` has each global name mean
// what `globalThis` had at the loader's start, so `fetch` is the one from before the hook too.

export const scope = /** @type {any} */ (globalThis);
export const { Module, Instance, compile, compileStreaming, instantiate } = /** @type {any} */ (WebAssembly);

/**
 * The builds by their marks, and a `postMessage` with no hook. A loader at the head of a script shares them with the one
 * in the page's tag, and so takes over what that has begun.
 * @type {[Map<string, import("./builds.mjs").Build>, Function]}
 */
export const [builds, post] = (scope[Symbol.for(LOADER_ID)] ??= [new Map(), Worker?.prototype.postMessage]);
export const isPage = CARRIER === "tag" || !!document;
export const ignore = () => {};

/** Only there does a warm-up gain. */
export const isChromium = /Chrom/.test(navigator.userAgent);

/**
 * Whether a call may wait for a part. Firefox would run a page's other scripts meanwhile. A policy may forbid the wait,
 * and in a frame only Chromium says so beforehand.
 */
export const canWait =
  !isPage || (!scope.InternalError && (/** @type {any} */ (document).featurePolicy?.allowsFeature("sync-xhr") ?? top === scope));

/** Whether a service worker answers this thread's requests. It may have the original, and knows of no part. */
export const isControlled = () => {
  try {
    return !!navigator.serviceWorker?.controller;
  } catch {
    // A sandboxed frame may not ask.
    return false;
  }
};

/** @type {() => PerformanceResourceTiming[]} */
export const resources = () => /** @type {any} */ (performance).getEntriesByType("resource");

/** @param {unknown} url */
export const timingOf = (url) => resources().findLast(({ name }) => name === `${url}`);

/**
 * A reply that brought no body over the network counts as 300 bytes at most.
 * @param {any} timing
 */
export const isFromCache = (timing) => timing?.transferSize <= 300;

/**
 * A host or a service worker with a fallback page sends that for a file which it lacks.
 * @param {any} reply
 */
export const isUsable = (reply) => reply?.ok && !/html/.test(reply.headers.get("content-type"));

/** The longest pause between two tries in the background, and the longest wait for anything that the loader can do without. */
export const PATIENCE_MS = 5000;
export const POLL_MS = 20;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** @type {(condition: unknown, complaint?: string) => asserts condition} */
export const expect = (condition, complaint) => {
  if (!condition) throw new Error(complaint);
};
