; The function writes its first struct, so it gets a copy of that one only.
define void @overwrite(ptr byval({ i32, i32 }) align 4 %written, ptr byval({ i32, i32 }) align 4 %read) {
  %value = load i32, ptr %read
  store i32 %value, ptr %written
  ret void
}
