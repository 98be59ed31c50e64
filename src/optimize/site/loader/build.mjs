// Usage: node src/optimize/site/loader/build.mjs [--check]
//
// Joins and minifies the modules of this folder into loader.min.js, which is committed so that installing needs no Node.
// That is one function, which `mod.rs` adds a call to. With --check, it only fails if the file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const HERE = import.meta.dirname;
const TOOLS = resolve(process.env.HINTS_TOOLS ?? join(HERE, "../../../../target/tools"));
const RESULT = join(HERE, "loader.min.js");
const tool = createRequire(`${TOOLS}/js/`);

const ENTRY = ["requests", "instances", "threads"].map((name) => `import "./${name}.mjs";`).join("");
const { outputFiles } = tool("esbuild").buildSync({
  stdin: { contents: ENTRY, resolveDir: HERE },
  external: ["./given.mjs"],
  bundle: true,
  format: "esm",
  write: false,
});
// The bundler numbers the names that several modules import, and those are all parameters here.
const body = outputFiles[0].text.replace(/^import .*/gm, "").replace(/\b(config|givenRoot|hintsLoader)\d+\b/g, "$1");
const source = `(function hintsLoader(config, givenRoot) {
  "use strict";
  const once = Symbol.for(config.id);
  if (globalThis[once] || !globalThis.WebAssembly?.compileStreaming) return;
  globalThis[once] = true;
  ${body}
})`;
const options = { ecma: 2022, compress: { expression: true, passes: 2 }, format: { wrap_iife: true } };
const { code } = await tool("terser").minify(source, options);
const minified = `${code.replace(/;$/, "")}\n`;

if (!process.argv.includes("--check")) writeFileSync(RESULT, minified);
else if (readFileSync(RESULT, "utf8") !== minified) throw new Error(`${RESULT} is stale; run ${import.meta.filename}`);
