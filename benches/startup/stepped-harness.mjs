// Given to --import, it replaces the workloads' harness with one that runs the task once per message.
// The parent can then take turns between processes, so that a change in the machine's speed hits all alike.
import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";

registerHooks({
  resolve: (specifier, context, next) => next(specifier === "./harness.mjs" ? import.meta.url : specifier, context),
});

/**
 * @param {string} _workload
 * @param {(module: WebAssembly.Module) => Promise<() => unknown>} start gives the task
 */
export async function measure(_workload, start) {
  process.on("disconnect", () => process.exit());
  const task = await start(await WebAssembly.compile(readFileSync(process.argv[2])));
  process.on("message", async () => {
    const began = performance.now();
    await task();
    process.send?.(performance.now() - began);
  });
  process.send?.("ready");
}
