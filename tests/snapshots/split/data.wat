(module
  (import "" "__hints2.0" (memory (;0;) 1))
  (data (;0;) (i32.const 8) "*")
)
