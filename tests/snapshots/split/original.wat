(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (import "env" "log" (func $log (;0;) (type 0) (param i32)))
  (table (;0;) 1 funcref)
  (memory (;0;) 1)
  (export "memory" (memory 0))
  (export "main" (func $main))
  (start $start)
  (elem (;0;) (i32.const 0) func $rare)
  (func $start (;1;) (type 1)
    i32.const 8
    i32.load
    call $log
  )
  (func $main (;2;) (type 0) (param i32)
    local.get 0
    if ;; label = @1
      i32.const 0
      call_indirect (type 1)
    end
  )
  (func $rare (;3;) (type 1)
    i32.const 0
    call $main
    i32.const 7
    call $log
  )
  (data (;0;) (i32.const 8) "*")
)
