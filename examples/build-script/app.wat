(module
  (func $refuse unreachable)
  (func $price (param $item i32) (result i32)
    (if (i32.lt_s (local.get $item) (i32.const 0)) (then (call $refuse)))
    (i32.mul (local.get $item) (i32.const 3)))
  (func $total (export "total") (param $items i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (call $price (local.get $items))))
      (br_if $next (local.tee $items (i32.sub (local.get $items) (i32.const 1)))))
    (local.get $sum)))
