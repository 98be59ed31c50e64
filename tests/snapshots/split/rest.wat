(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (type (;2;) (func (param i32)))
  (type (;3;) (func))
  (import "" "0" (func (;0;) (type 0) (param i32)))
  (import "" "1" (func (;1;) (type 0) (param i32)))
  (import "__hints" "load" (func (;2;) (type 2) (param i32)))
  (import "" "__hints2.0" (memory (;0;) 1))
  (import "" "__hints1.0" (table (;0;) 1 funcref))
  (import "" "__hints_slots" (table (;1;) 3 3 funcref))
  (elem (;0;) (table 1) (i32.const 2) func $rare)
  (elem (;1;) declare func)
  (func $rare (;3;) (type 1)
    i32.const 0
    call 1
    i32.const 7
    call 0
  )
)
