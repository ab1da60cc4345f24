; With nnan, ninf or nofpclass, an infinity would be poison. So would the float that no int holds.
define nofpclass(nan inf) float @ratio(float noundef nofpclass(nan inf) %x) {
  %quotient = fdiv fast float %x, 0.0
  ret float %quotient
}

define i32 @truncated(float %x) {
  %whole = fptosi float %x to i32
  ret i32 %whole
}
