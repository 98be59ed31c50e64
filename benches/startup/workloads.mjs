// The five workloads: their modules, with hints of each kind, and a run of one under Node.
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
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
/** @typedef {{workload: string, module: string, variant: Variant, idle: number}} Job */
/** @typedef {{compile: number, time: number}} Report in milliseconds */
/** @typedef {{name: string, round: (jobs: Job[]) => Promise<Report[]>, close: () => Promise<void>}} Runner */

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

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @type {(run: (job: Job) => Promise<Report>) => Runner["round"]} */
export const oneByOne = (run) => async (jobs) => {
  const reports = [];
  for (const job of jobs) reports.push(await run(job));
  return reports;
};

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
    const profile = this.#make(`${workload}-${other}.profile`, ["record", plain], ["--", node("26"), ...program]);
    const inject = ["inject", plain, "--from", profile, ...options, ...(warm ? ["--warmup", this.loader] : [])];
    return this.#make(`${workload}-${other}-${warm}${options.join("")}.wasm`, inject, []);
  }

  /** @type {(name: string, before: string[], after: string[]) => string} */
  #make(name, before, after) {
    const path = join(this.folder, name);
    if (!this.#made.has(path)) run(this.hints, [...before, "-o", path, ...after]);
    this.#made.add(path);
    return path;
  }

  /** @param {Variant} variant */
  #flags({ flag, warm }) {
    const hook = `${pathToFileURL(beside("warm-after-compile.mjs"))}?${pathToFileURL(this.loader)}`;
    return [...(flag ? ["--experimental-wasm-compilation-hints"] : []), ...(warm ? ["--import", hook] : [])];
  }

  /** @type {(version: string) => Runner} */
  firstResult(version) {
    return {
      name: `Node ${version}`,
      close: async () => {},
      round: oneByOne(async ({ workload, module, variant, idle }) => {
        const args = [...this.#flags(variant), this.script(workload), module, "--idle", `${idle}`];
        const { compile, init, first } = JSON.parse(run(node(version), args));
        return { compile, time: init + first };
      }),
    };
  }

  /**
   * The variants take turns at the task. Each one's time is the median of its later half.
   * @type {(version: string, repeat: number) => Runner}
   */
  steadyState(version, repeat) {
    /** @param {Job[]} jobs */
    const round = async (jobs) => {
      const children = jobs.map(({ workload, module, variant }) => {
        const execArgv = [...this.#flags(variant), "--import", beside("stepped-harness.mjs")];
        return fork(this.script(workload), [module], { execPath: node(version), execArgv }).on("exit", (code) => {
          if (code !== 0) throw new Error(`${workload} failed with ${module}`);
        });
      });
      await Promise.all(children.map((child) => once(child, "message")));
      /** @type {number[][]} */
      const times = jobs.map(() => []);
      for (let i = 0; i < repeat * jobs.length; i++) {
        const child = children[i % jobs.length];
        child.send("again");
        times[i % jobs.length].push((await once(child, "message"))[0]);
      }
      await Promise.all(children.map((child) => (child.disconnect(), once(child, "exit"))));
      return times.map((all) => ({ compile: 0, time: median(all.slice(repeat >> 1)) }));
    };
    return { name: `Node ${version}`, round, close: async () => {} };
  }
}
