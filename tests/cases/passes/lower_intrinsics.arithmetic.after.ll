define float @multiply_add(float %x) {
  %1 = call float @_Z3fmafff(float %x, float %x, float 1.000000e+00)
  ret float %1
}

define i16 @swapped(i16 %x) {
  %1 = and i16 %x, 255
  %2 = shl i16 %1, 8
  %3 = lshr i16 %x, 8
  %4 = and i16 %3, 255
  %5 = or i16 %2, %4
  ret i16 %5
}

declare float @_Z3fmafff(float, float, float)
