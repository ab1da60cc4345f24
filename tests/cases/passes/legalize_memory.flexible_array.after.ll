define ptr addrspace(1) @element(ptr addrspace(1) %list, i64 %index) {
  %address.idx = mul i64 %index, 4
  %address.offs = add i64 4, %address.idx
  %1 = getelementptr i8, ptr addrspace(1) %list, i64 %address.offs
  ret ptr addrspace(1) %1
}
