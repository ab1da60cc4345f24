; An intrinsic becomes a function of OpenCL C, or plain arithmetic where there is none.
define float @multiply_add(float %x) {
  %result = call float @llvm.fmuladd(float %x, float %x, float 1.0)
  ret float %result
}

define i16 @swapped(i16 %x) {
  %result = call i16 @llvm.bswap(i16 %x)
  ret i16 %result
}
