// Has the whole code take over from the parts in an instance that stays busy, since calls between parts are slow.
// The whole code replaces the entries of the module's table. No program can tell, as JavaScript still gets the old ones.

import { Module, ignore, instantiate, scope } from "./base.mjs";
import { compiled, download } from "./builds.mjs";
import { startWarmers } from "./warmers.mjs";

/** By then the parts have lost about as much time as it takes to compile the code again. */
const BUSY_MS = 5000;
/** A thread that draws frames is always busy, and its visitor would see the pause. So there it takes a minute. */
const FRAME_WEIGHT = 1 / 12;

let weight = 1;
if (WITH_HANDOVER) wrap(scope, "requestAnimationFrame", (call, args) => ((weight = FRAME_WEIGHT), call(...args)));

/**
 * @typedef {object} Whole The exports of the whole code.
 * @property {() => void} takeOver
 * @property {() => void} giveBack
 * @property {WebAssembly.Table} saved The entries that the table would have without a handover.
 */

/**
 * For the table of each instance: the entries that the program has set, and the whole code while it is in charge.
 * @type {WeakMap<WebAssembly.Table, { written: Set<number>, whole?: Whole }>}
 */
const states = new WeakMap();
/** @type {WeakRef<WebAssembly.Table>[]} */
const tables = [];

const { prototype } = WebAssembly.Table;
const { get, set } = prototype;

/** @type {(table: WebAssembly.Table, index: number) => WebAssembly.Table | undefined} */
const savedFor = (table, index) => {
  const saved = states.get(table)?.whole?.saved;
  return saved && index < saved.length ? saved : undefined;
};

// Glue calls these two very often, so they have no proxy around them.
const hooks = {
  /** @type {(this: WebAssembly.Table, index: number) => unknown} */
  get(index) {
    return get.call(savedFor(this, index) ?? this, index);
  },
  /** @type {(this: WebAssembly.Table, index: number, ...value: [unknown?]) => void} */
  set(index, ...value) {
    set.call(this, index, ...value);
    states.get(this)?.written.add(index >>> 0);
    const saved = savedFor(this, index);
    if (saved) set.call(saved, index, ...value);
  },
};
if (WITH_HANDOVER) Object.assign(prototype, hooks);

/**
 * Ends the handovers of all instances so far, if this module may import a table. Its code could read the new entries,
 * or write some unseen.
 * @param {any} module
 */
export const beforeInstanceOf = (module) => {
  try {
    if (!Module.imports(module).some((/** @type {any} */ { kind }) => kind === "table")) return;
  } catch {
    // It is not compiled yet, or WebKit cannot describe its imports.
  }
  for (const reference of tables.splice(0)) {
    const table = /** @type {WebAssembly.Table} */ (reference.deref());
    states.get(table)?.whole?.giveBack();
    states.delete(table);
  }
};

/** @type {(build: import("./builds.mjs").Build, table: WebAssembly.Table, imports: any) => Promise<void>} */
const handOver = async (build, table, imports) => {
  const [state, part] = [states.get(table), build.whole];
  if (!state || !part || /** @type {any} */ (navigator).connection?.saveData) return;
  const reply = await download(part);
  const module = await compiled(reply);
  await startWarmers(build, reply)(module);
  const { exports } = await instantiate(module, imports);
  if (!states.has(table)) return;
  const whole = (state.whole = /** @type {Whole} */ (exports));
  whole.takeOver();
  for (const index of state.written) {
    if (savedFor(table, index)) set.call(table, index, get.call(whole.saved, index));
  }
};

/**
 * Adds up the time for which an instance runs later code: from the first stub that calls the loader until the stack is empty.
 * `watch` has the stubs call the loader again. They call the result, and say if they had to wait for a part, which does not count.
 * @type {(build: import("./builds.mjs").Build, table: WebAssembly.Table, imports: any, watch: () => void) => (waited: boolean) => void}
 */
export const stopwatch = (build, table, imports, watch) => {
  states.set(table, { written: new Set() });
  tables.push(new WeakRef(table));
  let [left, since, isRunning] = [BUSY_MS, 0, false];
  const stop = () => {
    left -= (performance.now() - since) * weight;
    weight = 1;
    if (left <= 0) return void handOver(build, table, imports).catch(ignore);
    isRunning = false;
    watch();
  };
  return (waited) => {
    if (waited || !isRunning) since = performance.now();
    if (!isRunning) Promise.resolve().then(stop);
    isRunning = true;
  };
};
