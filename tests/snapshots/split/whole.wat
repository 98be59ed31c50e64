(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (type (;2;) (func))
  (import "" "0" (func (;0;) (type 0) (param i32)))
  (import "" "__hints2.0" (memory (;0;) 1))
  (import "" "__hints1.0" (table (;0;) 1 funcref))
  (import "" "__hints_forwards" (global (;0;) (mut i32)))
  (import "__hints" "__hints_slots" (table (;1;) 3 3 funcref))
  (table (;2;) 1 1 funcref)
  (export "saved" (table 2))
  (export "takeOver" (func 4))
  (export "giveBack" (func 5))
  (elem (;0;) func 3)
  (elem (;1;) func 3)
  (func (;1;) (type 1)
    i32.const 8
    i32.load
    call 0
  )
  (func (;2;) (type 0) (param i32)
    local.get 0
    if ;; label = @1
      i32.const 0
      call_indirect (type 1)
    end
  )
  (func (;3;) (type 1)
    i32.const 0
    call 2
    i32.const 7
    call 0
  )
  (func (;4;) (type 2)
    i32.const 0
    i32.const 0
    i32.const 1
    table.copy 2 0
    i32.const 0
    i32.const 0
    i32.const 1
    table.init 0
    i32.const 2
    i32.const 0
    i32.const 1
    table.init 1 1
    i32.const 1
    global.set 0
  )
  (func (;5;) (type 2)
    i32.const 0
    i32.const 0
    i32.const 1
    table.copy 0 2
    i32.const 0
    global.set 0
  )
)
