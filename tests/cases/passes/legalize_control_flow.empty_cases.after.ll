define i32 @choose(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 1, label %end
    i32 2, label %entry.end_crit_edge
  ]

entry.end_crit_edge:                              ; preds = %entry
  br label %end

other:                                            ; preds = %entry
  br label %end

end:                                              ; preds = %entry.end_crit_edge, %other, %entry
  %result = phi i32 [ 5, %entry.end_crit_edge ], [ 5, %entry ], [ 6, %other ]
  ret i32 %result
}
