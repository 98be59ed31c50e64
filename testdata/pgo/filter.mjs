// Usage: node filter.mjs MODULE [COUNT]
import { readFileSync } from "node:fs";

const [path, count = "1000"] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));
const { exports } = new WebAssembly.Instance(module, { env: { log() {} } });
console.log(/** @type {Function} */ (exports.main)(Number(count)));
