// The page uses GC structs, casts and call_ref across parts, before the rest has arrived.
import { ATTEMPT, fromBytes, gcWasm, page, slowRest } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${fromBytes()}
      ${ATTEMPT}
      window.later = async () => [
        app.cold(),
        app.call(app.make()),
        attempt(() => app.bad(app.make())),
        app.ref() === app.ref2(),
      ];
      window.ready = app.hot();`),
    "app.wasm": gcWasm(`(module
      (rec
        (type $a (sub (struct (field (mut i32)) (field (ref null $f)))))
        (type $f (func (param (ref $a)) (result i32))))
      (type $b (sub $a (struct (field (mut i32)) (field (ref null $f)) (field i32))))
      (global $one (ref $a) (struct.new $b (i32.const 3) (ref.func $m) (i32.const 9)))
      (elem declare func $m $n)
      (func $m (type $f) (struct.get $b 2 (ref.cast (ref $b) (local.get 0))))
      (func $n (type $f) (struct.get $a 0 (local.get 0)))
      (func (export "hot") (result i32) (struct.get $a 0 (global.get $one)))
      (func (export "make") (result (ref $a)) (struct.new $a (i32.const 4) (ref.func $n)))
      (func $call (export "call") (param (ref $a)) (result i32)
        (return_call_ref $f (local.get 0) (struct.get $a 1 (local.get 0))))
      (func (export "bad") (param (ref $a)) (result i32) (call $m (local.get 0)))
      (func (export "ref") (result funcref) (ref.func $m))
      (func (export "ref2") (result funcref) (struct.get $a 1 (global.get $one)))
      (func (export "cold") (result i32) (call $call (global.get $one))))`),
  },
  host: { wait: slowRest(300) },
  // Each engine has its own words for the failed cast.
  gives: (value) => /^3,9,4,RuntimeError: .*,true$/.test(value),
};
