; SPIR-V has three dimensions, and OpenCL C says that a size in any other is 1.
declare i64 @_Z15get_global_sizej(i32)

define i64 @size_in(i32 %dimension) {
  %size = call i64 @_Z15get_global_sizej(i32 %dimension)
  ret i64 %size
}
