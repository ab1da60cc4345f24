// Work-items that sit side by side take different paths, and contend for one word.
kernel void work(global float* x) {
  local uchar counts[2];
  int k = get_local_id(0);
  if (k < 2) counts[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (k % 3 == 0) __sync_fetch_and_add(&counts[k & 1], 1 + (k & 1));
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = counts[k & 1];
}
