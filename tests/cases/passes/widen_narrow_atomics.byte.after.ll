@counts = internal addrspace(3) global { [3 x i8], [1 x i8] } undef, align 4

define i8 @count(ptr addrspace(3) %byte) {
  %1 = ptrtoint ptr addrspace(3) %byte to i64
  %2 = and i64 %1, 3
  %3 = trunc i64 %2 to i32
  %4 = shl i32 %3, 3
  %5 = sub i64 0, %2
  %6 = getelementptr i8, ptr addrspace(3) %byte, i64 %5
  %7 = load atomic i32, ptr addrspace(3) %6 monotonic, align 4
  br label %8

8:                                                ; preds = %8, %0
  %9 = phi i32 [ %7, %0 ], [ %17, %8 ]
  %10 = lshr i32 %9, %4
  %11 = trunc i32 %10 to i8
  %new = add i8 %11, 1
  %12 = xor i8 %11, %new
  %13 = zext i8 %12 to i32
  %14 = shl i32 %13, %4
  %15 = xor i32 %9, %14
  %16 = cmpxchg ptr addrspace(3) %6, i32 %9, i32 %15 monotonic monotonic, align 4
  %17 = extractvalue { i32, i1 } %16, 0
  %18 = extractvalue { i32, i1 } %16, 1
  br i1 %18, label %19, label %8

19:                                               ; preds = %8
  ret i8 %11
}
