#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
kernel void work(global float* data) {
  int i = get_global_id(0), l = get_local_id(0);
  local int s[8];
  local uint u[2];
  local long wide;
  local float last;
  if (l < 8) s[l] = l == 5 ? -1 : 0;
  if (l == 0) u[0] = u[1] = 5, wide = 0, last = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&s[0], i);
  atomic_sub(&s[1], 2);
  atomic_inc(&s[2]);
  atom_dec(&s[2]);
  atomic_min(&s[3], 30 - l);
  atomic_max(&s[4], 30 - l);
  atomic_and(&s[5], ~(l & 6));
  atomic_xor(&s[6], l * 3);
  atomic_or(&s[6], 0);
  atomic_min(&u[0], (uint)(30 - l));
  atomic_max(&u[1], (uint)(30 - l));
  atom_add(&wide, 1L << 33);
  atomic_xchg(&last, 2.5f);
  for (int seen = 0, was; (was = atomic_cmpxchg(&s[7], seen, seen + 3)) != seen;) seen = was;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  float mine = s[l & 7] + u[0] + u[1] % 97 + (wide >> 33) + last;
  atomic_xchg((volatile global int*)&data[i], as_int(mine));
}
