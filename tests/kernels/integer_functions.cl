kernel void work(global float* data) {
  int i = get_global_id(0);
  int n = i * 7919 - 1000000;
  uint u = (uint)n * 2654435761U;
  uchar4 b = as_uchar4(u);
  short2 s = as_short2(u);
  long wide = (long)n * 1234567891L;
  uint r[] = {abs(n), abs_diff(n, 5), add_sat(b, (uchar4)200).y, sub_sat(s, (short2)30000).x,
              hadd(n, 3), rhadd(u, 3U), clamp(n, -9, 9), clamp(b, (uchar)5, (uchar)99).z, clz(u >> 9),
              clz(b).x, mad_hi(u, u, 1U), mad_sat(n, n, 1), mul_hi(wide, wide), max(s, (short)0).y,
              min(u, 77777U), rotate(u, (uint)i), rotate(b, (uchar4)3).w, upsample(b.x, b.y),
              upsample(s.x, (ushort)s.y), popcount(wide), mad24(i, 99, 3), mul24(i, -7), n / 7,
              n % 7, u / 7, n >> (i & 63), u << i, (b >> (uchar4)9).x, wide >> 33, ~n ^ i, !n};
  data[i] = r[i % (sizeof r / sizeof *r)] % 1000003;
}
