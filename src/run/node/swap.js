// Hands the program another module than the one that it compiles.

/** @type {typeof globalThis.swapModule} */
// oxlint-disable-next-line no-unused-vars -- the script that follows this one calls it
function swapModule(paths, instead) {
  const fs = require("node:fs");
  const { isAnyArrayBuffer } = require("node:util").types;
  const { Module, compile } = WebAssembly;
  const sizes = paths.map((path) => fs.statSync(path).size);

  /** @param {unknown} source */
  function isWanted(source) {
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : isAnyArrayBuffer(source) && new Uint8Array(source);
    return paths.some((path, i) => bytes && bytes.length === sizes[i] && fs.readFileSync(path).equals(bytes));
  }

  hookWebAssembly({
    compile(source, options, api) {
      const atOnce = (/** @type {BufferSource} */ bytes) => Reflect.construct(Module, [bytes, options]);
      const later = (/** @type {BufferSource} */ bytes) => Reflect.apply(compile, WebAssembly, [bytes, options]);
      const swapped = (/** @type {unknown} */ bytes) => (isWanted(bytes) ? instead(api === "Module" ? atOnce : later) : undefined);
      if (!api.endsWith("Streaming")) return swapped(source);
      return source?.ok ? source.clone().arrayBuffer().then(swapped) : undefined;
    },
  });
}
