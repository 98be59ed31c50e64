// Does one thing with each module, in a page or in a worker. The test writes each `WAY.wasm`.
const kept = [];
const bytesOf = async (way) => (await fetch(`${way}.wasm`)).arrayBuffer();

const ways = {
  streamed: async () => (await WebAssembly.instantiateStreaming(fetch("streamed.wasm?v=1"))).instance,
  dying: async () => (await WebAssembly.instantiate(await bytesOf("dying"))).instance,
  async bytes() {
    kept.push(await bytesOf("bytes"));
    return (await WebAssembly.instantiate(kept.at(-1))).instance;
  },
  async module() {
    kept.push(await WebAssembly.compileStreaming(fetch("module.wasm")));
    return WebAssembly.instantiate(kept.at(-1));
  },
  async stored() {
    const reply = await fetch("stored.wasm");
    await (await caches.open("modules")).put("stored.wasm", reply.clone());
    return (await WebAssembly.instantiateStreaming(reply)).instance;
  },
};

// A site holds on to its instances, and that must not count as keeping their modules.
(async () => {
  for (const way of Object.values(ways)) {
    kept.push(await way());
    kept.at(-1).exports.main();
  }
  self.kept = kept;
  if (self.document) self.ready = true;
  else postMessage("done");
})();
