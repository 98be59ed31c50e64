;; No hints. The import is function 0, so `start` is function 1.
(module
  (import "env" "log" (func (param i32)))
  (func (export "start") (result i32) (i32.const 10))
  (func (export "parse_json") (result i32) (i32.const 20))
  (func (export "parse_xml") (result i32) (i32.const 30))
  (func (export "render") (export "draw") (result i32) (i32.const 40))
  (func (export "choose") (param i32) (result i32)
    (if (result i32) (local.get 0) (then (call 1)) (else (call 2)))))
