// Usage: node src/optimize/site/loader/build.mjs [--check]
//
// Joins and minifies the modules of this folder into loader.min.js, which is committed so that installing needs no Node.
// Each line of that is one function, which `mod.rs` adds a call to. There is a line for each carrier with each choice of
// the optional pieces, and the last two are the early start, without and with what it does for workers.
// With --check, this script only fails if the file is stale.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const HERE = import.meta.dirname;
const TOOLS = resolve(process.env.HINTS_TOOLS ?? join(HERE, "../../../../target/tools"));
const RESULT = join(HERE, "loader.min.js");
const STRICT = '"use strict";';
const CARRIERS = ["script", "tag", "tag and blobs"];
const PIECES = ["WITH_HANDOVER", "WITH_STAND_INS", "WITH_OTHERS"];
/** Only the loader has properties of these names. All lines share their short names, since two may share a page. */
const OWN_PROPERTIES = /^(first|rest|whole|ready|coming|compiledOriginal|written)$/;
const nameCache = { props: { props: {} } };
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
  const body = outputFiles[0].text.replace(/^import .*/gm, "").replace(/\b(place|tag|endsWith|hintsLoader)\d+\b/g, "$1");
  return `(function hintsLoader(places) {
    ${STRICT}
    ${readFileSync(join(HERE, "place.js"), "utf8")}
    if (!place) return;
    ${readFileSync(join(HERE, "../../hooks.js"), "utf8")}
    ${body}
  })`;
}

/** @type {(source: string, global_defs: object) => Promise<{ code: string, ast: any }>} */
function terse(source, global_defs) {
  const compress = { expression: true, passes: 3, pure_getters: true, unsafe: true, global_defs };
  const mangle = { properties: { regex: OWN_PROPERTIES, builtins: true } };
  const format = { wrap_iife: true, ascii_only: true, ast: true };
  return tool("terser").minify(source, { ecma: 2022, compress, mangle, nameCache: { props: nameCache.props }, format });
}

/**
 * The loader shares its scope with the site's scripts, which may declare `URL` or any other name. So it takes each
 * global that it uses from `globalThis`, once.
 * @type {(source: string, global_defs: object) => Promise<string>}
 */
async function minify(source, global_defs) {
  const globalsOf = (/** @type {any} */ ast) => {
    ast.figure_out_scope({});
    return [...ast.globals.keys()].filter((name) => name !== "globalThis" && name !== "undefined");
  };
  const names = globalsOf((await terse(source, global_defs)).ast);
  const { code, ast } = await terse(source.replace(STRICT, `${STRICT} const { ${names} } = globalThis;`), global_defs);
  if (globalsOf(ast).length > 0) throw new Error(`the loader still names ${globalsOf(ast)}`);
  return `${code.replace(/;$/, "")}\n`;
}

const whole = joined(["instances", "messages", "blobs"]);
const LOADER_ID = `hints.${hash("sha256", whole).slice(0, 8)}`;
let minified = "";
for (const CARRIER of CARRIERS) {
  for (let choice = 0; choice < 2 ** PIECES.length; choice++) {
    const pieces = Object.fromEntries(PIECES.map((name, bit) => [name, Boolean((choice >> bit) & 1)]));
    minified += await minify(whole, { LOADER_ID, CARRIER, ...pieces });
  }
}
for (const WITH_WORKERS of [false, true]) minified += await minify(joined(["early"]), { LOADER_ID, CARRIER: "tag", WITH_WORKERS, WITH_STAND_INS: true });

if (!process.argv.includes("--check")) writeFileSync(RESULT, minified);
else if (readFileSync(RESULT, "utf8") !== minified) throw new Error(`${RESULT} is stale; run ${import.meta.filename}`);
