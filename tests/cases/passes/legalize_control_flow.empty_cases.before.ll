; Two cases lead to one phi, which in SPIR-V can name each block only once.
define i32 @choose(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %end
                                i32 2, label %end ]
other:
  br label %end
end:
  %result = phi i32 [ 5, %entry ], [ 5, %entry ], [ 6, %other ]
  ret i32 %result
}
