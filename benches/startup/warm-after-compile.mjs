// Adds a call of `warmUp` to a program's first `WebAssembly.compile`. The query is the loader's URL.
const { warmUp } = await import(new URL(import.meta.url).search.slice(1));
const { compile } = WebAssembly;

WebAssembly.compile = async (bytes) => {
  WebAssembly.compile = compile;
  const module = await compile(bytes);
  warmUp(module).then((/** @type {boolean} */ warmed) => {
    if (!warmed) throw new Error("the warm-up failed");
  });
  return module;
};
