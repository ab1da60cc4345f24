// wrong from source on pocl3 pocl6 pocl7: all work-items take the first one's side of the inner `if`
void add_some(global float* x, int l, bool waits) {
  if (waits) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l % 7) *x += 50;
  }
}
kernel void work(global float* data) {
  int i = get_global_id(0), l = get_local_id(0);
  local float tile[64];
  tile[l] = i;
  if (get_group_id(0) & 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l % 3) data[i] += tile[63 - l];
  }
  if (l % 5) data[i] *= 2;
  add_some(data + i, l, get_group_id(0) & 2);
  if (l % 11) data[i] += 1;
}
