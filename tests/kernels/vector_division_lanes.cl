// wrong from source on nvidia: it drops a vector's remainder if only some of its lanes are used
uint blend(uint hash, uchar8 v) {
  v.s46 += (uchar2)((uchar)hash) % (uchar2)(11) * (uchar2)(0, 10);
  return hash * 31 + v.s1 + 3 * v.s7 + 5 * v.s6;
}
kernel void work(global float* data) {
  uint i = get_global_id(0);
  data[i] = blend(i * 77, (uchar8)((uchar)data[i]));
}
