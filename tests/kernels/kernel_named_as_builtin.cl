kernel void step(global float* x) { x[0] = 1; }
kernel void popcount(global float* x) { x[0] = 2; }
kernel void atomic_add(global float* x) { x[0] = 3; }

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void select(global float* x) {
  local float tile[64];
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[63 - get_local_id(0)];
}

kernel void work(global float* x) {
  int i = get_global_id(0);
  float4 v = x[i];
  x[i] = (v > (float4)(1, 2, 0, 0) ? v : -v).y + __builtin_popcount(i);
}
