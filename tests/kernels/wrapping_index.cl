// An unsigned index of -1 wraps round to the element before.
kernel void work(global float* x) {
  local float tile[66];
  size_t k = get_local_id(0);
  local float* row = tile + 1;
  row[k] = x[get_global_id(0)];
  if (k < 2) tile[k * 65] = 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = row[k - 1] + row[k + 1] + (row + (k - 1) < row ? 100 : 0);
}
