;; `run` calls an entry of the table, and each entry reports its stack. The profile has the first two functions.
(module
  (import "env" "report" (func $report (result i32)))
  (type $entry (func (result i32)))
  (memory 1)
  (table (export "table") 6 funcref)
  (elem (i32.const 1) $first $later $later)
  (elem (i32.const 5) $later)
  (data $passive "\07")
  (global $runs (mut i32) (i32.const 0))

  (func (export "run") (param i32) (result i32) (local i32)
    (global.set $runs (i32.add (global.get $runs) (i32.const 1)))
    (local.set 1 (call_indirect (type $entry) (local.get 0)))
    (i32.add (local.get 1) (i32.mul (call $byte) (global.get $runs))))
  (func $first (type $entry) (i32.add (call $report) (i32.const 1000)))
  (func $later (export "later") (type $entry) (i32.add (call $report) (i32.const 2000)))
  (func $byte (result i32) (memory.init $passive (i32.const 0) (i32.const 0) (i32.const 1)) (i32.load8_u (i32.const 0))))
