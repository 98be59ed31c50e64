// Loads app.wasm in each way that the loader answers. With ?unseen, it also does what the recording did not.
const isUnseen = location.search.includes("unseen");
const use = ({ exports }) => [exports.main(), isUnseen ? exports.rare() : 294, Object.keys(exports).length];
const bytes = async () => (await fetch("app.wasm?v=1")).arrayBuffer();
const ask = (worker, message) =>
  new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
    worker.postMessage({ isUnseen, ...message });
  });
const inBlob = `"use strict"; const isStrict = (function () { return !this; })();
  onmessage = async ({ data }) => {
    const { exports } = (await WebAssembly.instantiateStreaming(fetch(data.url))).instance;
    try {
      postMessage([exports.main(), data.isUnseen ? exports.rare() : 294, isStrict && Object.keys(exports).length]);
    } catch (error) {
      postMessage(error.message);
    }
  }`;

const ways = {
  streamed: async () => use((await WebAssembly.instantiateStreaming(fetch(new Request("app.wasm")))).instance),
  buffered: async () => use((await WebAssembly.instantiate(await bytes())).instance),
  atOnce: async () => use(new WebAssembly.Instance(new WebAssembly.Module(await bytes()))),
  classicWorker: () => ask(new Worker("workers/worker.js?name=1")),
  moduleWorker: () => ask(new Worker(new URL("workers/worker.js", import.meta.url), { type: "module" })),
  blobWorker: () => ask(new Worker(URL.createObjectURL(new Blob([inBlob]))), { url: `${new URL("app.wasm", location)}` }),
};

const results = {};
for (const [name, way] of Object.entries(ways)) {
  results[name] = await way().then(String, (error) => error.message ?? "failed");
}
window.results = results;
