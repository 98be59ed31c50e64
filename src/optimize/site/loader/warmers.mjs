// Has workers compile a module's functions before their first call.

import { Worker, isChromium, post } from "./base.mjs";

const MAX_WARMERS = 4;

/**
 * Starts the workers for a build, if there is one. The result hands them the module and resolves when they are done.
 * With no module, it ends them.
 * @type {(build: import("./builds.mjs").Build | false) => (module?: WebAssembly.Module) => Promise<unknown>}
 */
export const startWarmers = (build) => {
  const script = isChromium && build && build.warmUp && new URL(build.warmUp, build.url);
  const shares = Math.min(Math.max(navigator.hardwareConcurrency - 1, 1), MAX_WARMERS);
  /** @type {Worker[]} */
  const workers = [];
  try {
    if (script) while (workers.length < shares) workers.push(new Worker(script));
  } catch {
    // The module runs just as well without a warm-up.
  }
  const ends = workers.map((worker) => new Promise((resolve) => {
    worker.onmessage = worker.onerror = (/** @type {Event} */ event) => resolve(event.preventDefault());
  }));
  return (module) => {
    workers.forEach((worker, share) => (module ? post.call(worker, { module, share, shares }) : worker.terminate()));
    return Promise.all(ends);
  };
};
