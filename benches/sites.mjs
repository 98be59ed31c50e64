// Usage: node benches/sites.mjs [NAME...]
//
// Makes a site of each page in tests/sites, with the npm package that it uses, in sites/NAME under HINTS_TOOLS.
// A page checks its result and then sets `window.ready`. With `?other` in its address it does another task, and
// with `?input` the pages that have one do the usual task on another input. `await window.task()` does the task again.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

const PAGES = join(import.meta.dirname, "../tests/sites");
const TOOLS = resolve(process.env.HINTS_TOOLS ?? join(import.meta.dirname, "../target/tools"));
const PACKAGES = join(TOOLS, "site-packages");

/**
 * For each site, the files of packages that go into each of its folders. Vite builds a site that has none.
 * @type {Record<string, Record<string, string[]> | null>}
 */
const SITES = {
  swc: { ".": ["@swc/wasm-web/{wasm.js,wasm_bg.wasm}"] },
  biome: { ".": ["@biomejs/wasm-web/biome_wasm{.js,_bg.wasm}"] },
  canvaskit: { ".": ["canvaskit-wasm/bin/canvaskit.{js,wasm}"] },
  ffmpeg: { ".": ["@ffmpeg/core/dist/esm/*"], ffmpeg: ["@ffmpeg/ffmpeg/dist/esm/*.js"] },
  esbuild: { ".": ["esbuild-wasm/{esbuild.wasm,esm/browser.min.js}"] },
  sqljs: { ".": ["sql.js/dist/sql-wasm.{js,wasm}"] },
  pyodide: { ".": ["pyodide/*.{mjs,wasm,zip}", "pyodide/pyodide-lock.json"] },
  pglite: { ".": ["@electric-sql/pglite/dist/*.{js,wasm,data}"] },
  onnxruntime: { ".": ["onnxruntime-web/dist/{ort.wasm.min.mjs,ort-wasm-simd-threaded.{mjs,wasm}}"] },
  "tree-sitter": { ".": ["web-tree-sitter/web-tree-sitter.{js,wasm}", "tree-sitter-javascript/*.wasm"] },
  opencv: { ".": ["@techstark/opencv-js/dist/opencv.js"] },
  automerge: null,
  shiki: null,
};

const VITE_CONFIG = `import wasm from "vite-plugin-wasm";
export default { plugins: [wasm()], build: { target: "esnext" } };`;

function install() {
  const manifest = readFileSync(join(PAGES, "package.json"), "utf8");
  const installed = join(PACKAGES, "installed.json");
  if (existsSync(installed) && readFileSync(installed, "utf8") === manifest) return;
  mkdirSync(PACKAGES, { recursive: true });
  writeFileSync(join(PACKAGES, "package.json"), manifest);
  execFileSync("npm", ["install", "--silent", "--ignore-scripts"], { cwd: PACKAGES, stdio: "inherit" });
  writeFileSync(installed, manifest);
}

/** @type {(page: string, folders: Record<string, string[]>, site: string) => void} */
function copy(page, folders, site) {
  cpSync(page, join(site, "index.html"));
  const cwd = join(PACKAGES, "node_modules");
  for (const [folder, patterns] of Object.entries(folders)) {
    for (const file of globSync(patterns, { cwd })) cpSync(join(cwd, file), join(site, folder, basename(file)));
  }
}

/** @type {(page: string, site: string) => void} */
function bundle(page, site) {
  const project = join(PACKAGES, "project");
  cpSync(page, join(project, "index.html"));
  writeFileSync(join(project, "vite.config.mjs"), VITE_CONFIG);
  const vite = join(PACKAGES, "node_modules/vite/bin/vite.js");
  execFileSync(process.execPath, [vite, "build", "--outDir", site, "--logLevel=error"], { cwd: project, stdio: "inherit" });
}

install();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SITES)) {
  if (!(name in SITES)) throw new Error(`there is no site ${name}; there are ${Object.keys(SITES).join(", ")}`);
  const [page, site, folders] = [join(PAGES, `${name}.html`), join(TOOLS, "sites", name), SITES[name]];
  rmSync(site, { recursive: true, force: true });
  if (folders) copy(page, folders, site);
  else bundle(page, site);
}
