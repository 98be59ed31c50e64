// The page tries traps, exceptions, multiple results, growth, tables, globals, SIMD, passive data and the start
// function, once before the handover and twice after it.
import { ATTEMPT, BUSY, appFields, page, slowRest, wasm } from "../shared.mjs";

const SCRIPT = `
  const imports = { env: { boom() { throw new Error("js"); } } };
  const { module, instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"), imports);
  const app = instance.exports;
  app.catch(0);
  app.catchAll(0);
  app.peek(0);
  app.indirect(0);
  const cold = app.table.get(1);
  ${BUSY}
  ${ATTEMPT}
  function probe() {
    const slot = app.table.grow(1, app.hot);
    const results = {
      multi: attempt(() => app.multi(3).map((value) => (Object.is(value, -0) ? "-0" : String(value)))),
      caught: app.catch(4),
      caughtFromScript: app.catchAll(1),
      thrown: attempt(() => app.throw(1)),
      trap: attempt(app.trap),
      outOfBounds: attempt(app.oob),
      grown: app.grow(),
      simd: app.simd(),
      passiveData: attempt(app.init),
      sameReference: app.ext(window) === window,
      global: String(app.g.value),
      sameInTable: app.table.get(1) === cold,
      sameAsExport: cold === app.cold,
      newSlot: attempt(() => app.indirect(slot)),
      missingSlot: attempt(() => app.indirect(99)),
      firstSlot: app.indirect(0),
    };
    app.table.set(0, slot % 2 ? null : app.cold);
    results.changedSlot = attempt(() => app.indirect(0));
    app.table.set(0, app.hot);
    return results;
  }
  window.later = async () => {
    const before = probe();
    await busy();
    return [before, probe(), probe()];
  };
  window.ready = app.hot();`;

const MODULE = `(module
  (import "env" "boom" (func $boom))
  ${appFields()}
  (type $r (func (result i32)))
  (tag $t (export "t") (param i32))
  (global $g (export "g") (mut i64) (i64.const 5))
  (data $p "hello")
  (data $q "world")
  (start $start)
  (func $start (global.set $g (i64.extend_i32_u (i32.load8_u (i32.const 0)))))
  (func $multi (param i32) (result i32 i64 f64 f32)
    (local.get 0) (global.get $g) (f64.const -0) (f32.const nan:0x200001))
  (func (export "multi") (param i32) (result i32 i64 f64 i32)
    (global.set $g (i64.add (global.get $g) (i64.const 1)))
    (call $multi (local.get 0))
    (i32.reinterpret_f32))
  (func $throw (export "throw") (param i32) (if (local.get 0) (then (throw $t (local.get 0)))))
  (func (export "catch") (param i32) (result i32)
    (try (result i32) (do (call $throw (local.get 0)) (i32.const 0)) (catch $t)))
  (func $js (call $boom))
  (func (export "catchAll") (param i32) (result i32)
    (try (result i32) (do (if (local.get 0) (then (call $js))) (i32.const 0)) (catch_all (i32.const 7))))
  (func (export "trap") unreachable)
  (func (export "oob") (result i32) (i32.load (i32.const -8)))
  (func (export "grow") (result i32) (local i32)
    (local.set 0 (memory.grow (i32.const 1)))
    (i32.store (i32.shl (local.get 0) (i32.const 16)) (local.get 0))
    (call $peek (i32.shl (local.get 0) (i32.const 16))))
  (func $peek (export "peek") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "indirect") (param i32) (result i32) (call_indirect (type $r) (local.get 0)))
  (func $simd (param v128) (result v128) (i32x4.add (local.get 0) (local.get 0)))
  (func (export "simd") (result i32) (i32x4.extract_lane 1 (call $simd (v128.const i32x4 1 2 3 4))))
  (func (export "init") (result i32)
    (memory.init $p (i32.const 64) (i32.const 0) (i32.const 4))
    (data.drop $p)
    (call $peek (i32.const 64)))
  (func (export "ext") (param externref) (result externref) (local.get 0)))`;

export default {
  split: "must",
  site: { "index.html": page(SCRIPT), "app.wasm": wasm(MODULE) },
  host: { wait: slowRest(300) },
  // Each engine has its own words for a trap. WebKit also traps on the slot that `grow` has filled.
  gives: ([, probes]) => Array.isArray(probes) && `${probes.map(({ grown }) => grown)}` === "1,2,3",
};
