define i32 @guarded(i32 %d) {
  %1 = icmp eq i32 %d, 0
  %2 = select i1 %1, i32 1, i32 %d
  %quotient = udiv i32 100, %2
  %is_zero = icmp eq i32 %d, 0
  %result = select i1 %is_zero, i32 -1, i32 %quotient
  ret i32 %result
}
