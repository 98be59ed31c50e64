// What the workloads' own harness does, in a page.
const query = new URLSearchParams(location.search);
const loader = "/warm-up.mjs";

/**
 * @param {string} _workload
 * @param {(module: WebAssembly.Module) => Promise<() => unknown>} start gives the task
 */
export async function measure(_workload, start) {
  const { warmUp } = await import(loader);
  const began = performance.now();
  const module = await WebAssembly.compileStreaming(fetch("/module.wasm"));
  const compile = performance.now() - began;
  const warming = !query.has("warm") || warmUp(module);
  await new Promise((resolve) => setTimeout(resolve, Number(query.get("idle"))));

  const woke = performance.now();
  const task = await start(module);
  await task();
  const report = { compile, time: performance.now() - woke };
  if (!(await warming)) throw new Error("the warm-up failed");
  Object.assign(globalThis, { report });
}
