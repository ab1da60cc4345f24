; The addition to a byte becomes a loop that swaps the word around it.
@counts = internal addrspace(3) global [3 x i8] undef

define i8 @count(ptr addrspace(3) %byte) {
  %old = atomicrmw add ptr addrspace(3) %byte, i8 1 monotonic
  ret i8 %old
}
