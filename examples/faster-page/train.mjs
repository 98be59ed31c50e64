// Does under Node what a visitor first does in the page, for `hints record` to watch.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { SAMPLE, start } from "./job.mjs";

Object.assign(globalThis, { self: globalThis });
const require = createRequire(import.meta.url);
const module = new WebAssembly.Module(readFileSync(require.resolve("esbuild-wasm/esbuild.wasm")));
const minify = await start(require("esbuild-wasm/lib/browser.js"), module);
console.log(await minify(SAMPLE));
process.exit();
