inline float plain_inline(float x) { return x + 1; }
static inline float static_inline(float x) { return x * 2; }
extern float declared_first(float x);
__attribute__((noinline, used)) float kept_apart(float x) { return x - 3; }
__attribute__((always_inline, const, annotate("tuned"))) float folded(float x) { return x * x; }
__attribute__((reqd_work_group_size(64, 1, 1), vec_type_hint(float4)))
kernel void work(global float* restrict data) {
  __attribute__((annotate("index"))) int i = get_global_id(0);
  local float tile[64] __attribute__((aligned(64)));
  constant float steps[] = {1, 2};
  tile[i & 63] = folded(data[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = plain_inline(static_inline(kept_apart(declared_first(tile[~i & 63])))) + steps[i & 1];
}
__attribute__((work_group_size_hint(8, 1, 1))) kernel void hinted(global float* data) { *data = 0; }
float declared_first(float x) { return x + 0.5f; }
