; Undefined operands become zeros, and an undefined lane of a shuffle repeats another.
define <4 x float> @widened(float %x) {
  %three = insertelement <3 x float> poison, float %x, i32 0
  %four = shufflevector <3 x float> %three, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  ret <4 x float> %four
}
