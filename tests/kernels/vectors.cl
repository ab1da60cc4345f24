typedef float Pair __attribute__((ext_vector_type(2)));
float8 widen(float3 v, Pair p) { return (float8)(v, p, v.zyx); }
kernel void work(global float* data) {
  int i = get_global_id(0);
  float x = data[i];
  float8 w = widen((float3)(x, 1, 2), (Pair)(x * 2, 5));
  float16 h = (float16)(w, w.s76543210 + 1);
  h.even.lo = h.hi.odd;
  h.sF = x;
  h.s13 += w.lo.hi;
  int4 n = (int4)(i, 1, 2, 3);
  n++;
  n.wx = n.xw << 2;
  float spill[16];
  vstore16(h, 0, spill);
  vstore2(w.s25, 3, spill);
  uchar8 bytes = i & 1 ? (uchar8)(i) : (uchar8)(1, 2, 3, 4, 5, 6, 7, 8);
  data[i] = spill[i & 15] + vload4(1, spill).y + n.x + n[i & 3] + bytes.s6 + shuffle(h, (uint2)(i, 3)).x;
}
