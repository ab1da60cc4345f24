; An unsigned index may wrap, and a variable that was never written is zero.
define void @store_unset(ptr addrspace(1) %row, i64 %index) {
  %unset = alloca i32
  %value = load i32, ptr %unset
  %element = getelementptr inbounds nuw i32, ptr addrspace(1) %row, i64 %index
  store i32 %value, ptr addrspace(1) %element
  ret void
}
