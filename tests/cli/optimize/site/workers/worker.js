async function answer({ data: { isUnseen }, target }) {
  try {
    const module = await WebAssembly.compileStreaming(fetch(location.pathname.replace("workers/worker.js", "app.wasm")));
    const { exports } = new WebAssembly.Instance(module);
    target.postMessage([exports.main(), isUnseen ? exports.rare() : 294, Object.keys(exports).length]);
  } catch (error) {
    target.postMessage(error.message);
  }
}
self.onmessage = answer;
