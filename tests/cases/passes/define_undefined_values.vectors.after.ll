define <4 x float> @widened(float %x) {
  %three = insertelement <3 x float> zeroinitializer, float %x, i32 0
  %four = shufflevector <3 x float> %three, <3 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 2>
  ret <4 x float> %four
}
