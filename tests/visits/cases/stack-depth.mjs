// A recursive descent goes between a recorded function and a cold one. Once the rest has arrived, the page counts the
// levels before the stack overflows. It may lose a tenth of them.
import { appFields, fromBytes, page, wasm } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${fromBytes()}
      app.value(0);
      window.later = async () => {
        try {
          app.value(1e6);
        } catch (error) {
          return { depth: app.depth.value, error: error.name };
        }
      };
      window.ready = app.hot();`),
    "app.wasm": wasm(`(module
      ${appFields()}
      (global $depth (export "depth") (mut i32) (i32.const 0))
      (func $value (export "value") (param i32) (result i32)
        (global.set $depth (i32.add (global.get $depth) (i32.const 1)))
        (if (result i32) (local.get 0)
          (then (i32.add (call $array (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
          (else (i32.const 0))))
      (func $array (param i32) (result i32) (i32.add (call $value (local.get 0)) (i32.const 1))))`),
  },
  async steps({ open, later, host }) {
    await open();
    await host.quiet(1000);
    return later();
  },
  gives: (value) => value?.depth > 1000,
  baselineOnly: true,
  agrees: (value, plain) => value?.depth > 0.9 * plain.depth && value.error === plain.error,
};
