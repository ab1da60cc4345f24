; A variable moves to a register, and an assumption and an empty asm statement go.
define i32 @doubled(i32 %x) {
  %variable = alloca i32
  store i32 %x, ptr %variable
  %is_positive = icmp sgt i32 %x, 0
  call void @llvm.assume(i1 %is_positive)
  call void asm sideeffect "", "~{memory}"()
  %value = load i32, ptr %variable
  %sum = add i32 %value, %value
  ret i32 %sum
}
