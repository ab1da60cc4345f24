// The host may fill a bool with any byte, and all but zero are true.
kernel void work(global float* x) {
  local uchar bytes[64];
  int k = get_local_id(0);
  bytes[k] = k % 5;
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] += ((local bool*)bytes)[k ^ 1] ? 5 : 9;
}
