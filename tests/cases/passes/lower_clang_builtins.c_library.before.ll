; __builtin_cbrtf and __builtin_lroundf call OpenCL C's cbrt and round.
declare float @cbrtf(float)

define i64 @rounded_root(float %x) {
  %root = call float @cbrtf(float %x)
  %whole = call i64 @llvm.lround(float %root)
  ret i64 %whole
}
