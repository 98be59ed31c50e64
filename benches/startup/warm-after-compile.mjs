// Adds a call of `warmUp` to the compile of a program's main module. The query is the loader's URL.
const { warmUp } = await import(new URL(import.meta.url).search.slice(1));
const { compile } = WebAssembly;

WebAssembly.compile = async (/** @type {BufferSource} */ bytes) => {
  // Some packages first compile a few bytes, to detect a feature.
  if (bytes.byteLength < 10_000) return compile(bytes);
  WebAssembly.compile = compile;
  const module = await compile(bytes);
  warmUp(module).then((/** @type {boolean} */ warmed) => {
    if (!warmed) throw new Error("the warm-up failed");
  });
  return module;
};
