// The five workloads: their modules, with hints of each kind, and a run of one under Node.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/**
 * @typedef {object} Variant
 * @property {boolean} [flag] the engine honours hints
 * @property {boolean} [warm] the module has guards, and the program calls `warmUp`
 * @property {boolean} [other] the profile is of another input than the one that is timed
 * @property {string[]} [options] for `hints inject`
 */
/** @typedef {{workload: string, module: string, variant: Variant, idle: number, repeat: number}} Job */
/** @typedef {{compile: number, init: number, first: number, repeats: number[]}} Report */
/** @typedef {{name: string, run: (job: Job) => Promise<Report>, close: () => Promise<void>}} Runner */

/** @param {string} path */
export const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
export const TOOLS = resolve(process.env.HINTS_TOOLS ?? beside("../../target/tools"));

/** @type {Record<string, string>} */
const MODULES = {
  esbuild: "esbuild-wasm/esbuild.wasm",
  swc: "@swc/wasm/wasm_bg.wasm",
  sqljs: "sql.js/dist/sql-wasm.wasm",
  pyodide: "pyodide/pyodide.asm.wasm",
  pglite: "@electric-sql/pglite/dist/pglite.wasm",
};

/** @type {(program: string, args: string[]) => string} */
const run = (program, args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });
/** @param {string} version */
const node = (version) => join(TOOLS, `node${version}/bin/node`);

export class Workloads {
  folder = mkdtempSync(join(tmpdir(), "hints-startup-"));
  loader = join(this.folder, "warm-up.mjs");
  /** @type {Set<string>} */
  #made = new Set();

  constructor(hints = beside("../../target/release/hints")) {
    this.hints = hints;
    process.on("exit", () => rmSync(this.folder, { recursive: true }));
  }

  /** @param {string} workload */
  plain = (workload) => join(TOOLS, "workloads/node_modules", MODULES[workload]);
  /** @param {string} workload */
  script = (workload) => join(TOOLS, `workloads/${workload}.mjs`);

  /** @type {(workload: string, variant: Variant) => string} */
  build(workload, { warm, other, options = [] }) {
    const plain = this.plain(workload);
    const program = other ? [beside("other-input.mjs"), workload, TOOLS] : [this.script(workload), plain];
    const profile = this.#once(`${workload}-${other}.profile`, ["record", plain], ["--", node("26"), ...program]);
    const inject = ["inject", plain, "--from", profile, ...options, ...(warm ? ["--warmup", this.loader] : [])];
    return this.#once(`${workload}-${other}-${warm}${options.join("")}.wasm`, inject, []);
  }

  /** @type {(name: string, before: string[], after: string[]) => string} */
  #once(name, before, after) {
    const path = join(this.folder, name);
    if (!this.#made.has(path)) run(this.hints, [...before, "-o", path, ...after]);
    this.#made.add(path);
    return path;
  }

  /** @type {(version: string) => Runner} */
  nodeRunner(version) {
    return {
      name: `Node ${version}`,
      close: async () => {},
      run: async ({ workload, module, variant, idle, repeat }) => {
        const flags = variant.flag ? ["--experimental-wasm-compilation-hints"] : [];
        const hook = `${pathToFileURL(beside("warm-after-compile.mjs"))}?${pathToFileURL(this.loader)}`;
        if (variant.warm) flags.push("--import", hook);
        const args = [this.script(workload), module, "--idle", `${idle}`, "--repeat", `${repeat}`];
        return JSON.parse(run(node(version), [...flags, ...args]));
      },
    };
  }
}
