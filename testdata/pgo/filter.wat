;; Sums `count` pixels after a filter: every tenth is thresholded, and the rest are inverted.
(module
  (type $filter (func (param i32) (result i32)))
  (import "env" "log" (func $log (param i32)))
  (table 2 funcref)
  (elem (i32.const 0) $invert $threshold)

  (func $report_error (export "report_error")
    (call $log (i32.const 1)))

  (func $invert (export "invert") (type $filter)
    (i32.xor (local.get 0) (i32.const 255)))

  (func $threshold (type $filter)
    (select (i32.const 255) (i32.const 0) (i32.gt_u (local.get 0) (i32.const 127))))

  (func $main (export "main") (param $count i32) (result i32)
    (local $sum i32)
    (if (i32.eqz (local.get $count))
      (then (call $report_error) (return (i32.const 0))))
    (loop $pixels
      (call_indirect (type $filter)
        (local.get $count)
        (i32.eqz (i32.rem_u (local.get $count) (i32.const 10))))
      (local.set $sum (i32.add (local.get $sum)))
      (br_if $pixels (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $sum)))
