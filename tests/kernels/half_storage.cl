kernel void work(global float* data) {
  int i = get_global_id(0), l = get_local_id(0);
  float x = data[i] * 1.001f + 0.0003f;
  local ushort shared[64 * 4] __attribute__((aligned(8)));
  ushort own[8] __attribute__((aligned(16)));
  vstore_half(x, 0, (half*)own);
  vstore_half_rtp(x, 1, (half*)own);
  vstore_half_rtn(x, 2, (half*)own);
  vstore_half_rtz(-x, 3, (half*)own);
  vstorea_half3_rte((float3)(x, 2 * x, 3 * x), 1, (half*)own);
  vstore_half4((float4)(x, x + 1, x + 2, 7e4f), l, (local half*)shared);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = 1000 * (vload_half(i & 3, (half*)own) - x) + vloada_half3(1, (half*)own).z +
            vload_half2(2 * (63 - l), (local half*)shared).y;
}
