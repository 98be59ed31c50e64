WebAssembly.instantiateStreaming(fetch("app.wasm")).then(({ instance }) => (window.ready = instance.exports.main()));
