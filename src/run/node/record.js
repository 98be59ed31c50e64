// Runs before the program, in each of its processes and workers. Under --jitless, Node has no WebAssembly.
if (typeof WebAssembly === "object") {
  const fs = require("node:fs");
  const path = require("node:path");
  const threads = require("node:worker_threads");
  const file = (/** @type {string} */ name) => path.join(config.folder, name);

  // Workers hand over their counters, which are shared, since they may be ended without notice.
  const channel = () => new threads.BroadcastChannel(config.layout.name);
  /** @param {Recording} recording */
  let keep = (recording) => {
    const toMain = channel();
    toMain.postMessage(recording);
    toMain.close();
  };

  if (threads.isMainThread) {
    /** @type {Recording[]} */
    const recordings = [];
    if (fs.existsSync(__filename)) fs.writeFileSync(file("started"), "");
    const name = file(`${process.pid}-${process.hrtime.bigint()}`);
    keep = (recording) => {
      // This file tells `hints` to wait for a process that outlives the one that it started.
      if (recordings.push(recording) === 1) fs.writeFileSync(`${name}.running`, "");
    };
    const fromWorkers = channel();
    fromWorkers.onmessage = (/** @type {any} */ event) => keep(event.data);
    fromWorkers.unref();

    const save = () => {
      const port = /** @type {any} */ (fromWorkers);
      for (let event; (event = threads.receiveMessageOnPort(port)); ) keep(event.message);
      if (recordings.length === 0 || !fs.existsSync(__filename)) return;
      fs.writeFileSync(`${name}.running`, recordings.map((recording) => toProfile(recording)).join(""));
      fs.renameSync(`${name}.running`, `${name}.profile`);
    };
    process.on("exit", save);
    for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) {
      const onSignal = () => {
        // While this listens, the same signal sent twice cannot cut the saving short.
        save();
        process.off(signal, onSignal);
        if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
      };
      process.prependListener(signal, onSignal);
    }
  }

  watchInstances(
    (name) => (name === config.layout.name ? config.layout : undefined),
    (recording) => keep(recording),
  );
  swapModule([file("module.wasm")], (compile) => {
    // The counters need a second memory, which an older Node refuses.
    const isTooOld = parseInt(process.versions.node) < 22;
    if (isTooOld) fs.writeFileSync(file("too-old"), process.versions.node);
    return compile(fs.readFileSync(file(isTooOld ? "module.wasm" : "instrumented.wasm")));
  });
}
