// Usage: node --allow-natives-syntax warm.mjs FOLDER IMPORTS [no-worker]
// Warms FOLDER/warm.wasm, and prints whether that worked and which exports are still uncompiled.
// IMPORTS is the source of the real instance's imports.
import { readFileSync } from "node:fs";
import threads from "node:worker_threads";

const [folder, imports, noWorker] = process.argv.slice(2);
if (noWorker) threads.Worker = undefined;
const { warmUp } = await import(`${folder}/warm-up.mjs`);
const module = new WebAssembly.Module(readFileSync(`${folder}/warm.wasm`));
const warmed = await warmUp(module);

const { exports } = new WebAssembly.Instance(module, new Function(`return ${imports}`)());
const isCold = new Function("f", "return %IsUncompiledWasmFunction(f)");
const cold = Object.keys(exports).filter((name) => !name.startsWith("__") && isCold(exports[name]));
console.log(JSON.stringify({ warmed, cold }));
