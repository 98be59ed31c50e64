// Usage: node features.mjs MODULE
// Prints all that JavaScript can see of features.wat.
import { readFileSync } from "node:fs";

const env = {
  reenter: (value) => (console.log("reenter", value), 9),
  memory: new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true }),
  table: new WebAssembly.Table({ element: "anyfunc", initial: 1 }),
  base: 0,
  count: new WebAssembly.Global({ value: "i64", mutable: true }),
  name: "name",
  error: new WebAssembly.Tag({ parameters: ["i32"] }),
};
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const { exports } = new WebAssembly.Instance(module, { env });
console.log(JSON.stringify(WebAssembly.Module.imports(module)), Object.isFrozen(exports));
for (const { name } of WebAssembly.Module.exports(module)) {
  if (name.startsWith("__")) continue;
  try {
    console.log(name, exports[name]());
  } catch (error) {
    console.log(name, error.name);
  }
}
console.log(Object.keys(exports).filter((name) => !name.startsWith("__")).length, new Uint32Array(env.memory.buffer, 0, 5));
