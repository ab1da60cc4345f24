declare float @cbrtf(float)

define i64 @rounded_root(float %x) {
  %1 = call float @_Z4cbrtf(float %x)
  %2 = call float @_Z5roundf(float %1)
  %3 = fptosi float %2 to i64
  ret i64 %3
}

declare i64 @llvm.lround.i64.f32(float) #0

declare float @_Z4cbrtf(float)

declare float @_Z5roundf(float)
