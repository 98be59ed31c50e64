// A call is suspended by JSPI inside cold code, and stays suspended over the handover.
import { BUSY, appFields, page, slowRest, wasm } from "../shared.mjs";

export default {
  split: "must",
  cannotRun: { webkit: "it has no WebAssembly.Suspending" },
  site: {
    "index.html": page(`
      const wait = new WebAssembly.Suspending((ms) => new Promise((resolve) => setTimeout(resolve, ms, ms)));
      const { module, instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"), { env: { wait } });
      const app = instance.exports;
      ${BUSY}
      app.task(0);
      window.later = async () => {
        const task = WebAssembly.promising(app.task);
        const long = task(8000);
        const before = await task(5);
        await busy();
        return [before, await task(6), await long];
      };
      window.ready = app.hot();`),
    "app.wasm": wasm(`(module
      (import "env" "wait" (func $wait (param i32) (result i32)))
      ${appFields()}
      (func $inner (param i32) (result i32) (i32.add (call $wait (local.get 0)) (call $cold)))
      (func (export "task") (param i32) (result i32)
        (if (result i32) (local.get 0)
          (then (i32.add (call $inner (local.get 0)) (call $cold)))
          (else (i32.const 0)))))`),
  },
  host: { wait: slowRest(300) },
  gives: [11, [227, 228, 8222]],
};
