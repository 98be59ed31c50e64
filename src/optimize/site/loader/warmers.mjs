// Has workers compile a module's functions before their first call.

import { config } from "./given.mjs";
import { Worker, inSite, post, tag } from "./base.mjs";

const MAX_WARMERS = 4;

// A worker that is made from a Blob has the page's policy, and gets the configuration as it is now.
if (tag && "noWorkers" in tag.dataset) config.modules.forEach((module) => (module.warm = false));

/**
 * Starts the workers, if they are wanted. The result hands them the module and resolves when they are done, or ends them.
 * @type {(areWanted: boolean) => (module?: WebAssembly.Module) => Promise<unknown>}
 */
export const startWarmers = (areWanted) => {
  const shares = areWanted ? Math.min(Math.max(navigator.hardwareConcurrency - 1, 1), MAX_WARMERS) : 0;
  /** @type {Worker[]} */
  const workers = [];
  try {
    while (workers.length < shares) workers.push(new Worker(inSite(`hints-warm-up.${config.id}.js`)));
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
