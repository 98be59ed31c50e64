import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { initSync, transformSync } from "@swc/wasm-web/wasm.js";

initSync({ module: readFileSync(process.argv[2]) });
const source = readFileSync(new URL("../workloads/harness.mjs", import.meta.url), "utf8");
const jsc = { parser: { syntax: "typescript" }, target: "es2017", minify: { compress: true, mangle: true } };
const { code } = transformSync(source, { jsc, minify: true });
assert.match(code, /export async function measure\(\w,\w\)/);
