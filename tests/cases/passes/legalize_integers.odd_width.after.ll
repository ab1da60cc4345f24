define i32 @wrapped_sum(i32 %x) {
  %1 = and i32 %x, 4095
  %2 = add i32 %1, 5
  %3 = and i32 %2, 4095
  ret i32 %3
}
