;; A tiny image filter with every kind of hint that V8 reads.
(module
  (type $filter (func (param i32) (result i32)))
  (import "env" "log" (func $log (param i32)))
  (table 2 funcref)
  (memory 1)
  (elem (i32.const 0) $invert $threshold)

  (func $main (export "main") (param $filter i32)
    (call $apply_filter (local.get $filter) (call $read_header)))

  (func $read_header (@name "_ZN5image3png11read_header17h0123456789abcdefE") (result i32)
    (i32.load8_u (i32.const 0)))

  (func $apply_filter (export "apply_filter") (param $filter i32) (param $left i32)
    (@metadata.code.branch_hint "\00")
    (if (i32.eqz (local.get $left))
      (then (return (call $report_error))))
    (loop $pixels
      (i32.store8 (local.get $left)
        (call_indirect (type $filter) (i32.load8_u (local.get $left)) (local.get $filter)))
      (@metadata.code.branch_hint "\01")
      (br_if $pixels (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))

  (func $invert (@name "_ZN7filters6invertEh") (type $filter)
    (i32.xor (local.get 0) (i32.const 255)))

  (func $threshold (@name "_ZN7filters9thresholdEh") (type $filter)
    (select (i32.const 255) (i32.const 0) (i32.gt_u (local.get 0) (i32.const 127))))

  (func $report_error
    (call $log (i32.const 1)))

  (data (i32.const 0) "\04\10\60\a0\f0")

  ;; A count, then a byte for each declared function.
  (@custom "compilationHints" (after func) "\06" "\06\06\26\26\00\01")
  ;; A count, then for each: index, offset 0, length, and one or two priorities.
  (@custom "metadata.code.compilation_priority" (before code)
    "\04" "\01\00\01\00" "\02\00\01\00" "\03\00\02\00\00" "\04\00\02\00\00")
  ;; The call_indirect at offset 21 of function 3 runs 4 times a call, and goes to $invert 90% of them.
  (@custom "metadata.code.instr_freq" (before code) "\01\03\01" "\15\01\22")
  (@custom "metadata.code.call_targets" (before code) "\01\03\01" "\15\04\04\5a\05\0a"))
