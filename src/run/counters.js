// Finds the instances of an instrumented module, and turns their counters into a profile.
/* oxlint-disable no-unused-vars -- the script that follows this one calls these */

/** @type {typeof globalThis.watchInstances} */
function watchInstances(layoutOf, tell) {
  const { Module } = WebAssembly;
  /** @type {Map<string, ArrayBuffer>} */
  const probesByName = new Map();
  const findBuiltIns = watchBuiltIns();

  /** @type {(module: WebAssembly.Module, instance: WebAssembly.Instance, imports: any) => void} */
  const inspect = (module, instance, imports) => {
    for (const [name, memory] of Object.entries(instance.exports)) {
      const layout = memory instanceof WebAssembly.Memory && layoutOf(name);
      if (!layout) continue;
      const { [name]: _, ...exports } = instance.exports;
      const value = Object.freeze(Object.setPrototypeOf(exports, null));
      Object.defineProperty(instance, "exports", { value, configurable: true });
      const probes = probesByName.get(name) ?? Module.customSections(module, name)[0];
      probesByName.set(name, probes);
      const builtIns = layout.built_ins && findBuiltIns(imports, layout.built_ins);
      tell({ layout, probes, counters: memory.buffer, builtIns }, module);
    }
  };
  hookWebAssembly({
    instantiate(create, imports, module, atOnce) {
      const inspected = (/** @type {any} */ result) => {
        inspect(module ?? result.module, module ? result : result.instance, imports);
        return result;
      };
      return atOnce ? inspected(create(imports)) : create(imports).then(inspected);
    },
  });
  wrap(Module, "exports", (call, [module]) =>
    call(module).filter((/** @type {WebAssembly.ModuleExportDescriptor} */ { name, kind }) => kind !== "memory" || !layoutOf(name)),
  );
}

/**
 * The callees of each indirect call, by the address of its counter.
 * @param {DataView} memory
 * @param {Layout} layout
 */
function readTargets(memory, layout) {
  /** @type {Map<number, number[][]>} */
  const sites = new Map();
  for (let slot = layout.targets; slot < layout.end; slot += 16) {
    const site = memory.getUint32(slot, true);
    if (site === 0) continue;
    if (!sites.has(site)) sites.set(site, []);
    const callee = layout.code.imported_functions + memory.getUint32(slot + 4, true);
    sites.get(site)?.push([callee, Number(memory.getBigUint64(slot + 8, true))]);
  }
  return sites;
}

/**
 * The kinds of probes are those of `Probe` in probes.rs.
 * @type {typeof globalThis.toProfile}
 */
function toProfile({ layout, probes, counters, builtIns }, phaseOf) {
  const [FUNCTION, RUN, CALL, IF] = [0, 1, 2, 3];
  const memory = new DataView(counters);
  const read = (/** @type {number} */ at) => memory.getUint32(at, true) + memory.getUint32(at + 4, true) * 2 ** 32;
  const targets = readTargets(memory, layout);
  const words = new Uint32Array(probes);

  /** @type {object[]} */
  const byRank = [];
  let next = layout.counters;
  for (let i = 0, position = 0; i < words.length; position++) {
    const rank = memory.getUint32(layout.ranks + 4 * position, true);
    const calls = read(next);
    const [branches, sites] = /** @type {unknown[][]} */ ([[], []]);
    let [instructions, count] = [0, 0];
    for (i++; i < words.length && (words[i] & 7) !== FUNCTION; i++) {
      const kind = words[i] & 7;
      const value = words[i] >>> 3;
      if (kind === RUN) {
        count = rank && read(next);
        instructions += count * value;
        next += 8;
      } else if (count > 0 && kind === CALL) {
        sites.push([value, count, targets.get(next - 8) ?? []]);
      } else if (count > 0) {
        // A worker may still be counting, so the next run can be ahead.
        const onward = Math.min(read(next), count);
        branches.push(kind === IF ? [value, onward, count - onward] : [value, count - onward, onward]);
      }
    }
    const index = layout.code.imported_functions + position;
    if (rank) byRank[rank] = { function: index, phase: phaseOf?.(position, rank), calls, instructions, branches, call_sites: sites };
  }
  const called = byRank.filter(Boolean);
  const header = { format: "hints-profile", version: 1, code: layout.code, instances: 1, built_ins: builtIns };
  return JSON.stringify({ ...header, called }) + "\n";
}
