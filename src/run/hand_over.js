// Counters are in shared memory, so a worker can hand them to its page as soon as it has them.
// The page can then read them while the worker is busy or waiting, and after it has ended.

/** @type {typeof globalThis.handOverToPage} */
// oxlint-disable-next-line no-unused-vars -- the script that follows this one calls it
function handOverToPage(keep) {
  const KEY = "hints.recording";
  const toParent = "DedicatedWorkerGlobalScope" in globalThis ? postMessage.bind(globalThis) : undefined;
  /** @param {Recording} recording */
  const handOver = (recording) => {
    try {
      if (toParent) return void Reflect.apply(toParent, undefined, [{ [KEY]: recording }]);
    } catch {
      // Shared memory may be posted only in an isolated site, or where the browser was started with a flag for that.
    }
    keep(recording);
  };
  wrap(globalThis, "Worker", (construct, args) => {
    const worker = /** @type {Worker} */ (construct(...args));
    // This is the first listener, so the site's own never see the message.
    worker.addEventListener("message", (event) => {
      if (!event.data?.[KEY]) return;
      event.stopImmediatePropagation();
      handOver(event.data[KEY]);
    }, true);
    return worker;
  });
  return handOver;
}
