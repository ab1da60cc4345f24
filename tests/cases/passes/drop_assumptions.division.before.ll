; LLVM would infer from the division that %d is not zero, and drop the guard.
define i32 @guarded(i32 %d) {
  %quotient = udiv i32 100, %d
  %is_zero = icmp eq i32 %d, 0
  %result = select i1 %is_zero, i32 -1, i32 %quotient
  ret i32 %result
}
