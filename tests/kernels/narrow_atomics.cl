kernel void work(global float* x) {
  local uchar bytes[7];
  local short shorts[3];
  int i = get_global_id(0), k = get_local_id(0);
  if (k < 7) __atomic_store_n(&bytes[k], 250, __ATOMIC_RELAXED);
  if (k < 3) shorts[k] = -k;
  barrier(CLK_LOCAL_MEM_FENCE);
  __sync_fetch_and_add(&bytes[k % 5], 3);
  __sync_bool_compare_and_swap(&bytes[5], 250, 9);
  __sync_val_compare_and_swap(&bytes[6], 1, 2);
  __atomic_fetch_min(&shorts[k & 1], -k, __ATOMIC_RELAXED);
  __sync_fetch_and_xor(&shorts[2], k * 300);
  barrier(CLK_LOCAL_MEM_FENCE);
  x[i] = __atomic_load_n(&bytes[k % 7], __ATOMIC_RELAXED) + shorts[k % 3];
  // The two low bytes of each float get a change that leaves the others alone.
  x[i] += __sync_fetch_and_or((global uchar*)&x[i] + (i & 1), 0);
  __sync_fetch_and_or((global ushort*)&x[i], 0x4100);
}
