define void @store_unset(ptr addrspace(1) %row, i64 %index) {
  %element = getelementptr inbounds i32, ptr addrspace(1) %row, i64 %index
  store i32 0, ptr addrspace(1) %element, align 4
  ret void
}
