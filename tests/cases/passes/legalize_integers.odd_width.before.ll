; SPIR-V has no integer of 12 bits, so the sum is made in 32 and masked.
define i32 @wrapped_sum(i32 %x) {
  %narrow = trunc i32 %x to i12
  %sum = add i12 %narrow, 5
  %wide = zext i12 %sum to i32
  ret i32 %wide
}
