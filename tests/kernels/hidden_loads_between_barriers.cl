// Each value is read before the barriers, changed in memory between them, and used after them.
// wrong from source on pocl7: it repeats the reads after the store and the barrier
typedef struct { float a, b; } Pair;

float first_of(local const float* pair) { return pair[0]; }

kernel void work(global float* x) {
  local float tile[128];
  int k = get_local_id(0);
  vstore2((float2)(x[get_global_id(0)], k), k, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  float2 loaded = vload2(k ^ 1, tile);
  float returned = first_of(tile + 2 * (k ^ 2));
  Pair copied = ((local Pair*)tile)[k ^ 3];
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore2((float2)(-k, 1000), k, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = loaded.x + 2 * loaded.y + 3 * returned + 5 * copied.a + copied.b + tile[k];
}
