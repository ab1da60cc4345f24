kernel void work(global float* data) {
  int i = get_global_id(0);
  float x = (data[i] - 1.275f) * 301.5f;
  int big = 16777217 + i * 2;
  float4 v = (float4)(x, -x, x * 1e8f, 0.5f);
  float r[] = {convert_int(x), convert_int_rte(x), convert_int_rtp(x), convert_int_rtn(x),
               convert_uchar_sat(x), convert_char_sat_rte(x), convert_short4_sat_rtp(v).z,
               convert_uint4_sat(v).y, convert_long_rtn(x), convert_uchar_sat(i * 3 - 99),
               convert_char_sat((uint)i), convert_ushort_sat((long)big), convert_uint_sat(i - 128),
               convert_float_rtz(big) - 16777216, convert_float_rtp(big) - 16777216,
               convert_float2_rtn((uint2)big).y - 16777216, (char)i, (uchar)(i * 3), (bool)x,
               as_int(x) >> 20, as_uchar16(v).s5, as_long2(v).x >> 50, convert_int3(v.xyz).y};
  data[i] = r[i % (sizeof r / sizeof *r)];
}
