// Usage: node src/optimize/site/loader/build.mjs [--check]
//
// Joins and minifies the modules of this folder into loader.min.js, which is committed so that installing needs no Node.
// Each line of that is one function, which `mod.rs` adds a call to. The bits of a line's number say which of the
// optional pieces it has, and the last line only starts early. With --check, this script only fails if the file is stale.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const HERE = import.meta.dirname;
const TOOLS = resolve(process.env.HINTS_TOOLS ?? join(HERE, "../../../../target/tools"));
const RESULT = join(HERE, "loader.min.js");
const PIECES = ["WITH_HANDOVER", "WITH_STAND_INS", "WITH_BLOBS"];
const tool = createRequire(`${TOOLS}/js/`);

/** @param {string[]} modules */
function joined(modules) {
  const { outputFiles } = tool("esbuild").buildSync({
    stdin: { contents: modules.map((name) => `import "./${name}.mjs";`).join(""), resolveDir: HERE },
    external: ["./given.mjs"],
    absWorkingDir: HERE,
    bundle: true,
    format: "esm",
    write: false,
  });
  // The bundler numbers the names that several modules import, and those are all defined here.
  const body = outputFiles[0].text.replace(/^import .*/gm, "").replace(/\b(place|endsWith|hintsLoader)\d+\b/g, "$1");
  return `(function hintsLoader(places) {
    "use strict";
    ${readFileSync(join(HERE, "place.js"), "utf8")}
    if (!place) return;
    ${readFileSync(join(HERE, "../../hooks.js"), "utf8")}
    ${body}
  })`;
}

/** @type {(source: string, global_defs: object) => Promise<string>} */
async function minify(source, global_defs) {
  const compress = { expression: true, passes: 3, pure_getters: true, global_defs };
  const { code } = await tool("terser").minify(source, { ecma: 2022, compress, format: { wrap_iife: true, ascii_only: true } });
  return `${code.replace(/;$/, "")}\n`;
}

const whole = joined(["early", "instances", "messages", "blobs"]);
const LOADER_ID = `hints.${hash("sha256", await minify(whole, {})).slice(0, 8)}`;
const choices = Array.from({ length: 2 ** PIECES.length }, (_, line) => PIECES.map((name, bit) => [name, Boolean((line >> bit) & 1)]));
const lines = choices.map((choice) => minify(whole, { LOADER_ID, ...Object.fromEntries(choice) }));
const minified = (await Promise.all([...lines, minify(joined(["early"]), { LOADER_ID })])).join("");

if (!process.argv.includes("--check")) writeFileSync(RESULT, minified);
else if (readFileSync(RESULT, "utf8") !== minified) throw new Error(`${RESULT} is stale; run ${import.meta.filename}`);
