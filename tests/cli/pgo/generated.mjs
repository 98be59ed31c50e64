// Usage: node generated.mjs MODULE [LOADER]
// Calls every export of a module that `wasm-opt -ttf` made, and prints the results and the imports called.
import { readFileSync } from "node:fs";

const [path, loader] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));
if (loader && !(await (await import(loader)).warmUp(module))) throw new Error("the warm-up failed");

const show = (value) => (Array.isArray(value) ? value.map(show) : Object(value) === value ? typeof value : value);
const imports = {};
for (const { module: space, name, kind } of WebAssembly.Module.imports(module)) {
  const tag = () => new WebAssembly.Tag({ parameters: [name === "jstag" ? "externref" : "i32"] });
  (imports[space] ??= {})[name] = kind === "tag" ? tag() : (...args) => (console.log(name, show(args)), 0);
}
const { exports } = new WebAssembly.Instance(module, imports);
for (const [name, value] of Object.entries(exports)) {
  if (typeof value !== "function" || name.startsWith("__")) continue;
  try {
    console.log(name, show(value()));
  } catch (error) {
    console.log(name, "throws", error?.name);
  }
}
