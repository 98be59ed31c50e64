(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (type (;2;) (func (param i32)))
  (type (;3;) (func))
  (import "env" "log" (func (;0;) (type 0) (param i32)))
  (import "__hints" "load" (func (;1;) (type 2) (param i32)))
  (table (;0;) 1 funcref)
  (table (;1;) 3 3 funcref)
  (memory (;0;) 1)
  (global (;0;) (mut i32) i32.const 0)
  (global (;1;) (mut i32) i32.const 0)
  (export "memory" (memory 0))
  (export "main" (func 2))
  (export "__hints_watch" (func 6))
  (export "__hints_table" (table 0))
  (export "__hints_forwards" (global 0))
  (export "__hints_slots" (table 1))
  (export "__hints_trap" (func 7))
  (export "__hints2.0" (memory 0))
  (export "__hints1.0" (table 0))
  (export "__hints_start" (func 4))
  (elem (;0;) (i32.const 0) func 3)
  (elem (;1;) (table 1) (i32.const 0) func 0 2)
  (func (;2;) (type 0) (param i32)
    local.get 0
    if ;; label = @1
      i32.const 0
      call_indirect (type 1)
    end
  )
  (func (;3;) (type 1)
    call 5
    i32.const 2
    return_call_indirect 1 (type 1)
  )
  (func (;4;) (type 1)
    i32.const 8
    i32.load
    call 0
  )
  (func (;5;) (type 3)
    global.get 1
    br_if 0
    i32.const 0
    call 1
    i32.const 1
    global.set 1
  )
  (func (;6;) (type 3)
    i32.const 0
    global.set 1
  )
  (func (;7;) (type 3)
    unreachable
  )
  (@custom "hints.mark" (after code) "eea281aed901fa84")
)
