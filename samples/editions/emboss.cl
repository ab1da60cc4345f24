// The effect that only Pro has: it lights the picture from the top left.
kernel void emboss(global uchar4* out, global const uchar4* in) {
  const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
  const float4 here = convert_float4(in[y * width + x]);
  const float4 before = convert_float4(in[max(y - 1, 0) * width + max(x - 1, 0)]);
  const float3 lit = 40.0f + here.xyz + 0.5f * (here.xyz - before.xyz);
  out[y * width + x] = (uchar4)(convert_uchar3_sat(lit), 255);
}
