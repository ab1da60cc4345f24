declare i64 @_Z15get_global_sizej(i32)

define i64 @size_in(i32 %dimension) {
  %1 = call i64 @_Z15get_global_sizej(i32 0)
  %2 = icmp eq i32 %dimension, 0
  %3 = select i1 %2, i64 %1, i64 1
  %4 = call i64 @_Z15get_global_sizej(i32 1)
  %5 = icmp eq i32 %dimension, 1
  %6 = select i1 %5, i64 %4, i64 %3
  %7 = call i64 @_Z15get_global_sizej(i32 2)
  %8 = icmp eq i32 %dimension, 2
  %9 = select i1 %8, i64 %7, i64 %6
  ret i64 %9
}
