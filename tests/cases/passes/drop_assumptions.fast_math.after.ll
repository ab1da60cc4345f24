define float @ratio(float %x) {
  %quotient = fdiv reassoc nsz arcp contract afn float %x, 0.000000e+00
  ret float %quotient
}

define i32 @truncated(float %x) {
  %1 = fptosi float %x to i32
  %2 = freeze i32 %1
  ret i32 %2
}
