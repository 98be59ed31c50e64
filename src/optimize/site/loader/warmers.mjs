// Has workers compile a module's functions before their first call.

import { isChromium, post } from "./base.mjs";

const MAX_WARMERS = 4;

/**
 * A page cannot ask for its own policy, but a host sends the same with each file. Even a refused worker is reported.
 * @param {Response} reply
 */
const allowsWorkers = (reply) => {
  const policy = `${reply.headers.get("content-security-policy")}`;
  const sources = ["worker", "child", "script", "default"].map((kind) => policy.match(`${kind}-src [^;]*`)).find((found) => found);
  return !/trusted/.test(policy) && (!sources || /'self'/.test(sources[0]));
};

/**
 * Starts the workers for a build, if there is one, when the reply for a part has come. The result hands them the module
 * and resolves when they are done. With no module, it ends them.
 * @type {(build: import("./builds.mjs").Build | false, reply: Response) => (module?: WebAssembly.Module) => Promise<unknown>}
 */
export const startWarmers = (build, reply) => {
  const script = isChromium && allowsWorkers(reply) && build && build.warmUp && new URL(build.warmUp, build.url);
  const shares = Math.min(navigator.hardwareConcurrency - 1, MAX_WARMERS) || 1;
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
