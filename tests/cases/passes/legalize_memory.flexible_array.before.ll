; SPIR-V has no empty array, so a struct that ends in one is addressed by the byte.
define ptr addrspace(1) @element(ptr addrspace(1) %list, i64 %index) {
  %address = getelementptr { i32, [0 x float] }, ptr addrspace(1) %list, i64 0, i32 1, i64 %index
  ret ptr addrspace(1) %address
}
