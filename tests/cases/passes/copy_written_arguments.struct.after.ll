define void @overwrite(ptr byval({ i32, i32 }) align 4 %written, ptr byval({ i32, i32 }) align 4 %read) {
  %1 = alloca { i32, i32 }, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %1, ptr align 4 %written, i64 8, i1 false)
  %value = load i32, ptr %read, align 4
  store i32 %value, ptr %1, align 4
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #0
