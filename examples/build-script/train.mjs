// The run that app.profile was recorded from, in an earlier build of app.wat.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
console.log(/** @type {(items: number) => number} */ (instance.exports.total)(1000));
