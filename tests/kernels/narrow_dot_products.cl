// Weighted sums of a vector's bytes, for which NVIDIA's compiler picks the wrong instruction.
// wrong from source on nvidia: it can take four bytes for two 16-bit numbers
__attribute__((noinline)) uint weigh(uint item, uint hash) {
  char3 v = (char3)((char)(item * 7));
  if (convert_long4(v.s2010).s2 <= 13) v = convert_char3((uint3)(item * 5));
  return hash * 31 + (uint)v.s1 + 3 * (uint)v.s2 + 5 * (uint)v.s0;
}
kernel void work(global float* data) {
  uint i = get_global_id(0);
  data[i] = weigh(i, as_uint(data[i])) % 65521;
}
